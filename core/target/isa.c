#include "target/isa.h"

#include <string.h>

const struct isa isas[ISA_COUNT] = {
    {.level = ISA_SSE2,
     .name = "sse2",
     .cpu = "x86-64",
     .register_bytes = 16,
     .register_count = 16},
    {.level = ISA_SSE4,
     .name = "sse4",
     .cpu = "x86-64-v2",
     .register_bytes = 16,
     .register_count = 16},
    {.level = ISA_AVX2,
     .name = "avx2",
     .cpu = "x86-64-v3",
     .register_bytes = 32,
     .register_count = 16,
     .has_masked_memory = true},
    {.level = ISA_AVX512,
     .name = "avx512",
     .cpu = "x86-64-v4",
     .register_bytes = 64,
     .register_count = 32,
     .has_mask_registers = true,
     .has_masked_memory = true},
    {.level = ISA_NEON,
     .name = "neon",
     .cpu = "generic",
     .register_bytes = 16,
     .register_count = 32},
};

bool is_x86(const char *triple) { return strncmp(triple, "x86_64", strlen("x86_64")) == 0; }

bool lists_feature(const char *features, const char *name) {
    size_t length = strlen(name);
    for (const char *sign = strchr(features, '+'); sign; sign = strchr(sign + 1, '+'))
        if (strcspn(sign + 1, ",") == length && strncmp(sign + 1, name, length) == 0) return true;
    return false;
}
