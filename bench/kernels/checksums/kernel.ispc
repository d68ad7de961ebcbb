export void checksums(uniform int n, uniform const int start[], uniform const unsigned int8 text[],
                      uniform unsigned int hash[]) {
    foreach (i = 0 ... n) {
        unsigned int h = 2166136261u;
        int end = start[i + 1];
        for (int k = start[i]; k < end; k++) h = (h ^ text[k]) * 16777619u;
        hash[i] = h;
    }
}
