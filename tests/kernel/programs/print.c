/* printf, and the calls that compilers turn it into.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %t | sort > %t.got && sort %S/print.out | diff - %t.got
 * RUN: %assemble_ptx %t.d/print.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

__kernel void speak(int n, const char *word) {
    int i = ls_global_id(0);
    assert(i < n);
    if (i % 2) printf("odd\n");
    if (i != 2) return;
    printf("%d %c %.2f %lld %s %s\n", i, 'x', 0.25f * i, 1LL << 40, "constant", word);
    printf("%s\n", word);
    printf("[%-20s] %d%% [%.2s] [%*d]\n", word, -i, word, 4, i);
    printf("%zu %td %jd %hhd %hhx %hu %d\n", (size_t)i << 40, -((ptrdiff_t)i << 33), (intmax_t)-i,
           100 * i, -i, -i, 7);
    printf(n > 3 ? "more than %d\n" : "at most %d\n", 3);
    printf("!");
    putchar('\n');
}

int main(void) {
    char word[] = "buffer";
    open_device();
    RUN(word, ls_grid1(4, 4), speak(4, data));
    return finish();
}
