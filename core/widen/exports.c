/* Lane functions across files, by the x86-64 Vector Function ABI as GCC implements it for
 * `omp declare simd`. Elsewhere a lane function in another file is called for each lane. */
#include "pipeline/targets.h"
#include "support/edit.h"
#include "widen/widen.h"

#include <string.h>

struct vector_abi {
    char letter;
    /* The bytes in a register, for integers and for floating types. */
    unsigned integer_bytes, floating_bytes;
    enum isa_level level;
    const char *features;
};

static const struct vector_abi abis[] = {
    {'b', 16, 16, ISA_SSE2, ""},
    {'c', 16, 32, ISA_SSE4, "+avx"},
    {'d', 32, 32, ISA_AVX2, ""},
    {'e', 64, 64, ISA_AVX512, ""},
};

struct signature {
    struct unit *unit;
    LLVMValueRef function;
    const struct vector_abi *abi;
    /* 'u' or 'v' for each parameter. */
    const char *kinds;
    /* The result's type, or else the first vector parameter's: it sets the number of lanes. */
    LLVMTypeRef characteristic;
    unsigned lanes;
};

/* How a vector holds a scalar type: _Bool takes a byte, and a pointer is an integer. */
static LLVMTypeRef lane_type(const struct unit *unit, LLVMTypeRef type) {
    return is_floating(type) ? type : int_type(unit, 8 * size_of(unit, type));
}

static unsigned lanes_in_register(const struct signature *signature, LLVMTypeRef type) {
    return (is_floating(type) ? signature->abi->floating_bytes : signature->abi->integer_bytes) /
           size_of(signature->unit, type);
}

static LLVMTypeRef result_type(LLVMValueRef function) {
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

static bool read_signature(struct signature *signature) {
    struct unit *unit = signature->unit;
    LLVMValueRef function = signature->function;
    signature->kinds = string_attribute(function, "lockstep-lanes");
    if (!signature->kinds || unit->isa->level == ISA_NEON) return false;
    LLVMTypeRef type = result_type(function);
    if (type != void_type(unit) && !has_vector_form(type)) return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (!signature->kinds[i] || !has_vector_form(LLVMTypeOf(LLVMGetParam(function, i))))
            return false;
        if (type == void_type(unit) && signature->kinds[i] == 'v')
            type = LLVMTypeOf(LLVMGetParam(function, i));
    }
    signature->characteristic =
        lane_type(unit, type == void_type(unit) ? int_type(unit, 32) : type);
    signature->lanes = lanes_in_register(signature, signature->characteristic);
    return true;
}

static const char *symbol_of(const struct signature *signature, const char *name, bool is_masked) {
    return arena_printf(signature->unit->arena, "_ZGV%c%c%u%s_%s", signature->abi->letter,
                        is_masked ? 'M' : 'N', signature->lanes, signature->kinds, name);
}

/* A vector parameter takes as many registers as it needs; one under 8 bytes goes as an integer. */
static LLVMTypeRef piece_type(const struct signature *signature, LLVMTypeRef element,
                              unsigned *lanes) {
    *lanes = MIN(signature->lanes, lanes_in_register(signature, element));
    uint64_t bytes = *lanes * size_of(signature->unit, element);
    return bytes < 8 ? int_type(signature->unit, 8 * bytes) : LLVMVectorType(element, *lanes);
}

static LLVMTypeRef mask_type(const struct signature *signature) {
    if (signature->abi->level == ISA_AVX512)
        return int_type(signature->unit, MAX(signature->lanes, 32));
    return LLVMVectorType(signature->characteristic, signature->lanes);
}

static LLVMTypeRef variant_type(const struct signature *signature, bool is_masked) {
    struct unit *unit = signature->unit;
    ARRAY_OF(LLVMTypeRef) types = {0};
    for (unsigned i = 0; i < LLVMCountParams(signature->function); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(signature->function, i));
        unsigned lanes = signature->lanes;
        if (signature->kinds[i] == 'v') type = piece_type(signature, lane_type(unit, type), &lanes);
        for (unsigned piece = 0; piece < signature->lanes / lanes; piece++)
            push(unit->arena, types, type);
    }
    if (is_masked) push(unit->arena, types, mask_type(signature));
    bool is_void = result_type(signature->function) == void_type(unit);
    return LLVMFunctionType(is_void ? void_type(unit)
                                    : LLVMVectorType(signature->characteristic, signature->lanes),
                            types.at, types.count, false);
}

static LLVMValueRef receive_mask(const struct signature *signature, LLVMValueRef given) {
    struct unit *unit = signature->unit;
    if (kind_of(given) == LLVMIntegerTypeKind)
        return LLVMBuildBitCast(
            unit->builder,
            LLVMBuildTruncOrBitCast(unit->builder, given, int_type(unit, signature->lanes), ""),
            LLVMVectorType(int_type(unit, 1), signature->lanes), "");
    LLVMTypeRef bits =
        shaped_like(given, int_type(unit, 8 * size_of(unit, signature->characteristic)));
    return LLVMBuildIsNotNull(unit->builder, LLVMBuildBitCast(unit->builder, given, bits, ""), "");
}

static LLVMValueRef send_mask(const struct signature *signature, LLVMValueRef mask) {
    struct unit *unit = signature->unit;
    LLVMTypeRef type = mask_type(signature);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMBuildZExtOrBitCast(unit->builder, build_mask_bits(unit, mask), type, "");
    LLVMTypeRef bits =
        shaped_like(mask, int_type(unit, 8 * size_of(unit, signature->characteristic)));
    return LLVMBuildBitCast(unit->builder, LLVMBuildSExt(unit->builder, mask, bits, ""), type, "");
}

static LLVMValueRef receive_vector(const struct signature *signature, LLVMTypeRef type,
                                   LLVMValueRef *next) {
    struct unit *unit = signature->unit;
    LLVMValueRef pieces[8];
    unsigned lanes;
    piece_type(signature, lane_type(unit, type), &lanes);
    for (unsigned i = 0; i < signature->lanes / lanes; i++, *next = LLVMGetNextParam(*next))
        pieces[i] = LLVMBuildBitCast(unit->builder, *next,
                                     LLVMVectorType(lane_type(unit, type), lanes), "");
    return reinterpret(unit, build_concatenation(unit, pieces, signature->lanes / lanes), type);
}

static void define_export(const struct signature *signature, LLVMValueRef variant, bool is_masked) {
    struct unit *unit = signature->unit;
    LLVMValueRef entry = signature->function,
                 function =
                     add_function_like(unit, entry, "export", variant_type(signature, is_masked));
    set_name(function, symbol_of(signature, string_attribute(entry, "lockstep-symbol"), is_masked));
    LLVMSetLinkage(function, LLVMExternalLinkage);
    bind_to_target(unit, function);
    build_at_end(unit, append_block(unit, function, ""));

    value_list arguments = {0};
    LLVMValueRef next = LLVMGetFirstParam(function);
    for (unsigned i = 0; i < LLVMCountParams(entry); i++) {
        push(unit->arena, arguments,
             signature->kinds[i] == 'v'
                 ? receive_vector(signature, LLVMTypeOf(LLVMGetParam(entry, i)), &next)
                 : next);
        if (signature->kinds[i] == 'u') next = LLVMGetNextParam(next);
    }
    LLVMValueRef mask = is_masked
                            ? receive_mask(signature, next)
                            : LLVMConstAllOnes(LLVMVectorType(int_type(unit, 1), signature->lanes));
    push(unit->arena, arguments, mask);
    LLVMTypeRef type = result_type(function);
    LLVMValueRef result = type == void_type(unit) ? NULL : new_variable(unit, LLVMConstNull(type));
    struct conditional has_lane = begin_if(unit, build_any(unit, mask), LIKELY);
    LLVMValueRef call = build_call(unit, variant, arguments.at, arguments.count);
    if (result) write_variable(unit, result, reinterpret(unit, call, signature->characteristic));
    end_if(unit, has_lane);
    if (result)
        LLVMBuildRet(unit->builder, read_variable(unit, result));
    else
        LLVMBuildRetVoid(unit->builder);
}

struct gang_context context_of_lane_function(struct unit *unit, LLVMValueRef function) {
    const char *kinds = string_attribute(function, "lockstep-lanes");
    unsigned count = LLVMCountParams(function);
    struct parameter *parameters = new_array(unit->arena, struct parameter, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i].shape.kind = *kinds && *kinds++ == 'u' ? SHAPE_UNIFORM : SHAPE_VARYING;
    return (struct gang_context){
        .parameters = parameters, .lanes_are_iterations = true, .is_masked = true};
}

static void export_for(struct workshop *workshop, const struct signature *signature) {
    struct unit *unit = workshop->unit;
    struct gang_context context = context_of_lane_function(unit, signature->function);
    LLVMValueRef variant = variant_of(workshop, signature->function, context, signature->lanes,
                                      &(struct instance){.fixed_lanes = signature->lanes});
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    define_export(signature, variant, false);
    define_export(signature, variant, true);
}

/* The features that the file's own level turns off must not hold for a higher one. */
static const char *with_enabled(struct arena *arena, const char *features, const char *others) {
    for (char *rest = arena_printf(arena, "%s", others); rest;) {
        const char *feature = strsep(&rest, ",");
        if (*feature == '+')
            features = arena_printf(arena, "%s%s%s", features, *features ? "," : "", feature);
    }
    return features;
}

void export_lane_function(struct workshop *workshop, LLVMValueRef entry) {
    struct unit *unit = workshop->unit;
    const struct unit own = *unit;
    for (const struct vector_abi *abi = abis; abi < abis + COUNT_OF(abis) && !unit->error_count;
         abi++) {
        struct signature signature = {unit, entry, abi, NULL, NULL, 0};
        if (!read_signature(&signature)) return;
        /* A variant may use all that the rest of the file may. */
        if (abi->level > own.isa->level || (abi->level == own.isa->level && *abi->features)) {
            unit->isa = &isas[abi->level];
            unit->cpu = unit->isa->cpu;
            unit->features = with_enabled(unit->arena, abi->features, own.features);
        }
        unit->makes_report = false;
        export_for(workshop, &signature);
        unit->makes_report = own.makes_report;
        unit->isa = own.isa;
        unit->cpu = own.cpu;
        unit->features = own.features;
    }
}

/* Calls the variant for the lanes from `first` on. */
static LLVMValueRef call_import(struct widener *w, const struct signature *signature,
                                LLVMValueRef call, unsigned row, unsigned first) {
    struct unit *unit = w->unit;
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef value = operand(call, i);
        if (signature->kinds[i] == 'u') {
            push(w->arena, arguments, scalar_of(w, value, row));
            continue;
        }
        unsigned lanes;
        LLVMTypeRef element = lane_type(unit, LLVMTypeOf(value)),
                    type = piece_type(signature, element, &lanes);
        LLVMValueRef vector = reinterpret(unit, vector_of(w, value, row), element);
        for (unsigned at = 0; at < signature->lanes; at += lanes)
            push(w->arena, arguments,
                 LLVMBuildBitCast(
                     unit->builder,
                     LLVMBuildFreeze(unit->builder,
                                     build_slice(unit, vector, lanes, (int)(first + at), 1), ""),
                     type, ""));
    }
    bool is_masked = w->mask.rows[row] || w->gang.lanes < signature->lanes;
    if (is_masked) {
        LLVMValueRef mask = full_mask(w, w->mask.rows[row]), parts[MAX_LANES] = {mask};
        unsigned count = MAX(signature->lanes / w->gang.lanes, 1);
        for (unsigned i = 1; i < count; i++) parts[i] = LLVMConstNull(LLVMTypeOf(mask));
        push(w->arena, arguments,
             send_mask(signature, build_slice(unit, build_concatenation(unit, parts, count),
                                              signature->lanes, (int)first, 1)));
    }
    LLVMTypeRef result = LLVMGetReturnType(variant_type(signature, is_masked));
    return build_named_call(unit, symbol_of(signature, name_of(signature->function), is_masked),
                            result, arguments.at, arguments.count);
}

bool widen_imported_call(struct widener *w, LLVMValueRef call) {
    struct signature signature = {w->unit, callee_of(call), NULL, NULL, NULL, 0};
    for (unsigned i = 0; i < COUNT_OF(abis); i++)
        if (abis[i].level <= w->unit->isa->level && !*abis[i].features) signature.abi = &abis[i];
    if (!signature.function ||
        LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(signature.function) ||
        w->gang.lanes == 1 || !read_signature(&signature))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (signature.kinds[i] == 'v' || is_uniform(shape_of(w->shapes, operand(call, i))))
            continue;
        report_error(
            w->unit, call,
            "parameter %u of '%s' is __uniform, but is given a value that differs between lanes",
            i + 1, source_name(signature.function));
        trace_variation(w->shapes, operand(call, i));
    }
    struct wide wide = define(w, call);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
        LLVMValueRef results[MAX_LANES];
        unsigned count = 0;
        for (unsigned first = 0; first < w->gang.lanes && !w->unit->error_count;
             first += signature.lanes)
            results[count++] = call_import(w, &signature, call, row, first);
        if (is_unused(call)) continue;
        wide.rows[row].vector =
            !count ? LLVMGetPoison(wide_type(w->unit, LLVMTypeOf(call), w->gang.lanes))
                   : reinterpret(w->unit,
                                 build_slice(w->unit, build_concatenation(w->unit, results, count),
                                             w->gang.lanes, 0, 1),
                                 LLVMTypeOf(call));
    }
    return true;
}
