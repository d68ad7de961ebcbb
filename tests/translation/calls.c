// RUN: %compile -O0 %isa=sse2 -w %s -o %t && %t
// RUN: %compile -O2 %isa=%best_isa -w -D_FORTIFY_SOURCE=2 %s -o %t && %t
#include "agree.h"
#include <emmintrin.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

/* The linker may replace these, so SPMD code must call them as C does. */
#define OPAQUE __attribute__((weak))

struct pair {
    float real;
    char whole;
};
struct block {
    long items[9];
};

OPAQUE struct pair swapped(struct pair p, signed char by) {
    return (struct pair){p.whole + by, p.real};
}
OPAQUE struct block scaled(int factor, struct block b, _Complex float z) {
    b.items[8] = b.items[0] * factor + __imag__ z;
    return b;
}
OPAQUE short narrowed(_Bool negate, unsigned char x, long double y, __int128 z) {
    return (negate ? -x : x) * 300 + y + (z >> 64);
}
OPAQUE __attribute__((ms_abi)) int foreign(int a, int b) { return a - b; }

static uint64_t test_opaque(int i) {
    struct pair (*volatile indirect)(struct pair, signed char) = swapped;
    struct pair p = indirect(swapped((struct pair){i, 3}, -i), 2);
    struct block b = {{i}};
    scaled(1, b, 0);
    b = scaled(3, b, __builtin_complex(1.0f, p.real));
    return mix(mix(bits(p.real), p.whole),
               b.items[8] + foreign(i, 5) + narrowed(i & 1, i * 3, i, -i));
}

static double add_list(int count, va_list list) {
    double sum = 0;
    while (count--) sum += va_arg(list, struct pair).real * va_arg(list, int);
    return sum;
}

static double add_all(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = add_list(count, list);
    va_end(list);
    return sum;
}

static uint64_t test_variadic(int i) {
    char text[40];
    struct pair p = {i, 0};
    int length = snprintf(text, sizeof text, "%d %.1f %s %Lg", i, i * 0.5f, "x", (long double)i);
    return mix(bits(add_all(2, p, 3, p, i)),
               length + text[i % length] + div(i, 7).rem + strtol(text, NULL, 10));
}

static int with_assembly(int x) {
    __asm__("inc %0" : "+r"(x));
    return x;
}
static inline __attribute__((always_inline)) int with_inlined_assembly(int x) {
    __asm__("dec %0" : "+r"(x));
    return x;
}
static int with_intrinsics(int x) {
    return _mm_movemask_epi8(_mm_slli_si128(_mm_set1_epi8(x * 3), 2));
}
static int with_setjmp(int x) {
    jmp_buf back;
    if (setjmp(back)) return 5;
    if (x & 1) longjmp(back, 1);
    return 6;
}
static int with_computed_goto(int x) {
    static void *const labels[] = {&&even, &&odd};
    goto *labels[x & 1];
even:
    return 20;
odd:
    return 30;
}

static uint64_t test_untranslatable(int i) {
    return mix(mix(with_assembly(i), with_inlined_assembly(i)),
               mix(with_intrinsics(i), with_setjmp(i) + with_computed_goto(i)));
}

static int old_style(c, x)
char c;
float x;
{
    return c + x;
}

inline int tripled(int x) { return 3 * x; }
extern int tripled(int x);
int renamed(int x) __asm__("other_symbol");
OPAQUE int renamed(int x) { return x + 4; }
static int also_tripled(int x) __attribute__((alias("tripled")));
static int größe(int x) { return x < 2 ? 1 : größe(x / 2) + größe(x / 3); }

static uint64_t test_names(int i) {
    return mix(mix(old_style(i + 200, 1.5), tripled(i)),
               mix(renamed(i), also_tripled(i) + größe(i)));
}

#define TESTS(X) X(opaque) X(variadic) X(untranslatable) X(names)
RUN_TESTS(TESTS)
