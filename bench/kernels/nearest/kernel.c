/* The nearest of a few centres, for points whose dimension is known only at run time. */
#include <lockstep.h>
#include <math.h>

__spmd void nearest(int n, int centres, int dimension, const float *point, const float *centre,
                    float *distance) {
    foreach (i, 0, n) {
        float best = INFINITY;
        for (int c = 0; c < centres; c++) {
            float sum = 0;
            for (int k = 0; k < dimension; k++) {
                float d = point[i * dimension + k] - centre[c * dimension + k];
                sum += d * d;
            }
            if (sum < best) best = sum;
        }
        distance[i] = best;
    }
}
