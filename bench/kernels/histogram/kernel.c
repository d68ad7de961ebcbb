/* Counts of values in bins: lanes may update the same one. */
#include <lockstep.h>

__spmd void histogram(int n, const float *x, float lo, float hi, int bins, int *count) {
    foreach (bin, 0, bins) count[bin] = 0;
    float scale = bins / (hi - lo);
    foreach (i, 0, n)
        if (x[i] >= lo && x[i] < hi) count[(int)((x[i] - lo) * scale)]++;
}
