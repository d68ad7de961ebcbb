export void fir(uniform int n, uniform const int16 input[], uniform int count,
                uniform const int16 taps[], uniform int out[]) {
    foreach (i = 0 ... n) {
        int sum = 0;
        for (uniform int k = 0; k < count; k++) sum += (int)input[i + k] * (uniform int)taps[k];
        out[i] = sum >> 8;
    }
}
