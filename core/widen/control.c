/* Control flow. Blocks are written in the order of the nesting tree. One that all its parent's
 * lanes reach needs nothing; one that they reach all together or not at all is jumped over on a
 * flag; any other has a mask. Masks, flags and phis are variables that the edges assign. Dominance
 * is kept, so no value needs mending, and LLVM's jump threading turns the flags back into the
 * uniform branches that they came from. */
#include "support/edit.h"
#include "widen/widen.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_UNMASKED_WAYS = 8 };

/* The lanes on their way to a block, or back to a loop's header. */
struct arrival {
    LLVMValueRef masks[MAX_ROWS], flag;
    bool has_edge;
};

struct block_state {
    struct arrival forward, back;
    struct mask mask, mask_on_entry;
    /* For a header: see usual_exit. Its arrival collects the lanes that leave by other ways. */
    const struct node *usual_exit;
};

/* A guard or a loop that is still open. */
struct scope {
    unsigned end;
    const struct node *header;
    struct conditional guard;
    struct repetition loop;
};

struct walker {
    struct widener *w;
    struct block_state *states;
    const enum likelihood *likelihoods;
    bool *is_guarded;
    /* From a phi to its variables, one for each row. */
    struct map variables;
    ARRAY_OF(struct scope) scopes;
    LLVMValueRef result;
    /* Code grows with each unmasked way, so they are few, and do not nest. */
    unsigned unmasked_ways;
    bool is_copy;
};

static LLVMTypeRef variable_type(const struct widener *w, LLVMValueRef phi) {
    struct shape shape = shape_of(w->shapes, phi);
    if (!is_scalar_shape(shape)) return wide_type(w->unit, LLVMTypeOf(phi), w->gang.lanes);
    return shape.kind == SHAPE_LINEAR && kind_of(phi) == LLVMIntegerTypeKind ? int_type(w->unit, 64)
                                                                             : LLVMTypeOf(phi);
}

static bool has_undefined_source(LLVMValueRef phi) {
    for (unsigned i = 0; i < operand_count(phi); i++)
        if (LLVMIsUndef(operand(phi, i))) return true;
    return false;
}

static void open_arrival(const struct widener *w, struct arrival *arrival, bool needs_masks) {
    *arrival = (struct arrival){0};
    if (!needs_masks) arrival->flag = new_variable(w->unit, const_bool(w->unit, false));
    for (unsigned row = 0; needs_masks && row < w->gang.rows; row++)
        arrival->masks[row] = new_variable(w->unit, LLVMConstNull(LLVMTypeOf(full_mask(w, NULL))));
}

static struct mask read_masks(const struct widener *w, const LLVMValueRef *variables) {
    struct mask mask = {.may_be_empty = true};
    for (unsigned row = 0; row < w->gang.rows; row++)
        mask.rows[row] = read_variable(w->unit, variables[row]);
    return mask;
}

static void expect_children(struct walker *walker, const struct node *node, bool after_loop) {
    const struct widener *w = walker->w;
    for_each (each, node->children) {
        const struct node *child = *each;
        if (follows_loop(child) != after_loop) continue;
        if (!child->always_follows)
            open_arrival(w, &walker->states[child->order].forward,
                         w->shapes->blocks[child->order].is_partial);
        for_each_phi (phi, child->block) {
            LLVMValueRef *variables = new_array(w->arena, LLVMValueRef, w->gang.rows);
            LLVMValueRef preset = preset_source(w->shapes, phi);
            for (unsigned row = 0; row < row_count(w, shape_of(w->shapes, phi)); row++)
                variables[row] =
                    new_variable(w->unit, preset ? vector_of(w, preset, row)
                                                 : LLVMGetPoison(variable_type(w, phi)));
            map_set(&walker->variables, phi, variables);
        }
    }
}

static void read_phis(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    for_each_phi (phi, node->block) {
        LLVMValueRef last = last_of_header(w->shapes, phi),
                     counter = counter_behind(w->shapes, phi);
        if (last) {
            map_set(&w->wides, phi, map_get(&w->wides, last));
            continue;
        }
        const LLVMValueRef *variables =
            counter ? map_get(&w->lane_counts, counter) : map_get(&walker->variables, phi);
        struct wide wide = define(w, phi);
        for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
            LLVMValueRef value = read_variable(w->unit, variables[row]);
            /* Part of an undefined value can be set and then read, which poison would not allow. */
            if (has_undefined_source(phi)) value = LLVMBuildFreeze(w->unit->builder, value, "");
            *(is_scalar_shape(wide.shape) ? &wide.rows[row].scalar : &wide.rows[row].vector) =
                value;
        }
    }
}

struct edge {
    const struct node *from, *to;
    struct mask mask;
    /* Other lanes have been, or will be, given their own values. */
    bool must_blend;
    /* Whether any lane takes it. */
    LLVMValueRef is_taken;
};

static void assign_phi(struct walker *walker, LLVMValueRef phi, const struct edge *edge,
                       bool is_first) {
    const struct widener *w = walker->w;
    LLVMValueRef source = incoming_from(phi, edge->from->block);
    const LLVMValueRef *variables = map_get(&walker->variables, phi);
    struct shape shape = shape_of(w->shapes, phi);
    LLVMValueRef preset = preset_source(w->shapes, phi);
    if (LLVMIsUndef(source) || source == preset) return;
    is_first &= !preset;
    for (unsigned row = 0; row < row_count(w, shape); row++) {
        LLVMValueRef value = !is_scalar_shape(shape)      ? vector_of(w, source, row)
                             : shape.kind == SHAPE_LINEAR ? row_of(w, source, row).scalar
                                                          : scalar_of(w, source, row);
        LLVMValueRef condition = edge->is_taken;
        /* A value that all rows share has only one source, or is assigned by all lanes together. */
        if (edge->must_blend && !is_scalar_shape(shape) &&
            (shape.differs_by_row || w->gang.rows == 1))
            condition = full_mask(w, edge->mask.rows[row]);
        if (!is_first && condition != const_bool(w->unit, true))
            value = build_blend(w->unit, condition, value, read_variable(w->unit, variables[row]));
        write_variable(w->unit, variables[row], value);
    }
}

static bool leaves_divergent_loop(const struct shapes *shapes, const struct node *from,
                                  const struct node *to) {
    for (const struct loop *loop = from->loop; loop && !loop_holds(loop, to); loop = loop->parent)
        if (shapes->loops[loop->number].is_divergent) return true;
    return false;
}

static void add_lanes(const struct widener *w, const struct arrival *arrival,
                      const struct mask *mask) {
    for (unsigned row = 0; arrival->masks[0] && row < w->gang.rows; row++)
        write_variable(w->unit, arrival->masks[row],
                       LLVMBuildOr(w->unit->builder, read_variable(w->unit, arrival->masks[row]),
                                   full_mask(w, mask->rows[row]), ""));
}

static bool is_usual_exit(const struct walker *walker, const struct node *node) {
    return node->parent && walker->states[node->parent->order].usual_exit == node;
}

static void take_edge(struct walker *walker, const struct node *from, const struct node *to,
                      struct mask mask) {
    const struct widener *w = walker->w;
    struct unit *unit = w->unit;
    bool comes_back = is_back_edge(from, to),
         is_repeated = leaves_divergent_loop(w->shapes, from, to);
    struct arrival *arrival =
        comes_back ? &walker->states[to->order].back : &walker->states[to->order].forward;
    bool is_join = comes_back ? w->shapes->loops[to->loop->number].has_divergent_latches
                              : w->shapes->blocks[to->order].is_join;
    struct edge edge = {from, to, mask, is_join || is_repeated, build_any_row(w, &mask)};

    for_each_phi (phi, to->block)
        assign_phi(walker, phi, &edge, !arrival->has_edge && !is_repeated);
    arrival->has_edge = true;
    if (comes_back) advance_lane_counts(walker->w, to, &mask);
    if (arrival->flag)
        write_variable(
            unit, arrival->flag,
            LLVMBuildOr(unit->builder, read_variable(unit, arrival->flag), edge.is_taken, ""));
    if (comes_back || !is_usual_exit(walker, to)) add_lanes(w, arrival, &mask);
    for (const struct loop *loop = from->loop; loop && !loop_holds(loop, to); loop = loop->parent) {
        const struct node *usual = walker->states[loop->header->order].usual_exit;
        if (usual && usual != to) add_lanes(w, &walker->states[usual->order].forward, &mask);
    }
}

static void widen_branch(struct walker *walker, const struct node *node, LLVMValueRef branch) {
    struct widener *w = walker->w;
    LLVMValueRef condition = LLVMGetCondition(branch);
    if (!w->shapes->blocks[node->order].branch_diverges) {
        struct conditional choice =
            begin_if(w->unit, scalar_of(w, condition, 0), likelihood_of(w->unit, branch));
        take_edge(walker, node, node->successors.at[0], w->mask);
        begin_else(w->unit, &choice);
        take_edge(walker, node, node->successors.at[1], w->mask);
        end_if(w->unit, choice);
        return;
    }
    struct mask arms[2] = {{.may_be_empty = true}, {.may_be_empty = true}};
    for (unsigned row = 0; row < w->gang.rows; row++) {
        LLVMValueRef truth = vector_of(w, condition, row);
        arms[0].rows[row] = build_narrowed(w->unit, w->mask.rows[row], truth);
        arms[1].rows[row] =
            LLVMBuildXor(w->unit->builder, arms[0].rows[row], full_mask(w, w->mask.rows[row]), "");
    }
    for (unsigned arm = 0; arm < 2; arm++)
        take_edge(walker, node, node->successors.at[arm], arms[arm]);
}

static void widen_terminator(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    LLVMValueRef end = LLVMGetBasicBlockTerminator(node->block);
    if (node->successors.count == 2) {
        widen_branch(walker, node, end);
    } else if (node->successors.count) {
        take_edge(walker, node, node->successors.at[0], w->mask);
    } else if (opcode_of(end) == LLVMRet && operand_count(end)) {
        bool is_shared = is_uniform(shape_of(w->shapes, operand(end, 0)));
        LLVMValueRef value =
            is_shared ? scalar_of(w, operand(end, 0), 0) : vector_of(w, operand(end, 0), 0);
        walker->result = build_local(w->unit, LLVMTypeOf(value), "result");
        write_variable(w->unit, walker->result, value);
    }
}

static void open_guard(struct walker *walker, const struct node *node, LLVMValueRef condition) {
    struct widener *w = walker->w;
    push(w->arena, walker->scopes,
         {.end = node->subtree_end,
          .guard = begin_if(w->unit, condition, walker->likelihoods[node->order])});
    w->mask.may_be_empty = false;
}

static void enter_block(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    const struct arrival *arrival = &walker->states[node->order].forward;
    if (node->parent) {
        const struct block_state *above = &walker->states[node->parent->order];
        w->mask = follows_loop(node) ? above->mask_on_entry : above->mask;
    }
    if (arrival->masks[0]) {
        struct mask above = w->mask;
        w->mask = read_masks(w, arrival->masks);
        for (unsigned row = 0; is_usual_exit(walker, node) && row < w->gang.rows; row++)
            w->mask.rows[row] = LLVMBuildXor(w->unit->builder, w->mask.rows[row],
                                             full_mask(w, above.rows[row]), "");
    }
    if (arrival->flag)
        open_guard(walker, node, read_variable(w->unit, arrival->flag));
    else if (w->mask.may_be_empty && walker->is_guarded[node->order])
        open_guard(walker, node, build_any_row(w, &w->mask));
}

static void count_rounds(const struct widener *w, const struct node *header, int64_t change) {
    LLVMValueRef excess = w->instance->excess_rounds;
    if (excess && header->block == w->instance->walk)
        write_variable(w->unit, excess,
                       LLVMBuildAdd(w->unit->builder, read_variable(w->unit, excess),
                                    const_i64(w->unit, change), ""));
}

static void enter_loop(struct walker *walker, const struct node *header) {
    struct widener *w = walker->w;
    struct block_state *state = &walker->states[header->order];
    bool is_divergent = w->shapes->loops[header->loop->number].is_divergent;
    state->mask_on_entry = w->mask;
    state->usual_exit = usual_exit(w->shapes, header->loop);
    expect_children(walker, header, true);
    start_lane_counts(w, header);
    count_rounds(w, header, -w->instance->patience);
    LLVMValueRef live[MAX_ROWS] = {0};
    for (unsigned row = 0; is_divergent && row < w->gang.rows; row++)
        live[row] = new_variable(w->unit, full_mask(w, w->mask.rows[row]));
    push(w->arena, walker->scopes,
         {.end = header->loop->end, .header = header, .loop = begin_loop(w->unit)});
    count_rounds(w, header, 1);
    open_arrival(w, &state->back, false);
    if (!is_divergent) return;
    w->mask = read_masks(w, live);
    w->mask.may_be_empty = false;
    for (unsigned row = 0; row < w->gang.rows; row++) {
        state->back.masks[row] = live[row];
        write_variable(w->unit, live[row], LLVMConstNull(LLVMTypeOf(w->mask.rows[row])));
    }
}

static void close_scopes(struct walker *walker, unsigned order) {
    const struct widener *w = walker->w;
    while (walker->scopes.count && walker->scopes.at[walker->scopes.count - 1].end == order) {
        struct scope scope = walker->scopes.at[--walker->scopes.count];
        if (!scope.header) {
            end_if(w->unit, scope.guard);
            continue;
        }
        repeat_if(w->unit, scope.loop,
                  read_variable(w->unit, walker->states[scope.header->order].back.flag));
    }
}

static void widen_entered(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    if (is_header(node)) enter_loop(walker, node);
    walker->states[node->order].mask = w->mask;
    read_phis(walker, node);
    expect_children(walker, node, false);
    find_records(w, node->block);
    find_groups(w, node->block);
    for (LLVMValueRef inst = first_non_phi(node->block); inst;
         inst = LLVMGetNextInstruction(inst)) {
        if (LLVMInstructionGetDebugLoc(inst))
            LLVMSetCurrentDebugLocation2(w->unit->builder, LLVMInstructionGetDebugLoc(inst));
        if (LLVMIsATerminatorInst(inst))
            widen_terminator(walker, node);
        else
            widen_instruction(w, inst);
    }
}

static void widen_block(struct walker *walker, const struct node *node);

/* Writes the block and what it dominates once more, with no mask, for when all lanes come. */
static void open_unmasked_way(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    const struct cfg *cfg = w->shapes->cfg;
    LLVMValueRef all = w->mask.rows[0];
    for (unsigned row = 1; row < w->gang.rows; row++)
        all = LLVMBuildAnd(w->unit->builder, all, w->mask.rows[row], "");
    struct conditional agree = begin_if(w->unit, build_all(w->unit, all), LIKELY);
    struct walker copy = *walker;
    copy.scopes.count = copy.scopes.capacity = 0;
    copy.is_copy = true;
    copy.states = new_array(w->arena, struct block_state, cfg->nodes.count);
    memcpy(copy.states, walker->states, cfg->nodes.count * sizeof *copy.states);
    struct mask mask = w->mask;
    w->mask = (struct mask){0};
    widen_entered(&copy, node);
    for (unsigned order = node->order + 1; order < node->subtree_end; order++)
        widen_block(&copy, cfg->nodes.at[order]);
    close_scopes(&copy, node->subtree_end);
    walker->variables = copy.variables;

    for (unsigned order = node->order; order < node->subtree_end; order++)
        for_each_in_block (inst, cfg->nodes.at[order]->block) {
            map_set(&w->wides, inst, NULL);
            map_set(&w->lane_counts, inst, NULL);
            map_set(&w->records, inst, NULL);
        }
    w->mask = mask;
    begin_else(w->unit, &agree);
    push(w->arena, walker->scopes, {.end = node->subtree_end, .guard = agree});
}

static void widen_block(struct walker *walker, const struct node *node) {
    struct widener *w = walker->w;
    close_scopes(walker, node->order);
    enter_block(walker, node);
    if (!walker->is_copy && !w->mask.is_entry && w->mask.rows[0] &&
        walker->unmasked_ways < MOST_UNMASKED_WAYS && wants_unmasked_way(w, node)) {
        walker->unmasked_ways++;
        open_unmasked_way(walker, node);
    }
    widen_entered(walker, node);
}

LLVMValueRef widen_function(struct workshop *workshop, const struct instance *instance,
                            struct gang gang, const struct wide *arguments, struct mask mask) {
    struct arena arena = {0};
    const struct cfg *cfg = instance->shapes->cfg;
    struct widener w = {workshop,          workshop->unit,    &arena,
                        instance,          instance->shapes,  gang,
                        {.arena = &arena}, {.arena = &arena}, {.arena = &arena},
                        {.arena = &arena}, {.arena = &arena}, mask};
    w.mask.is_entry = true;
    for (unsigned i = 0; i < LLVMCountParams(cfg->function); i++) {
        struct wide *argument = new_array(&arena, struct wide, 1);
        *argument =
            (struct wide){shape_of(w.shapes, LLVMGetParam(cfg->function, i)), arguments[i].rows};
        map_set(&w.wides, LLVMGetParam(cfg->function, i), argument);
    }
    struct walker walker = {&w, new_array(&arena, struct block_state, cfg->nodes.count),
                            .variables = {.arena = &arena}};
    walker.likelihoods = choose_guards(&w, &walker.is_guarded);
    LLVMValueRef stack = open_dynamic_locals(&w);
    for_each (node, cfg->nodes)
        if (!w.unit->error_count) widen_block(&walker, *node);
    close_scopes(&walker, cfg->nodes.count);
    close_dynamic_locals(&w, stack);
    arena_free(&arena);
    return walker.result ? read_variable(w.unit, walker.result) : NULL;
}

void build_return(struct unit *unit, LLVMValueRef result, unsigned lanes) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (type == void_type(unit)) {
        LLVMBuildRetVoid(unit->builder);
        return;
    }
    if (!result) result = LLVMGetPoison(type);
    if (LLVMTypeOf(result) != type)
        result = lanes ? build_splat(unit, result, lanes) : build_lane_of(unit, result, type, 0);
    LLVMBuildRet(unit->builder, result);
}
