export void collatz(uniform int n, uniform const unsigned int start[], uniform int steps[]) {
    foreach (i = 0 ... n) {
        int count = 0;
        for (unsigned int x = start[i]; x != 1; count++) x = select((x & 1) != 0, (int)(3 * x + 1), (int)(x >> 1));
        steps[i] = count;
    }
}
