/* Code as it is found: no annotation on the function, temporaries declared at the top, a pointer
   that walks, and a function of its own called `uniform`. */
#include <stdio.h>
static int uniform(int lo, int hi) { return (lo + hi) / 2; }
#include <lockstep.h>

int spread(int n, const int *in, int *out) {
    int j, t, d[3];
    struct {
        int lo, hi;
    } span;
    int *p = out;
    foreach (i, 0, n) {
        for (j = 0; j < 3; j++) d[j] = in[i] >> j;
        span.lo = d[2], span.hi = d[0];
        t = uniform(span.lo, span.hi) + d[in[i] % 3];
        p[0] = t, p[1] = d[1];
        p += 2;
    }
    return (int)(p - out);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int in[N], out[2 * N];
    for (int i = 0; i < N; i++) in[i] = i * 7919 % 1013;
    for (int k = 0; k < 5; k++) {
        int written = spread(sizes[k], in, out);
        unsigned h = 0;
        for (int i = 0; i < 2 * N; i++) h = h * 31 + out[i];
        printf("%d: %d %08x\n", sizes[k], written, h);
    }
    return 0;
}
