/* Builds the pieces. The body first becomes a *whole*: a function with a piece's parameters, in
 * which each value that crosses a barrier passes through a local, its *cell*. A piece is a copy of
 * the whole that fills the cells and jumps to its barrier, and that saves them and returns at the
 * next. SROA then restores SSA form. */
#include "kernel/pieces.h"
#include "analysis/effects.h"
#include "normalise/normalise.h"
#include "support/edit.h"

struct cutter {
    struct unit *unit;
    struct cut *cut;
    LLVMValueRef whole;
    /* From a crossing value to its cell, and from a slot to its address and to its parameter. */
    struct map cell_of, address_of, parameter_of;
};

static LLVMValueRef parameter(const struct cutter *cutter, unsigned position) {
    return LLVMGetParam(cutter->whole, position);
}

static void move_into_whole(struct cutter *cutter, LLVMValueRef body) {
    struct unit *unit = cutter->unit;
    ARRAY_OF(LLVMTypeRef) types = {0};
    while (types.count < PIECE_KERNEL_PARAMETERS)
        push(unit->arena, types,
             types.count < PIECE_SHARED ? int_type(unit, 32) : pointer_type(unit));
    for (unsigned i = 0; i < LLVMCountParams(body); i++)
        push(unit->arena, types, LLVMTypeOf(LLVMGetParam(body, i)));
    unsigned position = types.count;
    for_each (slot, cutter->cut->group_slots) push(unit->arena, types, (*slot)->type);
    cutter->whole = add_function_like(
        unit, body, "piece", LLVMFunctionType(void_type(unit), types.at, types.count, false));
    for_each (slot, cutter->cut->group_slots)
        map_set(&cutter->parameter_of, *slot, parameter(cutter, position++));
    for (unsigned i = 0; i < LLVMCountParams(body); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(body, i),
                               parameter(cutter, PIECE_KERNEL_PARAMETERS + i));

    /* Every piece runs this block first. */
    LLVMBasicBlockRef old_entry = LLVMGetEntryBasicBlock(body);
    build_at_end(unit, append_block(unit, cutter->whole, "start"));
    LLVMValueRef jump = LLVMBuildBr(unit->builder, old_entry);
    for_each_in_block (inst, old_entry)
        if (is_fixed_alloca(inst)) move_before(unit, inst, jump);
    for_each_block (block, body) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(cutter->whole, block);
    }
}

static void build_at_start(struct unit *unit, LLVMValueRef function) {
    build_before(unit, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
}

static LLVMValueRef build_place(const struct cutter *cutter, enum piece_parameter base,
                                uint64_t offset) {
    struct unit *unit = cutter->unit;
    return LLVMBuildInBoundsGEP2(unit->builder, int_type(unit, 8), parameter(cutter, base),
                                 VALUES(const_i64(unit, (int64_t)offset)), "");
}

static LLVMValueRef build_item_place(const struct cutter *cutter, uint64_t offset,
                                     LLVMTypeRef element) {
    struct unit *unit = cutter->unit;
    LLVMValueRef item =
        LLVMBuildSExt(unit->builder, parameter(cutter, PIECE_ITEM), int_type(unit, 64), "");
    return LLVMBuildInBoundsGEP2(unit->builder, element,
                                 build_place(cutter, PIECE_ITEM_SLOTS, offset), &item, 1, "");
}

static LLVMValueRef load_cell(const void *context, LLVMValueRef value) {
    const struct cutter *cutter = context;
    LLVMValueRef cell = map_get(&cutter->cell_of, value);
    LLVMValueRef loaded =
        LLVMBuildLoad2(cutter->unit->builder, LLVMGetAllocatedType(cell), cell, "");
    return LLVMTypeOf(loaded) == LLVMTypeOf(value)
               ? loaded
               : LLVMBuildTrunc(cutter->unit->builder, loaded, LLVMTypeOf(value), "");
}

static void pass_through_cell(struct cutter *cutter, const struct crossing *crossing) {
    struct unit *unit = cutter->unit;
    LLVMValueRef value = crossing->value;
    LLVMTypeRef type = crossing->slot->type;
    build_at_start(unit, cutter->whole);
    LLVMValueRef cell = build_local(unit, type, name_of(value));
    map_set(&cutter->cell_of, value, cell);
    replace_distant_uses(unit, value, load_cell, cutter);
    build_before(unit, LLVMGetBasicBlockTerminator(block_of(value)));
    LLVMBuildStore(
        unit->builder,
        type == LLVMTypeOf(value) ? value : LLVMBuildZExt(unit->builder, value, type, ""), cell);
}

static void place_memory(struct cutter *cutter, struct kernel *kernel) {
    struct unit *unit = cutter->unit;
    const struct cut *cut = cutter->cut;
    build_at_start(unit, cutter->whole);
    for_each (slot, cut->group_slots)
        map_set(&cutter->address_of, *slot,
                build_place(cutter, PIECE_GROUP_SLOTS, (*slot)->offset));
    for_each (slot, cut->item_slots)
        map_set(&cutter->address_of, *slot,
                build_item_place(cutter, (*slot)->offset, (*slot)->type));
    for (unsigned i = 0; i < kernel->shared.count; i++)
        replace_instruction(kernel->shared.at[i],
                            build_place(cutter, PIECE_SHARED, kernel->shared_offsets[i]));

    uint64_t *offsets = new_array(unit->arena, uint64_t, cut->kept_locals.count), end = 0,
             alignment = 1;
    for (unsigned i = 0; i < cut->kept_locals.count; i++) {
        LLVMValueRef local = cut->kept_locals.at[i];
        offsets[i] = round_up(end, LLVMGetAlignment(local));
        end = offsets[i] + fixed_alloca_bytes(unit, local);
        alignment = MAX(alignment, LLVMGetAlignment(local));
    }
    kernel->saved_bytes = cut->saved_bytes;
    kernel->saved_item_bytes = round_up(end, alignment);
    LLVMTypeRef all_locals = LLVMArrayType2(int_type(unit, 8), kernel->saved_item_bytes);
    for (unsigned i = 0; i < cut->kept_locals.count; i++)
        replace_instruction(cut->kept_locals.at[i],
                            build_item_place(cutter, cut->saved_bytes + offsets[i], all_locals));
}

static LLVMValueRef value_of_builtin(const struct cutter *cutter, LLVMValueRef call) {
    enum builtin builtin = builtin_of(call);
    if (builtin == BUILTIN_DYNAMIC_SHARED) return parameter(cutter, PIECE_DYNAMIC_SHARED);
    unsigned d = LLVMConstIntGetZExtValue(operand(call, 0));
    switch (builtin) {
    case BUILTIN_LOCAL_ID: return parameter(cutter, PIECE_INDEX + d);
    case BUILTIN_GROUP_ID: return parameter(cutter, PIECE_GROUP + d);
    case BUILTIN_LOCAL_SIZE: return parameter(cutter, PIECE_SIZE + d);
    case BUILTIN_GROUP_COUNT: return parameter(cutter, PIECE_COUNT + d);
    default:
        build_before(cutter->unit, call);
        LLVMValueRef id =
            LLVMBuildNSWAdd(cutter->unit->builder, parameter(cutter, PIECE_ORIGIN + d),
                            parameter(cutter, PIECE_INDEX + d), "id");
        LLVMSetNUW(id, true);
        return id;
    }
}

static void mark_group_atomics(LLVMValueRef piece) {
    for_each_instruction (inst, piece) {
        LLVMValueRef object = updated_object(inst);
        if (object == LLVMGetParam(piece, PIECE_SHARED) ||
            object == LLVMGetParam(piece, PIECE_DYNAMIC_SHARED))
            LLVMSetAtomicSingleThread(inst, true);
    }
}

uint64_t group_store_offset(LLVMValueRef inst) {
    LLVMValueRef place = LLVMIsAStoreInst(inst) ? operand(inst, 1) : NULL;
    if (!LLVMIsAGetElementPtrInst(place) ||
        operand(place, 0) != LLVMGetParam(function_of(inst), PIECE_GROUP_SLOTS))
        return 0;
    return LLVMConstIntGetZExtValue(operand(place, 1));
}

/* One piece on its way. `copies` leads from the whole to it. */
struct draft {
    const struct cutter *cutter;
    LLVMValueRef piece;
    struct map copies;
};

static LLVMValueRef copy_of(const struct draft *draft, const struct map *table, const void *key) {
    return map_get(&draft->copies, map_get(table, key));
}

static void store_number(const struct draft *draft, const struct slot *slot, int number) {
    struct unit *unit = draft->cutter->unit;
    LLVMBuildStore(unit->builder, const_i32(unit, number),
                   copy_of(draft, &draft->cutter->address_of, slot));
}

static LLVMValueRef restore(const struct draft *draft, const struct slot *slot) {
    const struct cutter *cutter = draft->cutter;
    if (slot->is_for_group) return copy_of(draft, &cutter->parameter_of, slot);
    return LLVMBuildLoad2(cutter->unit->builder, slot->type,
                          copy_of(draft, &cutter->address_of, slot), "restored");
}

static void end_at_barrier(const struct draft *draft, unsigned number, bool is_first_piece) {
    const struct cutter *cutter = draft->cutter;
    struct unit *unit = cutter->unit;
    LLVMBasicBlockRef block = map_get(&draft->copies, cutter->cut->barriers.at[number]->block);
    build_before(unit, LLVMGetFirstInstruction(block));
    for_each_in_block (inst, block) LLVMInstructionEraseFromParent(inst);
    build_at_end(unit, block);
    for_each (each, cutter->cut->crossings) {
        const struct crossing *crossing = *each;
        if (!crossing->is_live[number]) continue;
        LLVMValueRef value = LLVMBuildLoad2(unit->builder, crossing->slot->type,
                                            copy_of(draft, &cutter->cell_of, crossing->value), "");
        LLVMBuildStore(unit->builder, value, copy_of(draft, &cutter->address_of, crossing->slot));
    }
    if (is_first_piece && cutter->cut->is_running) store_number(draft, cutter->cut->is_running, 1);
    LLVMValueRef flag = build_offset(unit, LLVMGetParam(draft->piece, PIECE_GROUP_SLOTS),
                                     const_i64(unit, (int64_t)flag_offset(number)));
    LLVMBuildStore(unit->builder, const_i32(unit, 1), flag);
    LLVMBuildRetVoid(unit->builder);
}

/* Lets work-items that have returned sit the piece out. The runner splits on the first test. */
static void skip_returned(const struct draft *draft, LLVMBasicBlockRef resume) {
    struct unit *unit = draft->cutter->unit;
    const struct cut *cut = draft->cutter->cut;
    LLVMBasicBlockRef ask = append_block(unit, draft->piece, "ask"),
                      gone = append_block(unit, draft->piece, "gone");
    LLVMBuildCondBr(unit->builder,
                    LLVMBuildIsNotNull(unit->builder, restore(draft, cut->some_returned), ""), ask,
                    resume);
    build_at_end(unit, ask);
    LLVMBuildCondBr(unit->builder,
                    LLVMBuildIsNotNull(unit->builder, restore(draft, cut->is_running), ""), resume,
                    gone);
    build_at_end(unit, gone);
    LLVMBuildRetVoid(unit->builder);
}

static void start_at_barrier(const struct draft *draft, unsigned number) {
    const struct cutter *cutter = draft->cutter;
    struct unit *unit = cutter->unit;
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(draft->piece),
                      resume = append_block(unit, draft->piece, "resume");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(start));
    build_at_end(unit, start);
    if (cutter->cut->is_running)
        skip_returned(draft, resume);
    else
        LLVMBuildBr(unit->builder, resume);
    build_at_end(unit, resume);
    for_each (each, cutter->cut->crossings)
        if ((*each)->is_live[number])
            LLVMBuildStore(unit->builder, restore(draft, (*each)->slot),
                           copy_of(draft, &cutter->cell_of, (*each)->value));
    LLVMBuildBr(unit->builder,
                map_get(&draft->copies, cutter->cut->barriers.at[number]->successors.at[0]->block));
}

/* A piece from which no barrier can be reached is the last, so its returns need no note. */
static void note_returns(const struct draft *draft, const struct node *start) {
    const struct cut *cut = draft->cutter->cut;
    const bool *leads_to_barrier = cut->variation->leads_to_barrier;
    struct unit *unit = draft->cutter->unit;
    if (!cut->is_running || !leads_to_barrier[start->order]) return;
    for_each (node, cut->variation->cfg->nodes) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(map_get(&draft->copies, (*node)->block));
        if (opcode_of(end) != LLVMRet) continue;
        build_before(unit, end);
        store_number(draft, cut->is_running, 0);
        store_number(draft, cut->some_returned, 1);
    }
}

/* A value that the piece only carries along stays where it is. */
static void drop_idle_saves(const struct cutter *cutter, LLVMValueRef piece) {
    unsigned first_slot = LLVMCountParams(piece) - cutter->cut->group_slots.count;
    struct map offset_of = {.arena = cutter->unit->arena};
    for (unsigned i = 0; i < cutter->cut->group_slots.count; i++)
        map_set(&offset_of, LLVMGetParam(piece, first_slot + i),
                (void *)(size_t)cutter->cut->group_slots.at[i]->offset);
    for_each_instruction (inst, piece) {
        if (!LLVMIsAStoreInst(inst)) continue;
        LLVMValueRef value = operand(inst, 0);
        uint64_t offset = group_store_offset(inst);
        bool is_restored = LLVMIsALoadInst(value) && starts_with(name_of(value), "restored") &&
                           operand(value, 0) == operand(inst, 1);
        if (is_restored || (offset && (size_t)map_get(&offset_of, value) == offset))
            LLVMInstructionEraseFromParent(inst);
    }
}

/* The unit's own builder may be at work in the runner. */
static struct unit with_own_builder(const struct unit *unit) {
    struct unit aside = *unit;
    aside.builder = LLVMCreateBuilderInContext(unit->context);
    return aside;
}

void simplify_piece(struct unit *unit, LLVMValueRef piece) {
    struct unit aside = with_own_builder(unit);
    run_function_passes(&aside, piece, "instsimplify");
    tidy_function(&aside, piece);
    LLVMDisposeBuilder(aside.builder);
}

LLVMValueRef specialise_piece(struct unit *unit, LLVMValueRef piece, LLVMValueRef condition,
                              bool truth) {
    struct unit aside = with_own_builder(unit);
    struct map copies = {.arena = unit->arena};
    LLVMValueRef copy = clone_function(&aside, piece, &copies);
    LLVMDisposeBuilder(aside.builder);
    LLVMReplaceAllUsesWith(map_get(&copies, condition), const_bool(unit, truth));
    simplify_piece(unit, copy);
    return copy;
}

static LLVMValueRef build_piece(const struct cutter *cutter, unsigned number) {
    struct unit *unit = cutter->unit;
    const struct cut *cut = cutter->cut;
    struct arena scratch = {0};
    struct draft draft = {cutter, .copies = {.arena = &scratch}};
    draft.piece = clone_function(unit, cutter->whole, &draft.copies);
    note_returns(&draft, number ? cut->barriers.at[number - 1]->successors.at[0]
                                : cut->variation->cfg->nodes.at[0]);
    for (unsigned i = 0; i < cut->barriers.count; i++) end_at_barrier(&draft, i, number == 0);
    if (number) start_at_barrier(&draft, number - 1);
    arena_free(&scratch);
    run_function_passes(unit, draft.piece, "unreachableblockelim,sroa,instsimplify");
    drop_idle_saves(cutter, draft.piece);
    simplify_piece(unit, draft.piece);
    mark_group_atomics(draft.piece);
    return draft.piece;
}

void build_pieces(struct unit *unit, struct cut *cut, struct kernel *kernel) {
    struct map empty = {.arena = unit->arena};
    struct cutter cutter = {unit, cut, NULL, empty, empty, empty};
    move_into_whole(&cutter, kernel->body);
    for_each (crossing, cut->crossings) pass_through_cell(&cutter, *crossing);
    place_memory(&cutter, kernel);
    for_each_instruction (inst, cutter.whole)
        if (builtin_traits[builtin_of(inst)].needs_kernel && builtin_of(inst) != BUILTIN_BARRIER)
            replace_instruction(inst, value_of_builtin(&cutter, inst));
    for (unsigned i = 0; i <= cut->barriers.count; i++)
        push(unit->arena, cut->pieces, build_piece(&cutter, i));
    LLVMDeleteFunction(cutter.whole);
}
