/* A local carries a value from one iteration to the next, and is no reduction or running sum. */
#include <lockstep.h>

__spmd void smooth(int n, const float *in, float *out) {
    float level = 0;                   /* refused here */
    foreach (i, 0, n) {                /* refused here */
        level = 0.75f * level + in[i]; /* refused here */
        out[i] = level;                /* refused here */
    }
}

int main(void) { return 0; }
