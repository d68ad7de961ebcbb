export void yuv(uniform int width, uniform int height, const uniform uint8 luma[],
                const uniform uint8 blue[], const uniform uint8 red[], uniform uint32 out[]) {
    foreach (y = 0 ... height, x = 0 ... width) {
        int at = y * width + x, coarse = (y >> 1) * (width / 2) + (x >> 1);
        int c = 298 * ((int)luma[at] - 16) + 128;
        int d = (int)blue[coarse] - 128, e = (int)red[coarse] - 128;
        out[at] = clamp((c + 409 * e) >> 8, 0, 255) |
                  clamp((c - 100 * d - 208 * e) >> 8, 0, 255) << 8 |
                  clamp((c + 516 * d) >> 8, 0, 255) << 16 | 0xff000000;
    }
}
