/* The passes of a radix-2 Fourier transform, in place, after the input has been put in order. */
#include <lockstep.h>

__spmd void fft(int n, const int *order, const float *signal, const float *cosine,
                const float *sine, float *re, float *im) {
    foreach (i, 0, n) re[i] = signal[order[i]], im[i] = 0;
    for (int half = 1; half < n; half *= 2)
        foreach (i, 0, n / 2) {
            int j = i & (half - 1), low = 2 * (i - j) + j, high = low + half;
            float c = cosine[half + j], s = sine[half + j];
            float x = re[low], y = im[low];
            float u = c * re[high] - s * im[high], v = c * im[high] + s * re[high];
            re[low] = x + u, im[low] = y + v;
            re[high] = x - u, im[high] = y - v;
        }
}
