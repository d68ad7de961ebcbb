#include "widen/cost.h"
#include "widen/records.h"

#include <stdlib.h>

enum {
    DIVISION_COST = 8,
    GATHER_COST = 16,
    NEIGHBOUR_COST = 2,
    PER_LANE_COST = 32,
    ROUNDS = 8,
    DEEPEST_WEIGHED = 4
};

bool runs_per_lane(const struct shapes *shapes, LLVMValueRef inst) {
    if (is_plain_access(inst) || builtin_of(inst) || is_hint(inst) || calls_variant(shapes, inst))
        return false;
    if (LLVMIsACallInst(inst) && is_lanewise_call(inst)) return false;
    return has_side_effects(inst) || (LLVMIsACallInst(inst) && !has_uniform_operands(shapes, inst));
}

unsigned cost_of(const struct shapes *shapes, LLVMValueRef inst) {
    if (is_hint(inst) || LLVMIsATerminatorInst(inst) || LLVMIsAGetElementPtrInst(inst)) return 0;
    if (is_gather(shapes, inst) &&
        (follows_neighbour(shapes, inst) || is_repeating_load(shapes, inst)))
        return NEIGHBOUR_COST;
    if (is_plain_access(inst))
        return shape_of(shapes, address_of(inst)).kind == SHAPE_VARYING ? GATHER_COST : 1;
    if (runs_per_lane(shapes, inst) || calls_variant(shapes, inst)) return PER_LANE_COST;
    if (is_scalar_shape(shape_of(shapes, inst))) return 0;
    return opcode_of(inst) == LLVMFDiv || builtin_of(inst) == BUILTIN_RSQRT ||
                   builtin_of(inst) == BUILTIN_RCP || calls_intrinsic(inst, "llvm.sqrt") ||
                   is_trapping_division(inst)
               ? DIVISION_COST
               : 1;
}

uint64_t private_bytes(const struct shapes *shapes) {
    uint64_t bytes = 0;
    for_each (local, shapes->locals)
        if ((*local)->is_per_lane) bytes += (*local)->bytes;
    return bytes;
}

/* 0 for what the source calls unlikely, such as a math function's rare arguments. */
static uint64_t weight_of(const struct shapes *shapes, const struct node *node,
                          const uint64_t *weights) {
    if (node->dominator &&
        (!weights[node->dominator->order] || likelihood_into(shapes->unit, node) == UNLIKELY))
        return 0;
    uint64_t weight = 1;
    unsigned depth = 0;
    for (const struct loop *loop = node->loop; loop && depth++ < DEEPEST_WEIGHED;
         loop = loop->parent)
        weight *= ROUNDS;
    return weight;
}

static void note_access(const struct shapes *shapes, LLVMValueRef access, struct profile *profile) {
    struct shape shape = shape_of(shapes, address_of(access));
    unsigned bytes = accessed_bytes(shapes->unit, access);
    if (shape.stride && !local_at(shapes, address_of(access)) &&
        (!profile->narrowest_bytes || bytes < profile->narrowest_bytes))
        profile->narrowest_bytes = bytes;
    bool is_strided = llabs(shape.stride) > bytes && !local_at(shapes, address_of(access));
    profile->has_strided_access |= is_strided;
    profile->has_word_access |= shape.stride && bytes >= 4 && !local_at(shapes, address_of(access));
    profile->has_strided_load |= is_strided && LLVMIsALoadInst(access);
    profile->has_clamped_access |= shape.kind == SHAPE_MOSTLY_LINEAR;
    if (shape.kind != SHAPE_VARYING) return;
    if (LLVMIsAStoreInst(access)) {
        profile->has_compression |= is_compressing(shapes, access);
        return;
    }
    profile->table_lanes = MAX(profile->table_lanes, lanes_for_table(shapes->unit, access));
    profile->table_lanes = MAX(profile->table_lanes, lanes_for_short_range(shapes, access));
    profile->has_window |= is_gather(shapes, access) && may_fit_window(shapes, access) &&
                           !is_repeating_load(shapes, access);
}

static uint64_t note_block(const struct shapes *shapes, const struct node *node, uint64_t weight,
                           struct profile *profile) {
    uint64_t total = 0;
    for_each_in_block (inst, node->block) {
        uint64_t cost = cost_of(shapes, inst) * weight;
        total += cost;
        profile->size += cost_of(shapes, inst);
        profile->has_variant_call |= calls_variant(shapes, inst);
        if (!weight) continue;
        if (!shape_of(shapes, inst).differs_by_row && !is_uniform(shape_of(shapes, inst)))
            profile->shared_by_rows += cost;
        if (runs_per_lane(shapes, inst)) profile->per_lane += cost;
        LLVMTypeRef type = is_plain_access(inst) ? accessed_type(inst) : LLVMTypeOf(inst);
        if (has_vector_form(type) && size_of(shapes->unit, type) == 8 && !LLVMIsACastInst(inst))
            profile->in_64_bits += cost;
        if (cost == weight && type == int_type(shapes->unit, 8)) profile->in_8_bits += cost;
        if (cost == weight &&
            (type == int_type(shapes->unit, 8) || type == int_type(shapes->unit, 16)))
            profile->in_16_bits += cost;
        profile->has_words |= cost && has_vector_form(type) && size_of(shapes->unit, type) >= 4 &&
                              !is_scalar_shape(shape_of(shapes, inst));
        if (is_plain_access(inst)) note_access(shapes, inst, profile);
    }
    return total;
}

static unsigned most_live_in(const struct shapes *shapes, LLVMBasicBlockRef block) {
    struct arena scratch = {0};
    struct map is_live = {.arena = &scratch};
    unsigned live = 0, most = 0;
    for (LLVMValueRef inst = LLVMGetLastInstruction(block); inst && !LLVMIsAPHINode(inst);
         inst = LLVMGetPreviousInstruction(inst)) {
        live -= map_get(&is_live, inst) != NULL;
        for (unsigned i = 0; i < operand_count(inst); i++) {
            LLVMValueRef value = operand(inst, i);
            live += LLVMIsAInstruction(value) && block_of(value) == block &&
                    shape_of(shapes, value).kind == SHAPE_VARYING && map_add(&is_live, value);
        }
        most = MAX(most, live);
    }
    arena_free(&scratch);
    return most;
}

static struct hot_loop describe_loop(const struct shapes *shapes, const struct loop *loop) {
    enum { LITTLE_ELSE = 32 };
    /* A divergent loop also carries its mask, and what its lanes leave with. */
    struct hot_loop hot = {.exists = true,
                           .state = shapes->loops[loop->number].is_divergent ? 2 : 0};
    for_each_phi (phi, loop->header->block) hot.state += !is_scalar_shape(shape_of(shapes, phi));
    unsigned gathers = 0, cost = 0;
    for (unsigned order = loop->header->order; order < loop->end; order++)
        for_each_in_block (inst, shapes->cfg->nodes.at[order]->block) {
            cost += cost_of(shapes, inst);
            hot.divides |= cost_of(shapes, inst) == DIVISION_COST &&
                           shapes->blocks[order].lanes == shapes->blocks[loop->header->order].lanes;
            if (!LLVMIsALoadInst(inst) || local_at(shapes, address_of(inst))) continue;
            struct shape shape = shape_of(shapes, address_of(inst));
            hot.loads_columns |= shape.stride && !shape.differs_by_row;
            hot.loads_rows |= shape.kind == SHAPE_UNIFORM && shape.differs_by_row;
            gathers += is_gather(shapes, inst) && !follows_neighbour(shapes, inst);
        }
    hot.chases_memory = gathers == 1 && cost <= GATHER_COST + LITTLE_ELSE &&
                        shapes->loops[loop->number].is_divergent;
    hot.mostly_gathers = gathers > 1 && 4 * gathers * GATHER_COST > 3 * cost &&
                         shapes->loops[loop->number].is_divergent;
    hot.divides &= cost <= DIVISION_COST + LITTLE_ELSE && !shapes->unit->isa->has_mask_registers;
    return hot;
}

static unsigned lanes_for_records(const struct shapes *shapes, const uint64_t *weights,
                                  uint64_t total) {
    unsigned lanes = 0;
    uint64_t in_records = 0;
    for_each (node, shapes->cfg->nodes) {
        record_list records = plan_records(shapes, shapes->arena, (*node)->block, false);
        for_each (record, records) {
            uint64_t cost = record->fields;
            for_each (inst, record->absorbed) cost += cost_of(shapes, *inst);
            in_records += cost * weights[(*node)->order];
            lanes =
                MAX(lanes, shapes->unit->isa->register_bytes / narrowest_in(shapes->unit, record) /
                               (record->fields & -record->fields));
        }
    }
    return 2 * in_records > total ? lanes : 0;
}

struct profile profile_body(const struct shapes *shapes) {
    const struct cfg *cfg = shapes->cfg;
    struct profile profile = {.private_bytes = private_bytes(shapes)};
    uint64_t *weights = new_array(shapes->arena, uint64_t, cfg->nodes.count),
             *loop_costs = new_array(shapes->arena, uint64_t, cfg->loops.count), hottest = 0;
    for_each (node, cfg->nodes) {
        uint64_t cost = note_block(
            shapes, *node, weights[(*node)->order] = weight_of(shapes, *node, weights), &profile);
        profile.weighted += cost;
        unsigned live = cost ? most_live_in(shapes, (*node)->block) : 0;
        profile.most_live = MAX(profile.most_live, live);
        if (!has_entry_lanes(shapes, *node)) profile.under_condition += cost;
        if ((*node)->loop) loop_costs[(*node)->loop->number] += cost;
    }
    profile.record_lanes = lanes_for_records(shapes, weights, profile.weighted);
    const struct loop *hot = NULL;
    for_each (loop, cfg->loops) {
        uint64_t cost = loop_costs[(*loop)->number];
        profile.has_divergent_loop |= cost && shapes->loops[(*loop)->number].is_divergent;
        if (cost > hottest) hot = *loop, hottest = cost;
    }
    if (hot) profile.hot = describe_loop(shapes, hot);
    for_each (local, shapes->locals)
        profile.has_dynamic_locals |= LLVMIsAAllocaInst((*local)->root) && !(*local)->bytes;
    return profile;
}
