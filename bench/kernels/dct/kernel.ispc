export void dct(uniform int across, uniform int down, const uniform float basis[],
                const uniform uint8 image[], uniform float out[]) {
    foreach (by = 0 ... down, bx = 0 ... across) {
        float rows[8][8];
        for (uniform int y = 0; y < 8; y++) {
            float pixels[8];
            for (uniform int x = 0; x < 8; x++)
                pixels[x] = (int)image[((by * 8 + y) * across + bx) * 8 + x] - 128;
            for (uniform int u = 0; u < 8; u++) {
                float sum = 0;
                for (uniform int x = 0; x < 8; x++) sum += basis[u * 8 + x] * pixels[x];
                rows[y][u] = sum;
            }
        }
        for (uniform int v = 0; v < 8; v++)
            for (uniform int u = 0; u < 8; u++) {
                float sum = 0;
                for (uniform int y = 0; y < 8; y++) sum += basis[v * 8 + y] * rows[y][u];
                out[(by * across + bx) * 64 + v * 8 + u] = sum;
            }
    }
}
