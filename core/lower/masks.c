/* Without mask registers, a comparison gives all-ones in each element, and that is what a blend
 * takes. LLVM instead packs a vector of truth values wherever it crosses a block or exceeds a
 * register, and unpacks it at each use. So each web of masks is rewritten as integers of the width
 * that most of its comparisons have. This runs last, since InstCombine would undo it. */
#include "lower/lower.h"
#include "support/edit.h"

enum { MOST_BITS_AT_ONCE = 32 };

struct web {
    struct unit *unit;
    LLVMValueRef function;
    value_list members;
    /* From a member to its integer form. */
    struct map wides;
    LLVMTypeRef element;
};

static bool is_mask(LLVMValueRef value) {
    return kind_of(value) == LLVMVectorTypeKind &&
           element_type(LLVMTypeOf(value)) ==
               LLVMInt1TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value))) &&
           lanes_of(value) > 1;
}

static bool is_logic(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    return is_mask(value) &&
           (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect ||
            opcode == LLVMPHI || opcode == LLVMFreeze || opcode == LLVMShuffleVector);
}

static void collect(struct web *web, struct map *seen, LLVMValueRef start) {
    push(web->wides.arena, web->members, start);
    for (unsigned next = 0; next < web->members.count; next++) {
        LLVMValueRef member = web->members.at[next];
        for (unsigned i = 0; is_logic(member) && i < operand_count(member); i++) {
            LLVMValueRef source = operand(member, i);
            if (is_mask(source) && !LLVMIsConstant(source) && map_add(seen, source))
                push(web->wides.arena, web->members, source);
        }
        for_each_user (user, member)
            if (is_logic(user) && map_add(seen, user)) push(web->wides.arena, web->members, user);
    }
}

/* Uses in a loop would count for more, but those are also where most comparisons are. */
static LLVMTypeRef choose_element(const struct web *web) {
    unsigned votes[9] = {0}, best = 4;
    for_each (member, web->members) {
        if (LLVMIsACmpInst(*member))
            votes[MIN(size_of(web->unit, element_type(LLVMTypeOf(operand(*member, 0)))), 8)] += 2;
        for_each_user (user, *member)
            if (LLVMIsASelectInst(user) && !is_mask(user))
                votes[MIN(size_of(web->unit, element_type(LLVMTypeOf(user))), 8)]++;
    }
    for (unsigned bytes = 1; bytes <= 8; bytes *= 2)
        if (votes[bytes] > votes[best]) best = bytes;
    return int_type(web->unit, 8 * best);
}

static LLVMValueRef wide_form(struct web *web, LLVMValueRef mask);

static LLVMValueRef widen_select(struct web *web, LLVMValueRef select) {
    struct unit *unit = web->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef condition = operand(select, 0), chosen = wide_form(web, operand(select, 1)),
                 other = wide_form(web, operand(select, 2));
    LLVMValueRef bits = is_mask(condition) ? wide_form(web, condition) : NULL;
    build_before(unit, select);
    if (!bits) return LLVMBuildSelect(builder, condition, chosen, other, "");
    /* The select hid any poison in the arm that it did not take. */
    chosen = LLVMBuildFreeze(builder, chosen, "");
    other = LLVMBuildFreeze(builder, other, "");
    if (LLVMIsNull(operand(select, 2))) return LLVMBuildAnd(builder, bits, chosen, "");
    if (operand(select, 1) == LLVMConstAllOnes(LLVMTypeOf(select)))
        return LLVMBuildOr(builder, bits, other, "");
    return LLVMBuildOr(builder, LLVMBuildAnd(builder, bits, chosen, ""),
                       LLVMBuildAnd(builder, LLVMBuildNot(builder, bits, ""), other, ""), "");
}

static LLVMValueRef widen_logic(struct web *web, LLVMValueRef inst) {
    struct unit *unit = web->unit;
    LLVMOpcode opcode = opcode_of(inst);
    if (opcode == LLVMSelect) return widen_select(web, inst);
    LLVMValueRef first = wide_form(web, operand(inst, 0)),
                 second = operand_count(inst) > 1 ? wide_form(web, operand(inst, 1)) : NULL;
    build_before(unit, inst);
    if (opcode == LLVMFreeze) return LLVMBuildFreeze(unit->builder, first, "");
    if (opcode != LLVMShuffleVector)
        return LLVMBuildBinOp(unit->builder, opcode, first, second, "");
    unsigned count = lanes_of(inst);
    int *indices = new_array(web->wides.arena, int, count);
    for (unsigned i = 0; i < count; i++) indices[i] = LLVMGetMaskValue(inst, i);
    return build_permute(unit, first, second, indices, count);
}

/* The back end would fold a long mask's logic back into truth values, and then take those apart
 * one by one. A fence hides where the integers come from. */
static LLVMValueRef widen_source(struct web *web, LLVMValueRef mask) {
    struct unit *unit = web->unit;
    LLVMTypeRef type = shaped_like(mask, web->element);
    LLVMValueRef wide = LLVMBuildSExt(unit->builder, mask, type, "");
    if (LLVMIsConstant(mask) || size_of(unit, type) <= unit->isa->register_bytes ||
        size_of(unit, web->element) < 4)
        return wide;
    map_add(&web->wides, wide);
    return build_fence(unit, wide);
}

/* Callers go in an order in which this recurses only a little. */
static LLVMValueRef wide_form(struct web *web, LLVMValueRef mask) {
    struct unit *unit = web->unit;
    LLVMValueRef wide = map_get(&web->wides, mask);
    if (wide) return wide;
    if (is_logic(mask)) {
        wide = widen_logic(web, mask);
    } else {
        /* Not every constant expression folds. */
        build_before(unit, LLVMIsAInstruction(mask) ? LLVMGetNextInstruction(mask)
                                                    : first_instruction(web->function));
        wide = widen_source(web, mask);
    }
    map_set(&web->wides, mask, wide);
    return wide;
}

static LLVMValueRef narrow_form(struct unit *unit, LLVMValueRef wide) {
    return LLVMBuildICmp(unit->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
}

/* "Any" and "all" need only one register's worth, after the others are folded into it. */
static bool rewrite_vote(struct unit *unit, LLVMValueRef bits, LLVMValueRef wide) {
    LLVMValueRef test = LLVMGetFirstUse(bits) && !LLVMGetNextUse(LLVMGetFirstUse(bits))
                            ? LLVMGetUser(LLVMGetFirstUse(bits))
                            : NULL;
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) > LLVMIntNE ||
        kind_of(bits) != LLVMIntegerTypeKind)
        return false;
    bool is_all = operand(test, 1) == LLVMConstAllOnes(LLVMTypeOf(bits));
    if (!is_all && !LLVMIsNull(operand(test, 1))) return false;
    build_before(unit, test);
    for (unsigned half; size_of(unit, LLVMTypeOf(wide)) > unit->isa->register_bytes &&
                        lanes_of(wide) % 2 == 0 && (half = lanes_of(wide) / 2);)
        wide = LLVMBuildBinOp(unit->builder, is_all ? LLVMAnd : LLVMOr,
                              build_slice(unit, wide, half, 0, 1),
                              build_slice(unit, wide, half, (int)half, 1), "");
    LLVMValueRef fewer = build_mask_bits(unit, narrow_form(unit, wide));
    LLVMSetOperand(test, 0, fewer);
    LLVMSetOperand(test, 1, const_int(LLVMTypeOf(fewer), -is_all));
    LLVMInstructionEraseFromParent(bits);
    return true;
}

/* The back end packs several registers of words into one, with slow permutes, before it collects
 * their bits. */
static unsigned bits_at_once(const struct unit *unit, LLVMValueRef wide) {
    return bits_of(wide) >= 32 && unit->isa->level == ISA_AVX2
               ? 8 * unit->isa->register_bytes / bits_of(wide)
               : MOST_BITS_AT_ONCE;
}

static void rewrite_bits(struct unit *unit, LLVMValueRef cast, LLVMValueRef wide) {
    LLVMTypeRef type = int_type(unit, lanes_of(wide));
    LLVMValueRef bits = LLVMConstNull(type);
    unsigned piece_lanes = bits_at_once(unit, wide);
    for (unsigned first = 0; first < lanes_of(wide); first += piece_lanes) {
        LLVMValueRef piece = build_mask_bits(
            unit,
            narrow_form(unit, build_slice(unit, wide, MIN(piece_lanes, lanes_of(wide) - first),
                                          (int)first, 1)));
        bits = LLVMBuildOr(unit->builder,
                           LLVMBuildShl(unit->builder,
                                        LLVMBuildZExtOrBitCast(unit->builder, piece, type, ""),
                                        const_int(type, first), ""),
                           bits, "");
    }
    replace_instruction(cast, LLVMBuildBitCast(unit->builder, bits, LLVMTypeOf(cast), ""));
}

static bool rewrite_conversion(struct unit *unit, LLVMValueRef user, LLVMValueRef wide) {
    if (LLVMIsABitCastInst(user) && lanes_of(wide) > bits_at_once(unit, wide)) {
        rewrite_bits(unit, user, wide);
        return true;
    }
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(user);
    bool is_clearing = LLVMIsASelectInst(user) && LLVMIsNull(operand(user, 2)) &&
                       element_type(type) != pointer_type(unit);
    if (!LLVMIsASExtInst(user) && !LLVMIsAZExtInst(user) && !is_clearing) return false;
    LLVMTypeRef integers =
        shaped_like(user, int_type(unit, LLVMSizeOfTypeInBits(unit->layout, element_type(type))));
    LLVMValueRef result = LLVMBuildIntCast2(builder, wide, integers, true, "");
    if (LLVMIsAZExtInst(user)) result = LLVMBuildNeg(builder, result, "");
    if (is_clearing)
        result = LLVMBuildAnd(
            builder, result,
            LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, operand(user, 1), ""), integers, ""),
            "");
    replace_instruction(user, LLVMBuildBitCast(builder, result, type, ""));
    return true;
}

static void rewrite_uses(struct web *web, LLVMValueRef member) {
    struct unit *unit = web->unit;
    LLVMValueRef wide = wide_form(web, member);
    value_list users = users_of(web->wides.arena, member);
    for_each (user, users) {
        if (*user == wide || map_get(&web->wides, *user) || is_logic(*user)) continue;
        if (LLVMIsABitCastInst(*user) && rewrite_vote(unit, *user, wide)) continue;
        build_before(unit, *user);
        if (rewrite_conversion(unit, *user, wide)) continue;
        if (is_logic(member) || LLVMIsAArgument(member) || block_of(member) != block_of(*user))
            replace_operand(*user, member, narrow_form(unit, wide));
    }
}

static void rewrite_web(struct web *web) {
    struct unit *unit = web->unit;
    web->element = choose_element(web);
    for_each (member, web->members)
        if (LLVMIsAPHINode(*member)) {
            build_before(unit, *member);
            map_set(&web->wides, *member,
                    LLVMBuildPhi(unit->builder, shaped_like(*member, web->element), ""));
        }
    for_each (member, web->members) wide_form(web, *member);
    for_each (member, web->members)
        for (unsigned i = 0; LLVMIsAPHINode(*member) && i < operand_count(*member); i++)
            add_incoming(map_get(&web->wides, *member), wide_form(web, operand(*member, i)),
                         LLVMGetIncomingBlock(*member, i));
    for_each (member, web->members) rewrite_uses(web, *member);
}

void widen_masks(struct unit *unit) {
    if (unit->isa->has_mask_registers) return;
    for_each_function (function, unit->module) {
        struct arena scratch = {0};
        struct map seen = {.arena = &scratch};
        ARRAY_OF(struct web) webs = {0};
        for_each_instruction (inst, function) {
            if (!is_mask(inst) || !map_add(&seen, inst)) continue;
            push(&scratch, webs, {unit, function, {0}, {.arena = &scratch}, NULL});
            collect(&webs.at[webs.count - 1], &seen, inst);
        }
        for_each (web, webs) rewrite_web(web);
        if (webs.count) run_function_passes(unit, function, "adce");
        arena_free(&scratch);
    }
}
