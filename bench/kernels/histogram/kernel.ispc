export void histogram(uniform int n, uniform const float x[], uniform float lo, uniform float hi,
                      uniform int bins, uniform int count[]) {
    foreach (bin = 0 ... bins) count[bin] = 0;
    uniform float scale = bins / (hi - lo);
    foreach (i = 0 ... n) {
        if (x[i] >= lo && x[i] < hi) {
            int bin = (x[i] - lo) * scale;
            foreach_active (lane) count[extract(bin, lane)]++;
        }
    }
}
