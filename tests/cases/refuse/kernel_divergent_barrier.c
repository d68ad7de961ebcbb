/* Only the odd work-items reach the first barrier, and the even ones have not returned. */
#include <lockstep.h>

__kernel void exchange(int *out) {
    __groupshared int slot[64];
    int t = ls_local_id(0);
    slot[t] = t;
    if (t & 1) {      /* refused here */
        ls_barrier(); /* refused here */
        slot[t] += slot[t - 1];
    }
    out[t] = 0;
    ls_barrier();
    out[t] += slot[63 - t];
}

int main(void) { return 0; }
