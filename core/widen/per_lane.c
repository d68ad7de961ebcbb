/* Run one instruction for each active lane, in lane order. */
#include "support/edit.h"
#include "widen/widen.h"

enum { MOST_UNROLLED_LANES = 16 };

enum { LANES_IN_TURN = 8, SHORT_SECTION = 12 };

struct lane_loop begin_lanes(struct unit *unit, LLVMValueRef mask, unsigned lanes) {
    LLVMBuilderRef builder = unit->builder;
    if (!mask) {
        struct counted_loop all = begin_count(unit, const_i64(unit, 0), const_i64(unit, lanes));
        return (struct lane_loop){.lane = all.index, .all = all};
    }
    LLVMTypeRef type = int_type(unit, MAX(lanes, 32));
    LLVMValueRef all = LLVMBuildZExtOrBitCast(builder, build_mask_bits(unit, mask), type, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    struct lane_loop loop = {.some = begin_loop(unit)};
    /* A variable would cost LLVM a walk of the whole function, and there may be thousands. */
    LLVMValueRef bits = loop.left = LLVMBuildPhi(builder, type, "");
    add_incoming(bits, all, before);
    leave_unless(unit, loop.some, LLVMBuildIsNotNull(builder, bits, ""));
    loop.lane = LLVMBuildIntCast2(
        builder, build_simple_intrinsic(unit, "llvm.cttz", VALUES(bits, const_bool(unit, true))),
        int_type(unit, 64), false, "");
    return loop;
}

void end_lanes(struct unit *unit, struct lane_loop loop) {
    if (loop.all.index) {
        end_count(unit, loop.all, 1);
        return;
    }
    LLVMValueRef lower =
        LLVMBuildSub(unit->builder, loop.left, const_int(LLVMTypeOf(loop.left), 1), "");
    add_incoming(loop.left, LLVMBuildAnd(unit->builder, loop.left, lower, ""),
                 LLVMGetInsertBlock(unit->builder));
    end_rolled_loop(unit, loop.some);
}

/* An integer of odd width takes the size that it has in memory. */
static LLVMTypeRef spilled_type(struct unit *unit, LLVMTypeRef type) {
    return has_vector_form(type) && !is_packable(unit, type)
               ? int_type(unit, 8 * LLVMABISizeOfType(unit->layout, type))
               : type;
}

struct spill new_spill(struct unit *unit, LLVMTypeRef type, unsigned lanes) {
    struct spill spill = {.type = type, .lanes = lanes};
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
        spill.memory = build_local(unit, wide_type(unit, spilled_type(unit, type), lanes), "lanes");
        return spill;
    }
    spill.field_count = LLVMCountStructElementTypes(type);
    spill.fields = new_array(unit->arena, struct spill, spill.field_count);
    for (unsigned i = 0; i < spill.field_count; i++)
        spill.fields[i] = new_spill(unit, LLVMStructGetTypeAtIndex(type, i), lanes);
    return spill;
}

static LLVMValueRef convert(struct unit *unit, LLVMValueRef value, LLVMTypeRef type) {
    return LLVMTypeOf(value) == type ? value
                                     : LLVMBuildIntCast2(unit->builder, value, type, false, "");
}

void write_spill(struct unit *unit, const struct spill *spill, LLVMValueRef lane,
                 LLVMValueRef value) {
    for (unsigned i = 0; i < spill->field_count; i++)
        write_spill(unit, &spill->fields[i], lane,
                    LLVMBuildExtractValue(unit->builder, value, i, ""));
    if (!spill->memory) return;
    LLVMTypeRef type = lane ? spilled_type(unit, spill->type) : LLVMGetAllocatedType(spill->memory);
    LLVMBuildStore(unit->builder, convert(unit, value, type),
                   lane ? LLVMBuildGEP2(unit->builder, type, spill->memory, &lane, 1, "")
                        : spill->memory);
}

LLVMValueRef read_spill(struct unit *unit, const struct spill *spill, LLVMValueRef lane) {
    LLVMTypeRef result = lane ? spill->type : wide_type(unit, spill->type, spill->lanes);
    if (spill->memory) {
        LLVMTypeRef type =
            lane ? spilled_type(unit, spill->type) : LLVMGetAllocatedType(spill->memory);
        LLVMValueRef address =
            lane ? LLVMBuildGEP2(unit->builder, type, spill->memory, &lane, 1, "") : spill->memory;
        return convert(unit, LLVMBuildLoad2(unit->builder, type, address, ""), result);
    }
    LLVMValueRef value = LLVMGetPoison(result);
    for (unsigned i = 0; i < spill->field_count; i++)
        value = LLVMBuildInsertValue(unit->builder, value,
                                     read_spill(unit, &spill->fields[i], lane), i, "");
    return value;
}

struct spill build_spill(struct unit *unit, LLVMValueRef wide, LLVMTypeRef type, unsigned lanes) {
    struct spill spill = new_spill(unit, type, lanes);
    write_spill(unit, &spill, NULL, wide);
    return spill;
}

static LLVMValueRef scalar_in_lane(struct widener *w, LLVMValueRef value, unsigned row,
                                   LLVMValueRef lane) {
    struct unit *unit = w->unit;
    struct shape shape = shape_of(w->shapes, value);
    if (shape.kind != SHAPE_LINEAR) return scalar_of(w, value, row);
    LLVMValueRef base = row_of(w, value, row).scalar,
                 distance = LLVMBuildMul(unit->builder, lane, const_i64(unit, shape.stride), "");
    if (kind_of(value) == LLVMPointerTypeKind) return build_offset(unit, base, distance);
    return convert(unit, LLVMBuildAdd(unit->builder, base, distance, ""), LLVMTypeOf(value));
}

static LLVMValueRef insert_copy(struct widener *w, LLVMValueRef copy) {
    if (LLVMIsACallInst(copy)) {
        LLVMSetTailCall(copy, false);
        if (is_section_call(copy)) mark_for_inlining(w->unit, copy);
    }
    LLVMInsertIntoBuilder(w->unit->builder, copy);
    return copy;
}

/* An instruction's operands and result, in memory. */
struct lane_work {
    struct widener *w;
    LLVMValueRef inst;
    unsigned row;
    struct spill *operands, result;
};

static void run_lane(const struct lane_work *work, LLVMValueRef lane) {
    struct unit *unit = work->w->unit;
    LLVMValueRef copy = copy_instruction(unit, work->inst);
    for (unsigned i = 0; i < operand_count(copy); i++)
        LLVMSetOperand(copy, i,
                       work->operands[i].type
                           ? read_spill(unit, &work->operands[i], lane)
                           : scalar_in_lane(work->w, operand(work->inst, i), work->row, lane));
    insert_copy(work->w, copy);
    if (work->result.type) write_spill(unit, &work->result, lane, copy);
}

static void run_active_lanes(const struct lane_work *work, LLVMValueRef mask) {
    struct lane_loop loop = begin_lanes(work->w->unit, mask, work->w->gang.lanes);
    run_lane(work, loop.lane);
    end_lanes(work->w->unit, loop);
}

/* A loop round an update such as "bins[k]++" would cost as much as the update. */
static void run_short_section(const struct lane_work *work, LLVMValueRef mask) {
    struct unit *unit = work->w->unit;
    struct conditional all_on =
        begin_if(unit, mask ? build_all(unit, mask) : const_bool(unit, true), EITHER_WAY);
    struct counted_loop turns =
        begin_count(unit, const_i64(unit, 0), const_i64(unit, work->w->gang.lanes));
    for (int64_t lane = 0; lane < LANES_IN_TURN; lane++)
        run_lane(work, LLVMBuildAdd(unit->builder, turns.index, const_i64(unit, lane), ""));
    end_count(unit, turns, LANES_IN_TURN);
    begin_else(unit, &all_on);
    if (mask) run_active_lanes(work, mask);
    end_if(unit, all_on);
}

static LLVMValueRef run_in_loop(struct widener *w, LLVMValueRef inst, unsigned row) {
    struct unit *unit = w->unit;
    unsigned lanes = w->gang.lanes;
    struct lane_work work = {w, inst, row,
                             .operands = new_array(w->arena, struct spill, operand_count(inst))};
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (!is_scalar_shape(shape_of(w->shapes, operand(inst, i))))
            work.operands[i] = build_spill(unit, vector_of(w, operand(inst, i), row),
                                           LLVMTypeOf(operand(inst, i)), lanes);
    if (!is_unused(inst)) work.result = new_spill(unit, LLVMTypeOf(inst), lanes);
    bool is_short = lanes > LANES_IN_TURN && is_section_call(inst) &&
                    count_instructions(callee_of(inst)) <= SHORT_SECTION;
    (is_short ? run_short_section : run_active_lanes)(&work, w->mask.rows[row]);
    return work.result.type ? read_spill(unit, &work.result, NULL) : NULL;
}

/* For harmless operations, whose scalars then stay in registers from one to the next. */
static LLVMValueRef run_unrolled(struct widener *w, LLVMValueRef inst, unsigned row) {
    struct unit *unit = w->unit;
    LLVMValueRef result = LLVMGetPoison(wide_type(unit, LLVMTypeOf(inst), w->gang.lanes));
    for (unsigned lane = 0; lane < w->gang.lanes; lane++) {
        LLVMValueRef copy = copy_instruction(unit, inst);
        for (unsigned i = 0; i < operand_count(inst); i++) {
            LLVMValueRef value = operand(inst, i), vector = row_of(w, value, row).vector;
            LLVMSetOperand(copy, i,
                           vector ? build_get_lane(unit, vector, lane)
                                  : scalar_in_lane(w, value, row, const_i64(unit, lane)));
        }
        result = build_set_lane(unit, result, insert_copy(w, copy), lane);
    }
    return result;
}

static bool can_unroll(const struct widener *w, LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (kind_of(operand(inst, i)) == LLVMStructTypeKind) return false;
    return can_speculate(inst) && !LLVMIsACallInst(inst) && kind_of(inst) != LLVMStructTypeKind &&
           w->gang.lanes <= MOST_UNROLLED_LANES;
}

void widen_per_lane(struct widener *w, LLVMValueRef inst) {
    struct wide wide = define(w, inst);
    bool is_shared = !wide.shape.differs_by_row && w->gang.rows > 1 && !has_side_effects(inst);
    struct mask outer = w->mask;
    if (is_shared) w->mask.rows[0] = mask_for(w, wide.shape, 0);
    for (unsigned row = 0; row < (is_shared ? 1 : w->gang.rows); row++) {
        LLVMValueRef result =
            can_unroll(w, inst) ? run_unrolled(w, inst, row) : run_in_loop(w, inst, row);
        if (result) wide.rows[row].vector = result;
    }
    w->mask = outer;
}
