/* What SPMD code shares with the rest of its file stays one thing, and keeps its calling
 * convention.
 * RUN: %compile -O0 %s -o %t && %t | FileCheck %s
 * RUN: %compile -O2 %s -o %t && %t | FileCheck %s
 * RUN: %compile -O0 -g -fPIC %isa=sse2 %s -o %t && %t | FileCheck %s
 * RUN: %compile -O3 -g -fno-pic -no-pie %isa=sse2 %s -o %t && %t | FileCheck %s
 * RUN: %compile -O2 -flto %lto_linker %isa=sse2 %s -o %t && %t | FileCheck %s
 * RUN: %compile -O2 -save-temps=obj %isa=sse2 %s -o %t && %t | FileCheck %s
 * RUN: %compile -Os -masm=intel -fcf-protection -ffunction-sections -Wl,--gc-sections %isa=sse2 \
 * RUN:   %s -o %t && %t | FileCheck %s
 */
#include <lockstep.h>
#include <stdarg.h>
#include <stdio.h>

struct small {
    float x, y, z;
};
struct large {
    long words[6];
};

/* The host's optimiser would fold or drop these, if it took its own uses for all. */
static int written_by_spmd, read_by_spmd;
static _Thread_local int of_this_thread = 5;
static const int table[] = {2, 3, 5, 7};

static int twice(int x) { return 2 * x; }
static int opaque(int x, int unused) {
    (void)unused;
    __asm__("" : "+r"(x));
    return x + 1;
}
static int sum(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    int total = 0;
    while (count--) total += va_arg(arguments, int);
    va_end(arguments);
    return total;
}
/* No file has its external definition. */
inline int c99_inline(int x) { return x - 1; }
int aliased(int x) { return x + 100; }
int alias(int x) __attribute__((alias("aliased")));

__spmd int share(int k) {
    static int calls;
    written_by_spmd = table[k] + read_by_spmd + of_this_thread++;
    return twice(k) + opaque(k, 0) + sum(2, k, k) + c99_inline(k) + alias(k) + 1000 * ++calls;
}

__spmd const int *table_address(void) { return table; }
__spmd int (*function_address(void))(int) { return twice; }

__spmd struct large by_value(struct large large, struct small small, signed char narrow) {
    large.words[5] += (long)small.z + narrow;
    return large;
}

__spmd static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }

int main(void) {
    read_by_spmd = 10;
    int first = share(1), second = share(3);
    // CHECK: 1107 2121 23 7
    printf("%d %d %d %d\n", first, second, written_by_spmd, of_this_thread);
    // CHECK: 1 1 8
    printf("%d %d %d\n", table_address() == table, function_address() == twice, opaque(7, 0));

    struct large large = {{1, 2, 3, 4, 5, 6}};
    struct large result = by_value(large, (struct small){1, 2, 30}, -4);
    // CHECK: 1 32 6 120
    printf("%ld %ld %ld %d\n", result.words[0], result.words[5], large.words[5], factorial(5));
    return 0;
}
