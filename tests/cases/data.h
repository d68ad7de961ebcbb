/* Inputs that no compiler can foresee, and a digest of outputs. Define SEED first. */
#ifndef CASES_DATA_H
#define CASES_DATA_H

#include <stddef.h>
#include <stdint.h>

static inline uint32_t rnd(void) {
    static volatile uint32_t seed = SEED;
    uint32_t s = seed * 1664525u + 1013904223u;
    seed = s;
    return s ^ s >> 15;
}

static inline unsigned hash(const void *p, size_t bytes) {
    uint32_t h = 2166136261u;
    for (size_t i = 0; i < bytes; i++) h = (h ^ ((const unsigned char *)p)[i]) * 16777619u;
    return h;
}

#endif
