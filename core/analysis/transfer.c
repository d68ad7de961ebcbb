/* The shape of an instruction's result, from those of its operands. */
#include "analysis/address.h"
#include "analysis/shapes.h"

/* A wrap or a clamp that comes more often than this makes no value mostly linear. */
enum { SHORTEST_LINEAR_RUN = 64 };

static const struct shape varying = {.kind = SHAPE_VARYING};

static struct shape with_stride(enum shape_kind kind, uint64_t stride, LLVMValueRef inst,
                                unsigned exact) {
    unsigned bits = kind_of(inst) == LLVMPointerTypeKind ? 64 : bits_of(inst);
    if (kind == SHAPE_VARYING || bits > 64 || bits == 1) return varying;
    int64_t wrapped = (int64_t)(stride << (64 - bits)) >> (64 - bits);
    if (wrapped == 0) return kind == SHAPE_LINEAR ? (struct shape){.kind = SHAPE_UNIFORM} : varying;
    if (kind != SHAPE_LINEAR || wrapped != (int64_t)stride || bits == 64) exact = 0;
    return (struct shape){.kind = kind, .exact = exact, .stride = wrapped};
}

struct shape join_shapes(struct shape a, struct shape b) {
    bool by_row = a.differs_by_row || b.differs_by_row;
    if (a.kind > b.kind) return join_shapes(b, a);
    struct shape joined = b;
    if (a.kind == SHAPE_UNIFORM && b.kind == SHAPE_LINEAR) joined.kind = SHAPE_MOSTLY_LINEAR;
    if (a.kind >= SHAPE_LINEAR && a.stride != b.stride) joined = varying;
    if (a.kind != SHAPE_UNKNOWN) joined.exact &= a.exact;
    joined.differs_by_row = by_row;
    return joined;
}

static unsigned exactness_after(LLVMValueRef inst, struct shape a, struct shape b) {
    unsigned both =
        (a.kind == SHAPE_UNIFORM ? ~0u : a.exact) & (b.kind == SHAPE_UNIFORM ? ~0u : b.exact);
    if (LLVMGetNSW(inst) && both & EXACT_SIGNED) return EXACT_SIGNED;
    return LLVMGetNUW(inst) ? both & EXACT_UNSIGNED : 0;
}

static struct shape arithmetic_shape(const struct shapes *shapes, LLVMValueRef inst) {
    struct shape a = shape_of(shapes, operand(inst, 0)), b = shape_of(shapes, operand(inst, 1));
    uint64_t stride = (uint64_t)a.stride;
    int64_t constant;
    LLVMOpcode opcode = opcode_of(inst);
    if (opcode == LLVMAdd)
        stride += (uint64_t)b.stride;
    else if (opcode == LLVMSub)
        stride -= (uint64_t)b.stride;
    else if (is_const_int(operand(inst, 1), &constant))
        stride *= opcode == LLVMShl ? 1ull << (constant & 63) : (uint64_t)constant;
    else if (opcode == LLVMMul && is_const_int(operand(inst, 0), &constant))
        stride = (uint64_t)b.stride * (uint64_t)constant;
    else
        return varying;
    return with_stride(MAX(a.kind, b.kind), stride, inst, exactness_after(inst, a, b));
}

static struct shape extension_shape(const struct shapes *shapes, LLVMValueRef inst) {
    struct shape from = shape_of(shapes, operand(inst, 0));
    bool is_signed = opcode_of(inst) == LLVMSExt || LLVMGetNNeg(inst);
    bool stays_linear = from.exact & (is_signed ? EXACT_SIGNED : EXACT_UNSIGNED);
    return with_stride(
        stays_linear ? from.kind : MAX(from.kind, SHAPE_MOSTLY_LINEAR), (uint64_t)from.stride, inst,
        opcode_of(inst) == LLVMSExt ? from.exact & EXACT_SIGNED : EXACT_SIGNED | EXACT_UNSIGNED);
}

static struct shape element_address_shape(const struct shapes *shapes, LLVMValueRef inst) {
    struct shape base = shape_of(shapes, operand(inst, 0));
    enum shape_kind kind = base.kind;
    uint64_t stride = (uint64_t)base.stride;
    struct offsets offsets = offsets_of(shapes->unit, shapes->arena, inst);
    for_each (scaled, offsets.indices) {
        struct shape index = shape_of(shapes, scaled->index);
        if (index.kind == SHAPE_LINEAR && bits_of(scaled->index) < 64 &&
            !(index.exact & EXACT_SIGNED))
            index.kind = SHAPE_MOSTLY_LINEAR;
        kind = MAX(kind, index.kind);
        stride += (uint64_t)index.stride * (uint64_t)scaled->scale;
    }
    return with_stride(kind, stride, inst, 0);
}

/* `value` wrapped or clamped by `limit`. */
static struct shape limited_shape(const struct shapes *shapes, LLVMValueRef inst,
                                  LLVMValueRef value, LLVMValueRef limit) {
    struct shape shape = shape_of(shapes, value);
    if (shape_of(shapes, limit).kind != SHAPE_UNIFORM) return varying;
    int64_t constant;
    if (!LLVMIsACallInst(inst) && is_const_int(limit, &constant)) {
        bool is_mask = opcode_of(inst) == LLVMAnd;
        if (constant < SHORTEST_LINEAR_RUN - 1 || (is_mask && constant & ((uint64_t)constant + 1)))
            return varying;
    }
    return with_stride(MAX(shape.kind, SHAPE_MOSTLY_LINEAR), (uint64_t)shape.stride, inst, 0);
}

static struct shape select_shape(const struct shapes *shapes, LLVMValueRef inst) {
    if (LLVMGetMetadata(inst, metadata_kind(shapes->unit, MOSTLY_CONSECUTIVE)))
        return with_stride(SHAPE_MOSTLY_LINEAR, 1, inst, 0);
    struct shape arms =
        join_shapes(shape_of(shapes, operand(inst, 1)), shape_of(shapes, operand(inst, 2)));
    if (shape_of(shapes, operand(inst, 0)).kind == SHAPE_UNIFORM) return arms;
    return with_stride(MAX(arms.kind, SHAPE_MOSTLY_LINEAR), (uint64_t)arms.stride, inst, 0);
}

/* For an integer or pointer result, of which some operand is not uniform along a row. */
static struct shape linear_shape(const struct shapes *shapes, LLVMValueRef inst) {
    LLVMValueRef first = operand(inst, 0);
    struct shape from = shape_of(shapes, first);
    enum combiner combiner;
    switch (opcode_of(inst)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl: return arithmetic_shape(shapes, inst);
    case LLVMXor:
        /* GCC writes "-x - 1" as "~x". */
        if (operand(inst, 1) != LLVMConstAllOnes(LLVMTypeOf(inst))) return varying;
        return with_stride(from.kind, 0 - (uint64_t)from.stride, inst, from.exact & EXACT_SIGNED);
    case LLVMSExt:
    case LLVMZExt: return extension_shape(shapes, inst);
    case LLVMIntToPtr:
        if (bits_of(first) != 64) return varying;
        /* fall through */
    case LLVMTrunc:
    case LLVMPtrToInt: return with_stride(from.kind, (uint64_t)from.stride, inst, 0);
    case LLVMGetElementPtr: return element_address_shape(shapes, inst);
    case LLVMSelect: return select_shape(shapes, inst);
    case LLVMAnd:
    case LLVMSRem:
    case LLVMURem: return limited_shape(shapes, inst, first, operand(inst, 1));
    default:
        if (!combiner_of(inst, &combiner) || combiner < COMBINE_MIN) return varying;
        return from.kind == SHAPE_UNIFORM ? limited_shape(shapes, inst, operand(inst, 1), first)
                                          : limited_shape(shapes, inst, first, operand(inst, 1));
    }
}

static struct shape local_shape(const struct shapes *shapes, const struct local *local) {
    if (!local->is_per_lane || local->granule) return (struct shape){.kind = SHAPE_UNIFORM};
    if (!local->bytes)
        return (struct shape){.kind = SHAPE_VARYING, .differs_by_row = shapes->context.has_rows};
    return (struct shape){.kind = SHAPE_LINEAR,
                          .stride = (int64_t)local->bytes,
                          .differs_by_row = shapes->context.has_rows};
}

static bool has_own_result_per_lane(const struct shapes *shapes, LLVMValueRef inst) {
    if (LLVMIsALoadInst(inst)) {
        const struct local *local = local_at(shapes, operand(inst, 0));
        if (local && local->is_per_lane) return true;
        if (shapes->context.loads_in_turn && map_get(shapes->context.loads_in_turn, inst))
            return true;
    }
    if (shapes->context.traces_parameters) return false;
    enum builtin builtin = builtin_of(inst);
    if (builtin)
        return builtin == BUILTIN_SCAN || builtin == BUILTIN_SHUFFLE ||
               builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GLOBAL_ID;
    if (calls_intrinsic(inst, "llvm.stacksave")) return false;
    return (has_side_effects(inst) && acts_per_lane(shapes, inst)) ||
           observes_lanes(shapes->arena, inst);
}

struct shape transfer_shape(const struct shapes *shapes, LLVMValueRef inst) {
    bool has_rows = shapes->context.has_rows;
    if (LLVMIsAAllocaInst(inst))
        return local_shape(shapes, map_get(&shapes->local_of_pointer, inst));
    enum builtin builtin = shapes->context.traces_parameters ? BUILTIN_NONE : builtin_of(inst);
    if (builtin_traits[builtin].gives_uniform) return (struct shape){.kind = SHAPE_UNIFORM};
    if (builtin == BUILTIN_LANE)
        return (struct shape){SHAPE_LINEAR, has_rows, EXACT_SIGNED | EXACT_UNSIGNED, 1};
    if (has_own_result_per_lane(shapes, inst))
        return (struct shape){.kind = SHAPE_VARYING, .differs_by_row = has_rows};

    struct shape shape = {.kind = SHAPE_UNIFORM};
    bool by_row = false;
    for (unsigned i = 0; i < operand_count(inst); i++) {
        struct shape from = shape_of(shapes, operand(inst, i));
        if (from.kind == SHAPE_UNKNOWN) return from;
        if (from.kind != SHAPE_UNIFORM) shape = varying;
        by_row |= from.differs_by_row;
    }
    if (shape.kind == SHAPE_VARYING &&
        (kind_of(inst) == LLVMIntegerTypeKind || kind_of(inst) == LLVMPointerTypeKind))
        shape = linear_shape(shapes, inst);
    shape.differs_by_row = by_row;
    return shape;
}
