// Differences stay bytes, and their sum has 16 bits.
export void stereo(uniform int width, uniform int height, uniform int shifts,
                   const uniform uint8 left[], const uniform uint8 right[], uniform uint8 depth[]) {
    uniform int row = width + 7 + shifts;
    foreach (y = 0 ... height, x = 0 ... width) {
        int16 least = 32767, best = 0;
        for (uniform int shift = 0; shift < shifts; shift++) {
            int16 sum = 0;
            for (uniform int dy = 0; dy < 7; dy++)
                for (uniform int dx = 0; dx < 7; dx++) {
                    int at = (y + dy) * row + x + dx;
                    uint8 a = left[at], b = right[at + shift];
                    sum += (int16)(uint8)(max(a, b) - min(a, b));
                }
            best = select(sum < least, (int16)shift, best);
            least = min(sum, least);
        }
        depth[y * width + x] = best;
    }
}
