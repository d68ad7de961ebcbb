#include "processor.h"

namespace lockstep {
namespace {

string enabled_features() {
    const std::pair<const char *, bool> features[] = {
        {"sse3", TARGET_SSE3},
        {"ssse3", TARGET_SSSE3},
        {"sse4.1", TARGET_SSE4_1},
        {"sse4.2", TARGET_SSE4_2},
        {"popcnt", TARGET_POPCNT},
        {"cx16", TARGET_CMPXCHG16B},
        {"sahf", TARGET_SAHF},
        {"avx", TARGET_AVX},
        {"avx2", TARGET_AVX2},
        {"fma", TARGET_FMA},
        {"f16c", TARGET_F16C},
        {"bmi", TARGET_BMI},
        {"bmi2", TARGET_BMI2},
        {"lzcnt", TARGET_LZCNT},
        {"movbe", TARGET_MOVBE},
        {"gfni", TARGET_GFNI},
        {"avxvnni", TARGET_AVXVNNI},
        {"avx512f", TARGET_AVX512F},
        {"avx512cd", TARGET_AVX512CD},
        {"avx512bw", TARGET_AVX512BW},
        {"avx512dq", TARGET_AVX512DQ},
        {"avx512vl", TARGET_AVX512VL},
        {"avx512ifma", TARGET_AVX512IFMA},
        {"avx512vbmi", TARGET_AVX512VBMI},
        {"avx512vbmi2", TARGET_AVX512VBMI2},
        {"avx512vnni", TARGET_AVX512VNNI},
        {"avx512bitalg", TARGET_AVX512BITALG},
        {"avx512vpopcntdq", TARGET_AVX512VPOPCNTDQ},
        {"avx512fp16", TARGET_AVX512FP16},
    };
    /* Those that are off are named too, since the processor's name may imply them. */
    string list = "+sse2";
    for (auto [name, is_enabled] : features) list += cat(is_enabled ? ",+" : ",-", name);
    return list;
}

/* GCC's driver fills in -march=x86-64, but -mtune too only if the user gave no -march. */
bool names_isa() {
    bool is_default = !strcmp(ix86_arch_string, "x86-64") && global_options_set.x_ix86_tune_string;
    return !is_default || TARGET_SSE3 || (ix86_isa_flags_explicit & OPTION_MASK_ISA_SSE2);
}

/* GCC also knows some of VIA's processors, which LLVM does not. */
string llvm_cpu(const string &cpu) {
    return starts_with(cpu, "nano") || starts_with(cpu, "eden") ? "x86-64" : cpu;
}

} // namespace

processor describe_processor() {
    processor target = {TARGET_LP64 && TARGET_SSE2 ? "x86_64-pc-linux-gnu" : nullptr,
                        llvm_cpu(ix86_arch_string), enabled_features(), names_isa()};
    if (!flag_omit_frame_pointer) target.attributes += R"( "frame-pointer"="all")";
    if (!TARGET_RED_ZONE) target.attributes += " noredzone";
    if (flag_cf_protection & CF_BRANCH)
        target.module_flags.emplace_back(R"(i32 8, !"cf-protection-branch", i32 1)");
    if (flag_cf_protection & CF_RETURN)
        target.module_flags.emplace_back(R"(i32 8, !"cf-protection-return", i32 1)");
    target.before_assembly = "\t.att_syntax\n";
    if (ASSEMBLER_DIALECT == ASM_INTEL) target.after_assembly = "\t.intel_syntax noprefix\n";
    return target;
}

bool manages_float_environment(tree builtin) {
    for (const char *name : {"fnstenv", "fldenv", "fnclex", "fnstsw", "stmxcsr", "ldmxcsr"})
        if (source_name(builtin) == cat("__builtin_ia32_", name)) return true;
    return false;
}

} // namespace lockstep
