export void nearest(uniform int n, uniform int centres, uniform int dimension,
                    uniform const float point[], uniform const float centre[],
                    uniform float distance[]) {
    foreach (i = 0 ... n) {
        float best = floatbits(0x7f800000);
        for (uniform int c = 0; c < centres; c++) {
            float sum = 0;
            for (uniform int k = 0; k < dimension; k++) {
                float d = point[i * dimension + k] - centre[c * dimension + k];
                sum += d * d;
            }
            best = min(best, sum);
        }
        distance[i] = best;
    }
}
