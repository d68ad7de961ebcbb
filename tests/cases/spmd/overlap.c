/* A call in place works, and a dependence whose distance is known only at run time keeps C's order.
 */
#include <lockstep.h>
#include <stdio.h>

__spmd void unfilter(int n, int back, const unsigned char *raw, unsigned char *row) {
    foreach (i, back, n) row[i] = raw[i] + row[i - back];
}

__spmd void twice_plus(int n, const int *in, int *out) {
    foreach (i, 0, n) {
        out[i] = in[i] * 2;
        out[i] += in[i];
    }
}

enum { N = 1001 };
static const volatile int distances[] = {1, 3, 4, 17, 63, 200};

int main(void) {
    static unsigned char raw[N], row[N];
    static int x[N];
    for (int k = 0; k < 6; k++) {
        for (int i = 0; i < N; i++) raw[i] = row[i] = i * 37 + k, x[i] = i - k;
        unfilter(N, distances[k], raw, row);
        twice_plus(N, x, x);
        unsigned h = 0;
        for (int i = 0; i < N; i++) h = h * 31 + row[i] + x[i];
        printf("%d: %08x\n", distances[k], h);
    }
    return 0;
}
