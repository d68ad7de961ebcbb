export void fft(uniform int n, const uniform int order[], const uniform float signal[],
                const uniform float cosine[], const uniform float sine[], uniform float re[],
                uniform float im[]) {
    foreach (i = 0 ... n) {
        re[i] = signal[order[i]];
        im[i] = 0;
    }
    for (uniform int span = 1; span < n; span *= 2)
        foreach (i = 0 ... n / 2) {
            int j = i & (span - 1);
            int low = 2 * (i - j) + j;
            int high = low + span;
            float c = cosine[span + j], s = sine[span + j];
            float x = re[low], y = im[low], a = re[high], b = im[high];
            float u = c * a - s * b, v = c * b + s * a;
            re[low] = x + u;
            im[low] = y + v;
            re[high] = x - u;
            im[high] = y - v;
        }
}
