/* Stream compaction: keep the values in a range, in order. */
#include <lockstep.h>

__spmd int filter(int n, const int *in, int lo, int hi, int *out) {
    int count = 0;
    foreach (i, 0, n) {
        int value = in[i];
        if (value >= lo && value < hi) out[count++] = value;
    }
    return count;
}
