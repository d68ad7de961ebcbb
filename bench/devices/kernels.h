/* The kernels, written once. Lockstep compiles them as they are; for OpenCL and CUDA, a few macros
 * give the built-ins their names there. All take a size, two inputs and an output. */

#define PARAMETERS(type) int n, GLOBAL const type *a, GLOBAL const type *b, GLOBAL type *out

__kernel void empty(PARAMETERS(int)) {}

__kernel void launch_only(PARAMETERS(int)) {}

__kernel void saxpy(PARAMETERS(float)) {
    int i = ls_global_id(0);
    if (i < n) out[i] = 2.5f * a[i] + b[i];
}

__kernel void gray(PARAMETERS(unsigned char)) {
    int i = ls_global_id(0);
    if (i < n) out[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8;
}

__kernel void blend(PARAMETERS(unsigned char)) {
    int i = ls_global_id(0);
    if (i < n) out[i] = (a[i] * 96 + b[i] * 159 + 127) / 255;
}

__kernel void reduce(PARAMETERS(float)) {
    __groupshared float part[256];
    int t = ls_local_id(0), i = ls_global_id(0);
    part[t] = i < n ? a[i] : 0;
    for (int step = 128; step > 0; step /= 2) {
        ls_barrier();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) out[ls_group_id(0)] = part[0];
}

__kernel void scan(PARAMETERS(int)) {
    __groupshared int sums[256];
    int t = ls_local_id(0), i = ls_global_id(0);
    sums[t] = i < n ? a[i] & 255 : 0;
    for (int step = 1; step < 256; step *= 2) {
        ls_barrier();
        int below = t >= step ? sums[t - step] : 0;
        ls_barrier();
        sums[t] += below;
    }
    if (i < n) out[i] = sums[t];
}

__kernel void histogram(PARAMETERS(int)) {
    __groupshared int bins[256];
    int t = ls_local_id(0);
    bins[t] = 0;
    ls_barrier();
    for (int k = 0; k < 16; k++) {
        int i = (ls_group_id(0) * 16 + k) * 256 + t;
        if (i < n) ls_atomic_add(&bins[a[i] & 255], 1);
    }
    ls_barrier();
    ls_atomic_add(&out[t], bins[t]);
}

__kernel void matmul_naive(PARAMETERS(float)) {
    int x = ls_global_id(0), y = ls_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}

__kernel void matmul_tiled(PARAMETERS(float)) {
    __groupshared float left[16][16];
    __groupshared float right[16][16];
    int tx = ls_local_id(0), ty = ls_local_id(1), x = ls_global_id(0), y = ls_global_id(1);
    float sum = 0;
    for (int base = 0; base < n; base += 16) {
        left[ty][tx] = a[y * n + base + tx];
        right[ty][tx] = b[(base + ty) * n + x];
        ls_barrier();
        for (int k = 0; k < 16; k++) sum += left[ty][k] * right[k][tx];
        ls_barrier();
    }
    out[y * n + x] = sum;
}

__kernel void transpose(PARAMETERS(float)) {
    __groupshared float tile[16][17];
    int tx = ls_local_id(0), ty = ls_local_id(1);
    int x0 = ls_group_id(0) * 16, y0 = ls_group_id(1) * 16;
    tile[ty][tx] = a[(y0 + ty) * n + x0 + tx];
    ls_barrier();
    out[(x0 + ty) * n + y0 + tx] = tile[tx][ty];
}

__kernel void stencil(PARAMETERS(float)) {
    int x = ls_global_id(0), y = ls_global_id(1), i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        out[i] = 0.5f * a[i] + 0.125f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

__kernel void mandelbrot(PARAMETERS(int)) {
    int x = ls_global_id(0), y = ls_global_id(1), count = 0;
    float cr = 3.0f * x / n - 2, ci = 2.0f * y / n - 1, zr = 0, zi = 0;
    for (; count < 128 && zr * zr + zi * zi <= 4; count++) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
    }
    out[y * n + x] = count;
}

__kernel void nbody(PARAMETERS(float)) {
    int i = ls_global_id(0);
    float x = a[i], y = b[i], pull = 0;
    for (int j = 0; j < n; j++) {
        float dx = a[j] - x, dy = b[j] - y, inverse = ls_rsqrt(dx * dx + dy * dy + 0.01f);
        pull += (dx + dy + 2) * inverse * inverse * inverse;
    }
    out[i] = pull;
}

HELPER float normal_below(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

__kernel void black_scholes(PARAMETERS(float)) {
    int i = ls_global_id(0);
    if (i >= n) return;
    float price = 50 + 100 * a[i], years = 0.25f + b[i], spread = 0.3f * sqrtf(years);
    float d = (logf(price / 100) + 0.065f * years) / spread;
    out[i] = price * normal_below(d) - 100 * expf(-0.02f * years) * normal_below(d - spread);
}

#ifdef ON_GPU
#include "gpu_kernels.h"
#endif
