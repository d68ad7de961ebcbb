/* Replace memcpy, memmove and memset of a known size with loads and stores, which have vector
 * forms: short ones anywhere, and long ones on locals, so that those can be laid out by lane. A
 * short memcmp for equality becomes loads too. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "normalise/normalise.h"
#include "support/edit.h"

#include <string.h>

enum { LARGEST_PIECE = 8, MOST_UNROLLED_PIECES = 32, MOST_COMPARED_BYTES = 16 };

struct copy {
    LLVMValueRef call, target, source;
    bool is_fill;
    uint64_t bytes, piece, alignment;
};

static uint64_t argument_alignment(LLVMValueRef call, unsigned position) {
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, position + 1, attribute_kind("align"));
    return align ? LLVMGetEnumAttributeValue(align) : 1;
}

/* The sizes of the stores through a pointer, and perhaps of the loads, or-ed together. */
static uint64_t sizes_accessed(const struct unit *unit, LLVMValueRef pointer, bool with_loads) {
    uint64_t sizes = 0;
    for_each_user (user, pointer) {
        if (LLVMIsAGetElementPtrInst(user))
            sizes |= sizes_accessed(unit, user, with_loads);
        else if (is_plain_access(user) && address_of(user) == pointer &&
                 (with_loads || LLVMIsAStoreInst(user)))
            sizes |= accessed_bytes(unit, user);
    }
    return sizes;
}

static LLVMValueRef local_behind(LLVMValueRef pointer) {
    return LLVMIsAAllocaInst(underlying_pointer(pointer));
}

static uint64_t lowest_bit(uint64_t bits) { return bits & -bits; }

/* Pieces match what else touches a local, and are otherwise as large as possible. */
static void choose_pieces(const struct unit *unit, struct copy *copy) {
    uint64_t sizes = 0, alignments = LARGEST_PIECE;
    for (unsigned i = 0; i < (copy->is_fill ? 1u : 2u); i++) {
        LLVMValueRef pointer = operand(copy->call, i), local = local_behind(pointer);
        if (local) sizes |= sizes_accessed(unit, local, true);
        alignments |=
            pointer == local ? LLVMGetAlignment(local) : argument_alignment(copy->call, i);
    }
    /* A pixel that is copied in one arm of a branch may be set field by field in another. */
    LLVMValueRef array = LLVMIsAArgument(underlying_pointer(copy->target));
    if (!sizes && array && copy->bytes <= LARGEST_PIECE) sizes = sizes_accessed(unit, array, false);
    if (!sizes) sizes = lowest_bit(alignments) < 4 ? 4 : alignments;
    copy->piece = lowest_bit(sizes | copy->bytes | LARGEST_PIECE);
    copy->alignment = lowest_bit(alignments | copy->piece);
}

static LLVMValueRef read_piece(struct unit *unit, const struct copy *copy, LLVMValueRef offset) {
    LLVMTypeRef type = int_type(unit, 8 * copy->piece);
    if (copy->is_fill)
        return LLVMBuildMul(unit->builder,
                            LLVMBuildZExtOrBitCast(unit->builder, copy->source, type, ""),
                            const_int(type, 0x0101010101010101), "");
    LLVMValueRef load =
        LLVMBuildLoad2(unit->builder, type, build_offset(unit, copy->source, offset), "");
    LLVMSetAlignment(load, copy->alignment);
    return load;
}

static void write_piece(struct unit *unit, const struct copy *copy, LLVMValueRef offset,
                        LLVMValueRef value) {
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, build_offset(unit, copy->target, offset)),
                     copy->alignment);
}

static void expand_unrolled(struct unit *unit, const struct copy *copy) {
    LLVMValueRef pieces[MOST_UNROLLED_PIECES];
    uint64_t count = copy->bytes / copy->piece;
    build_before(unit, copy->call);
    for (uint64_t i = 0; i < count; i++)
        pieces[i] = read_piece(unit, copy, const_i64(unit, (int64_t)(i * copy->piece)));
    for (uint64_t i = 0; i < count; i++)
        write_piece(unit, copy, const_i64(unit, (int64_t)(i * copy->piece)), pieces[i]);
}

static void expand_as_loop(struct unit *unit, const struct copy *copy) {
    LLVMBasicBlockRef before = block_of(copy->call), after = split_before(unit, copy->call);
    LLVMBasicBlockRef header = LLVMInsertBasicBlockInContext(unit->context, after, "copy"),
                      body = LLVMInsertBasicBlockInContext(unit->context, after, "piece");
    retarget(before, after, header);
    build_at_end(unit, header);
    LLVMValueRef number = LLVMBuildPhi(unit->builder, int_type(unit, 64), "");
    LLVMBuildCondBr(unit->builder,
                    LLVMBuildICmp(unit->builder, LLVMIntSLT, number,
                                  const_i64(unit, (int64_t)(copy->bytes / copy->piece)), ""),
                    body, after);
    build_at_end(unit, body);
    LLVMValueRef offset =
        LLVMBuildNSWMul(unit->builder, number, const_i64(unit, (int64_t)copy->piece), "");
    write_piece(unit, copy, offset, read_piece(unit, copy, offset));
    add_incoming(number, const_i64(unit, 0), before);
    add_incoming(number, LLVMBuildNSWAdd(unit->builder, number, const_i64(unit, 1), ""), body);
    LLVMBuildBr(unit->builder, header);
}

static bool expand_copy(struct unit *unit, LLVMValueRef call) {
    struct copy copy = {
        call, operand(call, 0), operand(call, 1), calls_intrinsic(call, "llvm.memset"), 0, 0, 0};
    int64_t bytes;
    if (!is_const_int(operand(call, 2), &bytes) || !LLVMIsNull(operand(call, 3))) return false;
    copy.bytes = (uint64_t)bytes;
    if (copy.is_fill && LLVMIsUndef(copy.source)) return true;
    choose_pieces(unit, &copy);
    bool touches_local = local_behind(copy.target) || (!copy.is_fill && local_behind(copy.source));
    if (copy.bytes / copy.piece <= MOST_UNROLLED_PIECES)
        expand_unrolled(unit, &copy);
    else if (touches_local && !calls_intrinsic(call, "llvm.memmove"))
        expand_as_loop(unit, &copy);
    else
        return false;
    return true;
}

static bool is_only_tested_for_zero(LLVMValueRef value) {
    for_each_user (user, value)
        if (!LLVMIsAICmpInst(user) || LLVMGetICmpPredicate(user) >= LLVMIntUGT ||
            !LLVMIsNull(operand(user, operand(user, 0) == value)))
            return false;
    return true;
}

static bool is_short_comparison(LLVMValueRef inst) {
    int64_t bytes;
    LLVMValueRef callee = callee_of(inst);
    return callee && LLVMIsDeclaration(callee) && strcmp(name_of(callee), "memcmp") == 0 &&
           LLVMGetNumArgOperands(inst) == 3 && kind_of(inst) == LLVMIntegerTypeKind &&
           kind_of(operand(inst, 0)) == LLVMPointerTypeKind &&
           kind_of(operand(inst, 1)) == LLVMPointerTypeKind &&
           is_const_int(operand(inst, 2), &bytes) && bytes >= 0 && bytes <= MOST_COMPARED_BYTES &&
           is_only_tested_for_zero(inst);
}

static void expand_comparison(struct unit *unit, LLVMValueRef call) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef byte = int_type(unit, 8);
    LLVMValueRef differences = LLVMConstNull(byte), sides[2];
    build_before(unit, call);
    for (int64_t i = 0; i < LLVMConstIntGetSExtValue(operand(call, 2)); i++) {
        for (unsigned side = 0; side < 2; side++)
            sides[side] = LLVMBuildLoad2(
                builder, byte, build_offset(unit, operand(call, side), const_i64(unit, i)), "");
        differences =
            LLVMBuildOr(builder, differences, LLVMBuildXor(builder, sides[0], sides[1], ""), "");
    }
    replace_instruction(call, LLVMBuildZExt(builder, differences, LLVMTypeOf(call), ""));
}

bool expand_copies(struct unit *unit, LLVMValueRef function) {
    value_list calls = {0};
    bool changed = false;
    for_each_instruction (inst, function) {
        if (LLVMIsAMemIntrinsic(inst)) push(unit->arena, calls, inst);
        if (!is_short_comparison(inst)) continue;
        expand_comparison(unit, inst);
        changed = true;
    }
    for_each (call, calls) {
        if (!expand_copy(unit, *call)) continue;
        LLVMInstructionEraseFromParent(*call);
        changed = true;
    }
    return changed;
}
