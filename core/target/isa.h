/* The vector instruction sets that the core knows. */
#ifndef LOCKSTEP_ISA_H
#define LOCKSTEP_ISA_H

#include <stdbool.h>

enum isa_level { ISA_SSE2, ISA_SSE4, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_COUNT };

struct isa {
    enum isa_level level;
    const char *name;
    /* The oldest processor of this level, as LLVM names it. */
    const char *cpu;
    unsigned register_bytes, register_count;
    bool has_mask_registers, has_masked_memory;
};

extern const struct isa isas[ISA_COUNT];

bool is_x86(const char *triple);
/* Whether a list such as "+avx2,-fma" turns the feature on. */
bool lists_feature(const char *features, const char *name);

#endif
