/* Shapes start unknown and rise until nothing changes. */
#include "analysis/shapes.h"

struct value_facts {
    struct shape shape;
    LLVMValueRef cause;
    bool is_pending;
};

struct solver {
    struct shapes *shapes;
    value_list pending;
};

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value) {
    const struct value_facts *facts = map_get(&shapes->facts_of_value, value);
    return facts ? facts->shape : (struct shape){.kind = SHAPE_UNIFORM};
}

LLVMValueRef cause_of(const struct shapes *shapes, LLVMValueRef value) {
    const struct value_facts *facts = map_get(&shapes->facts_of_value, value);
    return facts ? facts->cause : NULL;
}

bool has_entry_lanes(const struct shapes *shapes, const struct node *node) {
    return !shapes->blocks[node->order].lanes->parent;
}

bool has_uniform_operands(const struct shapes *shapes, LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (!is_uniform(shape_of(shapes, operand(inst, i)))) return false;
    return true;
}

/* Code that does not observe lanes must not come to show how many there are. */
static bool calls_for_each_lane(const struct shapes *shapes, LLVMValueRef inst) {
    return callee_of(inst) && is_lane_function(callee_of(inst)) &&
           builtins_reached(shapes->arena, shapes->cfg->function) & lane_observers();
}

bool acts_per_lane(const struct shapes *shapes, LLVMValueRef inst) {
    return shapes->context.lanes_are_iterations || shapes->context.is_masked ||
           !has_entry_lanes(shapes, node_of(shapes->cfg, inst)) ||
           !has_uniform_operands(shapes, inst) || calls_for_each_lane(shapes, inst);
}

bool is_foreach_call(LLVMValueRef inst) {
    return callee_of(inst) && string_attribute(callee_of(inst), "lockstep-body");
}

/* The outermost divergent loop that the edge leaves, or null. */
static const struct loop *divergent_loop_left(const struct shapes *shapes, const struct node *from,
                                              const struct node *to) {
    const struct loop *found = NULL;
    for (const struct loop *loop = from->loop; loop && !loop_holds(loop, to); loop = loop->parent)
        if (shapes->loops[loop->number].is_divergent) found = loop;
    return found;
}

/* The branch that makes lanes bring different values to the phi, or null. */
static LLVMValueRef branch_that_mixes(const struct shapes *shapes, LLVMValueRef phi) {
    const struct node *node = node_of(shapes->cfg, phi);
    LLVMValueRef seen[2] = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const struct node *from = node_of_block(shapes->cfg, LLVMGetIncomingBlock(phi, i));
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (!from || LLVMIsUndef(value)) continue;
        const struct loop *left = divergent_loop_left(shapes, from, node);
        if (left && LLVMIsAInstruction(value) && loop_holds(left, node_of(shapes->cfg, value)))
            return shapes->loops[left->number].cause;
        bool comes_back = is_back_edge(from, node);
        if (seen[comes_back] && seen[comes_back] != value) {
            if (!comes_back && shapes->blocks[node->order].is_join)
                return shapes->blocks[node->order].cause;
            if (comes_back && shapes->loops[node->loop->number].has_divergent_latches)
                return shapes->loops[node->loop->number].cause;
        }
        seen[comes_back] = value;
    }
    return NULL;
}

static struct shape phi_shape(const struct shapes *shapes, LLVMValueRef phi, LLVMValueRef *cause) {
    struct shape shape = {0};
    bool is_all_undefined = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (LLVMIsUndef(LLVMGetIncomingValue(phi, i))) continue;
        shape = join_shapes(shape, shape_of(shapes, LLVMGetIncomingValue(phi, i)));
        is_all_undefined = false;
    }
    if (is_all_undefined) shape.kind = SHAPE_UNIFORM;
    *cause = branch_that_mixes(shapes, phi);
    if (!*cause || shape.kind == SHAPE_UNKNOWN) return shape;
    bool may_be_linear = shape.stride && !follows_loop(node_of(shapes->cfg, phi));
    return (struct shape){may_be_linear ? SHAPE_MOSTLY_LINEAR : SHAPE_VARYING,
                          shapes->context.has_rows, 0, may_be_linear ? shape.stride : 0};
}

static void enqueue(struct solver *solver, LLVMValueRef inst) {
    struct value_facts *facts = map_get(&solver->shapes->facts_of_value, inst);
    if (!facts || facts->is_pending) return;
    facts->is_pending = true;
    push(solver->shapes->arena, solver->pending, inst);
}

static LLVMValueRef first_varying_operand(const struct shapes *shapes, LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (!is_uniform(shape_of(shapes, operand(inst, i)))) return operand(inst, i);
    return NULL;
}

static void visit_terminator(struct solver *solver, LLVMValueRef jump) {
    struct shapes *shapes = solver->shapes;
    struct node *node = node_of(shapes->cfg, jump);
    if (node->successors.count < 2 || shapes->blocks[node->order].branch_diverges ||
        has_uniform_operands(shapes, jump))
        return;
    ((struct value_facts *)map_get(&shapes->facts_of_value, jump))->cause =
        first_varying_operand(shapes, jump);
    node_list changed = {0};
    spread_divergence(shapes, node, &changed);
    for_each (block, changed)
        for_each_phi (phi, (*block)->block) enqueue(solver, phi);
}

static void visit(struct solver *solver, LLVMValueRef inst) {
    struct shapes *shapes = solver->shapes;
    struct value_facts *facts = map_get(&shapes->facts_of_value, inst);
    facts->is_pending = false;
    if (LLVMIsATerminatorInst(inst)) {
        visit_terminator(solver, inst);
        return;
    }
    LLVMValueRef cause = NULL;
    struct shape old = facts->shape;
    struct shape new = join_shapes(old, LLVMIsAPHINode(inst) ? phi_shape(shapes, inst, &cause)
                                                             : transfer_shape(shapes, inst));
    if (new.kind == old.kind && new.differs_by_row == old.differs_by_row && new.exact == old.exact)
        return;
    if (is_uniform(old) && !is_uniform(new))
        facts->cause = cause ? cause : first_varying_operand(shapes, inst);
    facts->shape = new;
    for_each_user (user, inst) enqueue(solver, user);
}

/* Returns whether some block's lanes have changed. */
static bool find_lane_sets(struct shapes *shapes) {
    bool changed = false;
    for_each (each, shapes->cfg->nodes) {
        const struct node *node = *each, *lanes = node;
        struct block_facts *facts = &shapes->blocks[node->order];
        if (node->parent && !facts->is_partial) {
            const struct block_facts *above = &shapes->blocks[node->parent->order];
            lanes = follows_loop(node) ? above->lanes_on_entry : above->lanes;
        }
        facts->lanes_on_entry = lanes;
        if (is_header(node) && shapes->loops[node->loop->number].is_divergent) lanes = node;
        changed |= lanes != facts->lanes;
        facts->lanes = lanes;
    }
    return changed;
}

static void drain(struct solver *solver) {
    for (unsigned next = 0; next < solver->pending.count; next++)
        visit(solver, solver->pending.at[next]);
    solver->pending.count = 0;
}

/* A cycle that starts from an undefined value has nothing to rise from. */
static void seed_unknown_phis(struct solver *solver) {
    for_each (node, solver->shapes->cfg->nodes)
        for_each_phi (phi, (*node)->block) {
            struct value_facts *facts = map_get(&solver->shapes->facts_of_value, phi);
            if (facts->shape.kind != SHAPE_UNKNOWN) continue;
            facts->shape.kind = SHAPE_UNIFORM;
            enqueue(solver, phi);
            for_each_user (user, phi) enqueue(solver, user);
            drain(solver);
        }
}

static void solve(struct shapes *shapes) {
    const struct cfg *cfg = shapes->cfg;
    shapes->blocks = new_array(shapes->arena, struct block_facts, cfg->nodes.count);
    shapes->loops = new_array(shapes->arena, struct loop_facts, cfg->loops.count);
    shapes->facts_of_value = (struct map){.arena = shapes->arena};
    for (unsigned i = 0; i < LLVMCountParams(cfg->function); i++) {
        struct value_facts *facts = new_array(shapes->arena, struct value_facts, 1);
        facts->shape = shapes->context.parameters ? shapes->context.parameters[i].shape
                                                  : (struct shape){.kind = SHAPE_UNIFORM};
        map_set(&shapes->facts_of_value, LLVMGetParam(cfg->function, i), facts);
    }
    for_each (node, cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            map_set(&shapes->facts_of_value, inst, new_array(shapes->arena, struct value_facts, 1));

    /* Outside a foreach, a call's shape depends on its block's lanes too. */
    struct solver solver = {.shapes = shapes};
    while (find_lane_sets(shapes)) {
        for_each (node, cfg->nodes)
            for_each_in_block (inst, (*node)->block) enqueue(&solver, inst);
        drain(&solver);
        seed_unknown_phis(&solver);
    }
}

struct shapes *analyse_shapes(struct unit *unit, struct arena *arena, LLVMValueRef function,
                              struct gang_context context) {
    struct shapes *shapes = new_array(arena, struct shapes, 1);
    *shapes = (struct shapes){.unit = unit,
                              .arena = arena,
                              .context = context,
                              .cfg = analyse_cfg(arena, function),
                              .local_of_pointer = {.arena = arena}};
    find_locals(shapes);
    /* A pointer that was uniform becomes linear, which is no rise, so everything starts again. */
    do solve(shapes);
    while (find_per_lane_locals(shapes));
    return shapes;
}
