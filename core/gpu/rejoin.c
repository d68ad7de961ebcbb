/* Makes a gang's lanes rejoin wherever the CPU's would. A GPU schedules diverged lanes as it likes,
 * so asking it which lanes are active gives no reliable answer.
 *
 * Blocks are in an order in which only loops lead backwards. A *gate* stands before each block that
 * acts across lanes, and at both ends of each loop around one. No lane passes a gate by: a jump
 * across gates notes its target and visits each of them. At a gate, the lanes vote on who enters.
 * Code between gates keeps its own jumps, and a lane that has no gate ahead of it just leaves. */
#include "analysis/cfg.h"
#include "gpu/gpu.h"
#include "support/edit.h"

struct gate {
    LLVMBasicBlockRef block;
    /* The block that it guards, or with `ends_loop` the header that it leads back to. */
    struct node *node;
    bool ends_loop;
    /* Leads to the targets that lie before the next gate. */
    LLVMValueRef choice;
};

struct rejoin {
    struct unit *unit;
    const struct gpu_target *target;
    const struct cfg *cfg;
    ARRAY_OF(struct gate) gates;
    /* By order: the gates up to a block, with its own; and whether it has a case in the last. */
    unsigned *gates_before;
    bool *has_case, *needs_vote, *leads_to_vote;
    /* By loop number: the gates up to a loop's end, with the one there; 0 if it has none. */
    unsigned *gates_before_end;
    /* Locals: the order of the block that the lane is going to, and the lanes that vote with it. */
    LLVMValueRef destination, voters;
    /* Lanes that take turns expect to see what earlier turns stored. */
    bool has_turns;
    struct map lanes_of;
};

bool acts_across_lanes(LLVMValueRef inst) {
    const struct builtin_traits *traits = &builtin_traits[builtin_of(inst)];
    return traits->observes_lanes && !traits->is_pure;
}

static void find_votes(struct rejoin *r) {
    node_list pending = {0};
    for_each (each, r->cfg->nodes) {
        struct node *node = *each;
        bool *needs_vote = &r->needs_vote[node->order];
        for_each_in_block (inst, node->block) {
            *needs_vote |= acts_across_lanes(inst) || builtin_of(inst) == BUILTIN_BARRIER;
            r->has_turns |= builtin_of(inst) == BUILTIN_TURN;
        }
        if (!*needs_vote) continue;
        for (struct loop *loop = node->loop; loop; loop = loop->parent)
            r->gates_before_end[loop->number] = 1;
        push(r->unit->arena, pending, node);
    }
    while (pending.count) {
        struct node *node = pending.at[--pending.count];
        if (r->leads_to_vote[node->order]) continue;
        r->leads_to_vote[node->order] = true;
        for_each (source, node->predecessors) push(r->unit->arena, pending, *source);
    }
}

static void add_gate(struct rejoin *r, struct node *node, bool ends_loop) {
    push(r->unit->arena, r->gates,
         {append_block(r->unit, r->cfg->function, "gate"), node, ends_loop, NULL});
}

static void place_gates(struct rejoin *r) {
    for_each (each, r->cfg->nodes) {
        struct node *node = *each;
        if (r->needs_vote[node->order] ||
            (is_header(node) && r->gates_before_end[node->loop->number]))
            add_gate(r, node, false);
        r->gates_before[node->order] = r->gates.count;
        for (struct loop *loop = node->loop; loop && loop->end == node->order + 1;
             loop = loop->parent) {
            if (!r->gates_before_end[loop->number]) continue;
            add_gate(r, loop->header, true);
            r->gates_before_end[loop->number] = r->gates.count;
        }
    }
}

static void build_gate(struct rejoin *r, struct gate *gate, LLVMBasicBlockRef next) {
    struct unit *unit = r->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = int_type(unit, 32);
    build_at_end(unit, gate->block);
    LLVMValueRef destination = LLVMBuildLoad2(builder, word, r->destination, "");
    if (gate->ends_loop || r->needs_vote[gate->node->order]) {
        LLVMValueRef voters = LLVMBuildLoad2(builder, word, r->voters, "");
        if (r->has_turns) r->target->build_lane_fence(unit, voters);
        LLVMValueRef enters =
            LLVMBuildICmp(builder, LLVMIntEQ, destination, const_i32(unit, gate->node->order), "");
        LLVMValueRef lanes = r->target->build_ballot(unit, voters, enters);
        if (gate->ends_loop) {
            LLVMBasicBlockRef after = append_block(unit, r->cfg->function, "after");
            LLVMBasicBlockRef start = r->gates.at[r->gates_before[gate->node->order] - 1].block;
            LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, lanes, ""), start, after);
            build_at_end(unit, after);
        } else if (is_barrier_block(gate->node->block)) {
            /* Those that wait at a barrier cannot vote until all others have returned. */
            LLVMValueRef others =
                LLVMBuildAnd(builder, voters, LLVMBuildNot(builder, lanes, ""), "");
            LLVMBuildStore(builder,
                           LLVMBuildSelect(builder, enters, LLVMConstAllOnes(word), others, ""),
                           r->voters);
        } else {
            map_set(&r->lanes_of, gate->node->block, lanes);
        }
    }
    gate->choice = LLVMBuildSwitch(builder, destination, next, 1);
}

static void reroute(struct rejoin *r, const struct node *from, const struct node *to) {
    struct unit *unit = r->unit;
    unsigned passed = r->gates_before[from->order];
    bool goes_back = is_back_edge(from, to);
    if (goes_back ? !r->gates_before_end[to->loop->number]
                  : !r->leads_to_vote[to->order] || r->gates_before[to->order] == passed)
        return;
    LLVMBasicBlockRef detour = append_block(unit, r->cfg->function, "detour");
    retarget(from->block, to->block, detour);
    build_at_end(unit, detour);
    LLVMBuildStore(unit->builder, const_i32(unit, to->order), r->destination);
    LLVMBuildBr(unit->builder, r->gates.at[passed].block);
    if (r->has_case[to->order]) return;
    r->has_case[to->order] = true;
    LLVMAddCase(r->gates.at[r->gates_before[to->order] - 1].choice, const_i32(unit, to->order),
                to->block);
}

struct map rejoin_lanes(struct unit *unit, const struct gpu_target *target, LLVMValueRef body) {
    /* With all values in memory, edges can move freely. The entry must be free of gates. */
    run_function_passes(unit, body, "reg2mem");
    LLVMValueRef work = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(body));
    for_each_in_block (inst, LLVMGetEntryBasicBlock(body)) {
        if (is_fixed_alloca(inst) && inst != first_instruction(body))
            move_before(unit, inst, first_instruction(body));
        if (acts_across_lanes(inst) && LLVMIsATerminatorInst(work)) work = inst;
    }
    split_before(unit, work);

    struct arena *arena = unit->arena;
    const struct cfg *cfg = analyse_cfg(arena, body);
    unsigned count = cfg->nodes.count;
    struct rejoin r = {unit,
                       target,
                       cfg,
                       .gates_before = new_array(arena, unsigned, count),
                       .has_case = new_array(arena, bool, count),
                       .needs_vote = new_array(arena, bool, count),
                       .leads_to_vote = new_array(arena, bool, count),
                       .gates_before_end = new_array(arena, unsigned, cfg->loops.count),
                       .lanes_of = {.arena = arena}};
    build_before(unit, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(body)));
    r.destination = build_local(unit, int_type(unit, 32), "destination");
    r.voters = build_local(unit, int_type(unit, 32), "voters");
    LLVMBuildStore(unit->builder, const_i32(unit, -1), r.voters);

    find_votes(&r);
    place_gates(&r);
    LLVMBasicBlockRef nowhere = append_block(unit, body, "nowhere");
    build_at_end(unit, nowhere);
    LLVMBuildUnreachable(unit->builder);
    for (unsigned i = 0; i < r.gates.count; i++)
        build_gate(&r, &r.gates.at[i], i + 1 < r.gates.count ? r.gates.at[i + 1].block : nowhere);
    for_each (from, cfg->nodes)
        for_each (to, (*from)->successors) reroute(&r, *from, *to);
    return r.lanes_of;
}
