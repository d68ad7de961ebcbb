#include "pipeline/targets.h"
#include "options/options.h"
#include "support/ir.h"

#include <string.h>

static enum isa_level level_of(struct unit *unit, const char *features) {
    if (!is_x86(unit->host->triple)) return ISA_NEON;
    if (lists_feature(features, "avx512bw") && lists_feature(features, "avx512dq") &&
        lists_feature(features, "avx512vl"))
        return ISA_AVX512;
    if (lists_feature(features, "avx2")) return ISA_AVX2;
    return lists_feature(features, "sse4.2") ? ISA_SSE4 : ISA_SSE2;
}

static struct target target_for(struct unit *unit, const char *cpu, const char *features) {
    return (struct target){.isa = &isas[level_of(unit, features)],
                           .cpu = cpu,
                           .features = features,
                           .has_fma =
                               !is_x86(unit->host->triple) || lists_feature(features, "fma")};
}

static struct target hosts_target(struct unit *unit) {
    const struct lockstep_host *host = unit->host;
    struct target target = target_for(unit, host->cpu, host->features ? host->features : "");
    if (!target.cpu || !*target.cpu) target.cpu = target.isa->cpu;
    target.is_hosts = true;
    return target;
}

static struct target this_machine(struct unit *unit) {
    char *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    struct target target = target_for(unit, arena_printf(unit->arena, "%s", cpu),
                                      arena_printf(unit->arena, "%s", features));
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return target;
}

/* The oldest processor of a level. Flags such as -mretpoline pick no instructions, and stay. */
static struct target plain_target(struct unit *unit, enum isa_level level, const char *features) {
    const char *kept = "";
    for (char *rest = arena_printf(unit->arena, "%s", features); rest;) {
        const char *feature = strsep(&rest, ",");
        if (starts_with(feature, "+retpoline") || starts_with(feature, "+lvi") ||
            starts_with(feature, "+harden"))
            kept = arena_printf(unit->arena, "%s%s%s", kept, *kept ? "," : "", feature);
    }
    return (struct target){&isas[level], isas[level].cpu, kept, .has_fma = level >= ISA_AVX2};
}

static bool is_cross_compiling(const struct unit *unit) {
    char *triple = LLVMGetDefaultTargetTriple();
    bool differs = strncmp(triple, unit->host->triple, strcspn(triple, "-")) != 0;
    LLVMDisposeMessage(triple);
    return differs;
}

static bool check_levels(struct unit *unit) {
    const char *triple = unit->host->triple;
    unsigned errors = unit->error_count;
    if (!is_x86(triple) && !starts_with(triple, "aarch64-")) {
        report_error(unit, NULL, "Lockstep compiles for x86-64 and AArch64, not for %s", triple);
        return false;
    }
    for (unsigned level = 0; level < ISA_COUNT; level++)
        if (unit->options->isa_levels >> level & 1 && (level == ISA_NEON) == is_x86(triple))
            report_error(unit, NULL, "isa=%s does not suit the target, %s", isas[level].name,
                         triple);
    if (unit->options->host_isa && is_cross_compiling(unit))
        report_error(unit, NULL, "isa=host does not suit the target, %s", triple);
    return unit->error_count == errors;
}

target_list choose_targets(struct unit *unit) {
    target_list targets = {0};
    if (!check_levels(unit)) return targets;
    struct target host = hosts_target(unit);
    unsigned levels = unit->options->isa_levels;
    if (unit->options->host_isa) {
        struct target machine = this_machine(unit);
        /* In a list it is only a level, since that is all that is checked at run time. */
        if (!levels) {
            push(unit->arena, targets, machine);
            return targets;
        }
        levels |= 1u << machine.isa->level;
    }
    /* The file cannot run on less than it is compiled for. */
    if (!levels && is_x86(unit->host->triple) && !unit->host->names_isa)
        levels = (1u << ISA_NEON) - (1u << host.isa->level);
    if (!levels) levels = 1u << host.isa->level;
    for (enum isa_level level = 0; level < ISA_COUNT; level++)
        if (levels >> level & 1)
            push(unit->arena, targets,
                 level == host.isa->level ? host : plain_target(unit, level, host.features));
    return targets;
}

LLVMTargetMachineRef create_machine(struct unit *unit, const char *cpu, const char *features) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(unit->host->triple, &target, &message)) {
        report_error(unit, NULL, "%s", message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    return LLVMCreateTargetMachine(
        target, unit->host->triple, cpu, features, LLVMCodeGenLevelAggressive,
        unit->host->position_independent ? LLVMRelocPIC : LLVMRelocStatic, LLVMCodeModelDefault);
}

void bind_to_target(struct unit *unit, LLVMValueRef function) {
    set_string_attribute(function, "target-cpu", unit->cpu);
    set_string_attribute(function, "target-features", unit->features);
    /* x86 would otherwise tune for whatever the host compiler's back end was made for. */
    const char *tuning = strcmp(unit->cpu, "x86-64") == 0 ? "generic" : unit->cpu;
    set_string_attribute(function, "tune-cpu", tuning);
    /* A frame grows with the gang, and must not reach past the stack's guard page unnoticed. */
    set_string_attribute(function, "probe-stack", "inline-asm");
    /* LLVM does not align the stack for spills alone, and half of them then cross a cache line. */
    if (unit->isa->register_bytes > 16)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                make_attribute(unit, "alignstack", unit->isa->register_bytes));
    /* Without these, x86 splits 512-bit vectors in two. */
    const char *bits = arena_printf(unit->arena, "%u", 8 * unit->isa->register_bytes);
    set_string_attribute(function, "min-legal-vector-width", bits);
    set_string_attribute(function, "prefer-vector-width", bits);
}
