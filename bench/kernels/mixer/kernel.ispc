// A frame is one word, so that no field is gathered.
export void mixer(uniform int frames, uniform int tracks, const uniform int32 input[],
                  const uniform int16 gain[], uniform int32 out[]) {
    foreach (i = 0 ... frames) {
        int left = 0, right = 0;
        for (uniform int track = 0; track < tracks; track++) {
            int frame = input[track * frames + i];
            left += (int)(int16)frame * (uniform int)gain[2 * track] >> 15;
            right += (frame >> 16) * (uniform int)gain[2 * track + 1] >> 15;
        }
        out[i] = (clamp(left, -32768l, 32767l) & 0xffffl) | clamp(right, -32768l, 32767l) << 16;
    }
}
