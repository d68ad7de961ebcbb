/* A kernel reaches a mutable host variable through a call (an error unless gpu=none). */
#include <lockstep.h>

float gain = 2; /* refused here */

static float amplify(float x) { return gain * x; /* refused here */ }

__kernel void apply(int n, float *x) { /* refused here */
    int i = ls_global_id(0);
    if (i < n) x[i] = amplify(x[i]); /* refused here */
}

int main(void) { return 0; }
