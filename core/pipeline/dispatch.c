/* A dispatcher compares one cached number and jumps. The first call finds that number; threads
 * that race to do so all store the same. An ifunc would be as cheap, but its resolver can run
 * before libc is ready to read the environment. */
#include "pipeline/dispatch.h"
#include "support/symbols.h"

#include <string.h>

/* The registers that describe the processor: three of CPUID's, and XCR0 for the system's part. */
enum word { BASIC_ECX, EXTENDED_ECX, STRUCTURED_EBX, XCR0, WORD_COUNT };
enum { EAX, EBX, ECX };
enum { OSXSAVE = 1 << 27 };

/* What each level of the x86-64 psABI needs beyond the level below it. */
static const uint32_t needs[ISA_NEON][WORD_COUNT] = {
    /* SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; LAHF */
    [ISA_SSE4] = {[BASIC_ECX] = 1 << 0 | 1 << 9 | 1 << 13 | 1 << 19 | 1 << 20 | 1 << 23,
                  [EXTENDED_ECX] = 1 << 0},
    /* FMA, MOVBE, AVX, F16C; LZCNT; BMI1, AVX2, BMI2; XMM and YMM state */
    [ISA_AVX2] = {[BASIC_ECX] = 1 << 12 | 1 << 22 | 1 << 28 | 1 << 29,
                  [EXTENDED_ECX] = 1 << 5,
                  [STRUCTURED_EBX] = 1 << 3 | 1 << 5 | 1 << 8,
                  [XCR0] = 1 << 1 | 1 << 2},
    /* AVX-512 F, DQ, CD, BW, VL; mask and ZMM state */
    [ISA_AVX512] = {[STRUCTURED_EBX] = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1u << 31,
                    [XCR0] = 1 << 5 | 1 << 6 | 1 << 7},
};

/* The cache holds a level plus one, so that it starts as zero. */
static LLVMValueRef rank_of(struct unit *unit, enum isa_level level) {
    return const_i32(unit, level + 1);
}

static LLVMValueRef build_assembly(struct unit *unit, const char *text, const char *constraints,
                                   unsigned result_count, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef i32 = int_type(unit, 32), words[] = {i32, i32, i32, i32};
    LLVMTypeRef results = LLVMStructTypeInContext(unit->context, words, result_count, false);
    LLVMTypeRef type = LLVMFunctionType(results, words, count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         true, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(unit->builder, type, code, arguments, count, "");
}

static LLVMValueRef build_cpuid(struct unit *unit, uint32_t leaf, unsigned result) {
    LLVMValueRef all = build_assembly(unit, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                                      VALUES(const_i32(unit, leaf), const_i32(unit, 0)));
    return LLVMBuildExtractValue(unit->builder, all, result, "");
}

static LLVMValueRef build_has_bits(struct unit *unit, LLVMValueRef word, uint32_t bits) {
    LLVMValueRef mask = const_i32(unit, bits);
    return LLVMBuildICmp(unit->builder, LLVMIntEQ, LLVMBuildAnd(unit->builder, word, mask, ""),
                         mask, "");
}

/* Goes on in a new block if the condition holds. Returns the block for the other case. */
static LLVMBasicBlockRef build_if(struct unit *unit, LLVMValueRef condition) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    LLVMBasicBlockRef then = append_block(unit, function, ""),
                      otherwise = append_block(unit, function, "");
    LLVMBuildCondBr(unit->builder, condition, then, otherwise);
    build_at_end(unit, then);
    return otherwise;
}

/* XGETBV is an illegal instruction unless the system has enabled it. */
static LLVMValueRef build_xcr0(struct unit *unit, LLVMValueRef basic_ecx) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef after = build_if(unit, build_has_bits(unit, basic_ecx, OSXSAVE));
    LLVMBasicBlockRef enabled = LLVMGetInsertBlock(unit->builder);
    LLVMValueRef halves =
        build_assembly(unit, "xgetbv", "={ax},={dx},{cx}", 2, VALUES(const_i32(unit, 0)));
    LLVMValueRef low = LLVMBuildExtractValue(unit->builder, halves, 0, "");
    LLVMBuildBr(unit->builder, after);
    build_at_end(unit, after);
    LLVMValueRef xcr0 = LLVMBuildPhi(unit->builder, int_type(unit, 32), "xcr0");
    LLVMAddIncoming(xcr0, (LLVMValueRef[]){const_i32(unit, 0), low},
                    (LLVMBasicBlockRef[]){before, enabled}, 2);
    return xcr0;
}

/* What LOCKSTEP_ISA holds, or an empty text. */
static LLVMValueRef build_cap(struct unit *unit) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef name = LLVMBuildGlobalString(builder, "LOCKSTEP_ISA", "lockstep.text");
    LLVMValueRef value = build_named_call(unit, "getenv", pointer_type(unit), VALUES(name));
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, value, ""),
                           LLVMBuildGlobalString(builder, "", "lockstep.text"), value, "cap");
}

static LLVMValueRef build_rank(struct unit *unit) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef words[WORD_COUNT], zero = const_i32(unit, 0);
    words[BASIC_ECX] = build_cpuid(unit, 1, ECX);
    words[EXTENDED_ECX] = build_cpuid(unit, 0x80000001, ECX);
    LLVMValueRef has_leaf =
        LLVMBuildICmp(builder, LLVMIntUGE, build_cpuid(unit, 0, EAX), const_i32(unit, 7), "");
    words[STRUCTURED_EBX] = LLVMBuildSelect(builder, has_leaf, build_cpuid(unit, 7, EBX), zero, "");
    words[XCR0] = build_xcr0(unit, words[BASIC_ECX]);

    LLVMValueRef cap = build_cap(unit), rank = rank_of(unit, ISA_SSE2);
    LLVMValueRef usable = const_bool(unit, true);
    for (enum isa_level level = ISA_SSE4; level < ISA_NEON; level++) {
        LLVMValueRef below = LLVMBuildGlobalString(builder, isas[level - 1].name, "lockstep.text");
        LLVMValueRef order =
            build_named_call(unit, "strcmp", int_type(unit, 32), VALUES(cap, below));
        usable = LLVMBuildAnd(builder, usable, LLVMBuildIsNotNull(builder, order, ""), "");
        for (enum word word = 0; word < WORD_COUNT; word++)
            usable = LLVMBuildAnd(builder, usable,
                                  build_has_bits(unit, words[word], needs[level][word]), "");
        rank = LLVMBuildSelect(builder, usable, rank_of(unit, level), rank, "");
    }
    return rank;
}

static LLVMValueRef define_picker(struct unit *unit, LLVMValueRef cache) {
    LLVMValueRef picker = LLVMAddFunction(unit->module, "lockstep.pick_isa",
                                          LLVMFunctionType(void_type(unit), NULL, 0, false));
    LLVMSetLinkage(picker, LLVMInternalLinkage);
    add_attribute(unit, picker, "cold");
    add_attribute(unit, picker, "noinline");
    bind_to_target(unit, picker);
    build_at_end(unit, append_block(unit, picker, ""));
    LLVMSetOrdering(LLVMBuildStore(unit->builder, build_rank(unit), cache),
                    LLVMAtomicOrderingMonotonic);
    LLVMBuildRetVoid(unit->builder);
    return picker;
}

static const char *version_name(struct unit *unit, const char *entry, const char *version) {
    return arena_printf(unit->arena, "%s.%s", entry, version);
}

name_list declare_dispatchers(struct unit *unit) {
    name_list entries = {0};
    for_each_function (entry, unit->module) {
        if (!is_entry(entry)) continue;
        const char *name = arena_printf(unit->arena, "%s", name_of(entry));
        set_name(entry, version_name(unit, name, "version"));
        LLVMValueRef dispatcher = declare_like(unit, entry, name);
        remove_string_attribute(dispatcher, "lockstep-entry");
        LLVMSetVisibility(dispatcher, LLVMGetVisibility(entry));
        LLVMReplaceAllUsesWith(entry, dispatcher);
        push(unit->arena, entries, name);
    }
    return entries;
}

void name_versions(struct unit *unit, name_list entries, const struct isa *isa) {
    for_each (name, entries)
        set_name(find_symbol(unit->module, version_name(unit, *name, "version")),
                 version_name(unit, *name, isa->name));
}

static void define_dispatcher(struct unit *unit, const char *name, target_list targets,
                              LLVMValueRef cache, LLVMValueRef picker) {
    /* The passes may have deleted the declaration, so each dispatcher is made anew. */
    LLVMValueRef declared = find_symbol(unit->module, name);
    LLVMValueRef lowest = find_symbol(unit->module, version_name(unit, name, unit->isa->name));
    LLVMValueRef dispatcher = declare_like(unit, lowest, "");
    if (declared) {
        LLVMReplaceAllUsesWith(declared, dispatcher);
        LLVMDeleteFunction(declared);
    }
    set_name(dispatcher, name);
    make_hidden(dispatcher);
    /* What the passes found out about the version need not hold for the picker. */
    static const char *const facts[] = {"norecurse", "nosync", "nofree", "speculatable"};
    for (unsigned i = 0; i < COUNT_OF(facts); i++) remove_attribute(dispatcher, facts[i]);

    build_at_end(unit, append_block(unit, dispatcher, ""));
    LLVMValueRef rank = LLVMBuildLoad2(unit->builder, int_type(unit, 32), cache, "rank");
    LLVMSetOrdering(rank, LLVMAtomicOrderingMonotonic);
    for (unsigned i = targets.count; i-- > 0;) {
        const struct isa *isa = targets.at[i].isa;
        LLVMValueRef least = rank_of(unit, i ? isa->level : ISA_SSE2);
        LLVMBasicBlockRef otherwise =
            build_if(unit, LLVMBuildICmp(unit->builder, LLVMIntUGE, rank, least, ""));
        LLVMValueRef version = find_symbol(unit->module, version_name(unit, name, isa->name));
        LLVMSetLinkage(version, LLVMInternalLinkage);
        build_forwarding_call(unit, version);
        build_at_end(unit, otherwise);
    }
    build_call(unit, picker, NULL, 0);
    build_forwarding_call(unit, dispatcher);
}

void define_dispatchers(struct unit *unit, name_list entries, target_list targets) {
    LLVMValueRef cache = LLVMAddGlobal(unit->module, int_type(unit, 32), "lockstep.isa");
    LLVMSetLinkage(cache, LLVMInternalLinkage);
    LLVMSetInitializer(cache, const_i32(unit, 0));
    LLVMValueRef picker = define_picker(unit, cache);
    for_each (name, entries) define_dispatcher(unit, *name, targets, cache, picker);
}
