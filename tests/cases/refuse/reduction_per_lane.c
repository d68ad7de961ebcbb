/* Every lane would add the whole gang's sum: `total` must be declared __uniform. */
#include <lockstep.h>

__spmd int sum(int n, const int *x) {
    int total = 0;                                  /* refused here */
    foreach (i, 0, n) total += ls_reduce_add(x[i]); /* refused here */
    return total;
}

int main(void) { return 0; }
