export void pyramid(uniform int width, uniform int height, const uniform uint8 input[],
                    uniform uint8 out[]) {
    static const uniform int taps[3] = {1, 2, 1};
    uniform int row = 2 * width + 1;
    foreach (y = 0 ... height, x = 0 ... width)
        for (uniform int channel = 0; channel < 3; channel++) {
            int sum = 8;
            for (uniform int dy = 0; dy < 3; dy++)
                for (uniform int dx = 0; dx < 3; dx++)
                    sum += taps[dy] * taps[dx] *
                           (int)input[((2 * y + dy) * row + 2 * x + dx) * 3 + channel];
            out[(y * width + x) * 3 + channel] = sum >> 4;
        }
}
