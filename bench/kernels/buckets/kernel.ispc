static inline unsigned int scramble(unsigned int key) {
    key = (key ^ key >> 15) * 0x2c1b3c6du;
    key = (key ^ key >> 12) * 0x297a2d39u;
    return key ^ key >> 15;
}

export void buckets(uniform unsigned int n, uniform const unsigned int keys[], uniform unsigned int size,
                    uniform unsigned int bucket[]) {
    foreach (i = 0 ... n) bucket[i] = scramble(keys[i]) % size;
}
