/* A uniform local is assigned a constant, but under a condition on which the lanes differ. */
#include <lockstep.h>

__spmd int any_negative(const int *per_lane) {
    __uniform int seen = 0;
    if (per_lane[ls_lane()] < 0) /* refused here */
        seen = 1;                /* refused here */
    return seen;
}

int main(void) { return 0; }
