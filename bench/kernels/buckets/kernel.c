/* Hash keys into a table whose size is known only at run time, with unsigned indices. */
#include <lockstep.h>
#include <stdint.h>

static uint32_t scramble(uint32_t key) {
    key = (key ^ key >> 15) * 0x2c1b3c6du;
    key = (key ^ key >> 12) * 0x297a2d39u;
    return key ^ key >> 15;
}

__spmd void buckets(uint32_t n, const uint32_t *keys, uint32_t size, uint32_t *bucket) {
    foreach (i, 0, n) bucket[i] = scramble(keys[i]) % size;
}
