#include "processor.h"

namespace lockstep {

/* Only ARMv8-A is used, whatever -march says: the assembler knows no more than GCC has told it. */
processor describe_processor() {
    bool has_vectors = !TARGET_ILP32 && !BYTES_BIG_ENDIAN && TARGET_SIMD;
    processor target = {has_vectors ? "aarch64-unknown-linux-gnu" : nullptr, "generic", "+neon"};
    /* Unwinders on AArch64 expect frame records. */
    target.attributes = R"( "frame-pointer"="non-leaf")";
    /* The object is marked as protected, so all its code must be. */
    if (aarch64_enable_bti == 1) target.attributes += R"( "branch-target-enforcement")";
    if (aarch64_ra_sign_scope != AARCH64_FUNCTION_NONE)
        target.attributes += R"( "sign-return-address"="non-leaf")";
    if (fixed_regs[R18_REGNUM]) target.features += ",+reserve-x18";
    return target;
}

bool manages_float_environment(tree builtin) {
    for (const char *name : {"get_fpcr", "set_fpcr", "get_fpsr", "set_fpsr"})
        if (source_name(builtin) == cat("__builtin_aarch64_", name)) return true;
    return false;
}

} // namespace lockstep
