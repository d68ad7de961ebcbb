static const uniform int ACROSS[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const uniform int DOWN[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const uniform double WEIGHT[9] = {4.0d / 9,  1.0d / 9,  1.0d / 9,  1.0d / 9, 1.0d / 9,
                                         1.0d / 36, 1.0d / 36, 1.0d / 36, 1.0d / 36};

static inline int wrap(int x, uniform int length) {
    return x < 0 ? x + length : x >= length ? x - length : x;
}

export void lattice(uniform int width, uniform int height, uniform double rate,
                    const uniform double now[], uniform double next[]) {
    uniform int plane = width * height;
    foreach (y = 0 ... height, x = 0 ... width) {
        double f[9], density = 0, u = 0, v = 0;
#pragma unroll
        for (uniform int k = 0; k < 9; k++) {
            f[k] = now[k * plane + wrap(y - DOWN[k], height) * width + wrap(x - ACROSS[k], width)];
            density += f[k];
            u += ACROSS[k] * f[k];
            v += DOWN[k] * f[k];
        }
        u /= density;
        v /= density;
#pragma unroll
        for (uniform int k = 0; k < 9; k++) {
            double along = 3 * (ACROSS[k] * u + DOWN[k] * v);
            double settled =
                WEIGHT[k] * density * (1 + along + along * along / 2 - 1.5d * (u * u + v * v));
            next[k * plane + y * width + x] = f[k] + rate * (settled - f[k]);
        }
    }
}
