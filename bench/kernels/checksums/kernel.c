/* The FNV-1a hash of each of many strings, which have lengths of their own. */
#include <lockstep.h>
#include <stdint.h>

__spmd void checksums(int n, const int *start, const uint8_t *text, uint32_t *hash) {
    foreach (i, 0, n) {
        uint32_t h = 2166136261u;
        for (int k = start[i]; k < start[i + 1]; k++) h = (h ^ text[k]) * 16777619u;
        hash[i] = h;
    }
}
