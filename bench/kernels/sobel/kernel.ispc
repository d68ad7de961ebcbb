export void sobel(uniform int w, uniform int h, uniform const unsigned int8 input[], uniform unsigned int8 out[]) {
    for (uniform int y = 0; y < h; y++) {
        uniform const unsigned int8 *uniform up = input + max(y - 1, 0) * w, *uniform level = input + y * w;
        uniform const unsigned int8 *uniform down = input + min(y + 1, h - 1) * w;
        foreach (x = 0 ... w) {
            int left = max(x - 1, 0), right = min(x + 1, w - 1);
            int ul = up[left], ur = up[right], dl = down[left], dr = down[right];
            int across = ur + 2 * (int)level[right] + dr - ul - 2 * (int)level[left] - dl;
            int along = dl + 2 * (int)down[x] + dr - ul - 2 * (int)up[x] - ur;
            out[y * w + x] = min(abs(across) + abs(along), 255);
        }
    }
}
