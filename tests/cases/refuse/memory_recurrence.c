/* Each iteration reads the element that the one before it wrote. */
#include <lockstep.h>

__spmd void accumulate(int n, int *a) {
    foreach (i, 1, n)               /* refused here */
        a[i] = a[i - 1] * 2 + a[i]; /* refused here */
}

int main(void) { return 0; }
