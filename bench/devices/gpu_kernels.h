/* More of kernels.h, for GPUs alone. */

__kernel void strided_saxpy(PARAMETERS(float)) {
    for (int i = ls_global_id(0); i < n; i += ls_global_size(0)) out[i] = 2.5f * a[i] + b[i];
}

/* Its grid has a work-item for each element all the same. */
__kernel void strided_invert(PARAMETERS(unsigned char)) {
    for (int i = ls_global_id(0); i < n; i += ls_global_size(0)) out[i] = 255 - a[i];
}

__kernel void strided_sum(PARAMETERS(int)) {
    __groupshared int sums[8];
    int t = ls_local_id(0), sum = 0;
    for (int i = ls_global_id(0); i < n; i += ls_global_size(0)) sum += a[i] >> 16;
    sum = ls_reduce_add(sum);
    if (ls_lane() == 0) sums[t / 32] = sum;
    ls_barrier();
    if (t >= 32) return;
    sum = ls_reduce_add(t < 8 ? sums[t] : 0);
    if (t == 0) out[ls_group_id(0)] = sum;
}

__kernel void daxpy(PARAMETERS(double)) {
    size_t i = (size_t)ls_group_id(0) * ls_local_size(0) + ls_local_id(0);
    if (i < (size_t)n) out[i] = 2.5 * a[i] + b[i];
}

__kernel void add_bias(PARAMETERS(float)) {
    int i = ls_global_id(0), columns = n / 1024;
    if (i < n) out[i] = fmaxf(a[i] - b[i % columns], 0);
}

__kernel void gelu(PARAMETERS(float)) {
    unsigned i = ls_global_id(0);
    if (i >= (unsigned)n) return;
    float x = 6 * a[i] - 2;
    out[i] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

__kernel void rotate(PARAMETERS(float)) {
    int i = ls_global_id(0);
    if (i >= n) return;
    float x = a[2 * i], y = a[2 * i + 1], angle = 2 * b[i];
    out[2 * i] = x * cosf(angle) + y * sinf(angle);
    out[2 * i + 1] = y * cosf(angle) - x * sinf(angle);
}

__kernel void hash(PARAMETERS(unsigned)) {
    int i = ls_global_id(0);
    if (i >= n) return;
    unsigned h = a[i];
    for (int round = 0; round < 4; round++) {
        h = (h ^ h >> 16) * 0x2c1b3c6du + round;
        h = (h ^ h >> 13) * 0x297a2d39u;
    }
    out[i] = h % (unsigned)(n - 3);
}

__kernel void brighten(PARAMETERS(unsigned char)) {
    int i = ls_global_id(0);
    if (i >= n) return;
    for (int channel = 0; channel < 3; channel++) {
        int value = a[4 * i + channel] * 5 / 4 + 10;
        out[4 * i + channel] = value > 255 ? 255 : value;
    }
    out[4 * i + 3] = a[4 * i + 3];
}

__kernel void sobel(PARAMETERS(unsigned char)) {
    int x = ls_global_id(0), y = ls_global_id(1);
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    const unsigned char *above = a + (y - 1) * n + x, *row = above + n, *below = row + n;
    int across = above[1] - above[-1] + 2 * (row[1] - row[-1]) + below[1] - below[-1];
    int down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
    int edge = abs(across) + abs(down);
    out[y * n + x] = edge > 255 ? 255 : edge;
}

__kernel void life(PARAMETERS(unsigned char)) {
    int x = ls_global_id(0), y = ls_global_id(1), neighbours = 0;
    if (x >= n || y >= n) return;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) neighbours += a[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    out[y * n + x] = neighbours == 3 || (neighbours == 2 && a[y * n + x] & 1);
}

HELPER int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

__kernel void blur(PARAMETERS(float)) {
    int x = ls_global_id(0), y = ls_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum +=
                b[(dy + 2) * 5 + dx + 2] * a[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
    out[y * n + x] = sum;
}

__kernel void resize(PARAMETERS(float)) {
    int x = ls_global_id(0), y = ls_global_id(1);
    if (x >= n || y >= n) return;
    float u = 0.7f * x, v = 0.7f * y;
    int left = (int)u, top = (int)v;
    float across = u - left, down = v - top;
    const float *corner = a + top * n + left;
    out[y * n + x] = (1 - down) * ((1 - across) * corner[0] + across * corner[1]) +
                     down * ((1 - across) * corner[n] + across * corner[n + 1]);
}

__kernel void fir(PARAMETERS(float)) {
    int i = ls_global_id(0);
    if (i + 31 > n) return;
    float sum = 0;
    for (int tap = 0; tap < 31; tap++) sum += b[tap] * a[i + tap];
    out[i] = sum;
}

__kernel void naive_transpose(PARAMETERS(float)) {
    int x = ls_global_id(0), y = ls_global_id(1);
    if (x < n && y < n) out[x * n + y] = a[y * n + x];
}

__kernel void dot(PARAMETERS(float)) {
    __groupshared float part[256];
    int t = ls_local_id(0), i = ls_global_id(0);
    part[t] = i < n ? a[i] * b[i] : 0;
    ls_barrier();
    for (int step = ls_local_size(0) / 2; step > 0; step >>= 1) {
        if (t < step) part[t] += part[t + step];
        ls_barrier();
    }
    if (t == 0) ls_atomic_add(&out[ls_group_id(0) % 1024], part[0]);
}

__kernel void gang_sum(PARAMETERS(int)) {
    int i = ls_global_id(0);
    int sum = ls_reduce_add(i < n ? a[i] >> 12 : 0);
    if (ls_lane() == 0) out[i / 32] = sum;
}

/* One group for each row. */
__kernel void softmax(PARAMETERS(float)) {
    __groupshared float part[256];
    int t = ls_local_id(0);
    const float *row = a + ls_group_id(0) * n;
    float largest = -1e30f, sum = 0;
    for (int i = t; i < n; i += 256) largest = fmaxf(largest, row[i]);
    part[t] = largest;
    for (int step = 128; step > 0; step /= 2) {
        ls_barrier();
        if (t < step) part[t] = fmaxf(part[t], part[t + step]);
    }
    ls_barrier();
    largest = part[0];
    ls_barrier();
    for (int i = t; i < n; i += 256) sum += expf(row[i] - largest);
    part[t] = sum;
    for (int step = 128; step > 0; step /= 2) {
        ls_barrier();
        if (t < step) part[t] += part[t + step];
    }
    ls_barrier();
    for (int i = t; i < n; i += 256) out[ls_group_id(0) * n + i] = expf(row[i] - largest) / part[0];
}

__kernel void matvec(PARAMETERS(float)) {
    int row = ls_global_id(0);
    if (row >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k];
    out[row] = sum;
}

/* The nearest of 32 centres, which are the first points. */
__kernel void nearest(PARAMETERS(float)) {
    int i = ls_global_id(0), best = 0;
    if (i >= n) return;
    float least = 1e30f;
    for (int centre = 0; centre < 32; centre++) {
        float dx = a[i] - a[centre], dy = b[i] - b[centre], distance = dx * dx + dy * dy;
        if (distance < least) least = distance, best = centre;
    }
    out[i] = best;
}

/* The table is not sorted, which changes neither the steps nor their number. */
__kernel void search(PARAMETERS(int)) {
    int i = ls_global_id(0), key = b[i], low = 0, high = n / 16;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (a[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}

/* Rows of 1 to 16 elements, whose columns are near the diagonal. */
__kernel void sparse(PARAMETERS(int)) {
    int row = ls_global_id(0), first = 16 * row, end = first + 1 + (b[row] & 15), sum = 0;
    for (int k = first; k < end; k++) sum += (a[k] >> 24) * (b[row + (a[k] & 1023)] >> 20);
    out[row] = sum;
}

__kernel void count_keys(PARAMETERS(int)) {
    int i = ls_global_id(0);
    if (i < n) ls_atomic_add(&out[a[i] & 4095], 1);
}

/* The total stays a whole number that a float holds, so the order of the additions cannot matter.
 */
__kernel void tally(PARAMETERS(float)) {
    int i = ls_global_id(0);
    if (i < n) ls_atomic_add(out, a[i] + b[i] < 0.25f ? 1.0f : 0.0f);
}
