/* The locals that stay in memory: which have a copy for each lane, and how the copies are laid out.
 */
#include "analysis/address.h"
#include "analysis/shapes.h"

enum { LARGEST_GRANULE = 8 };

struct local *local_at(const struct shapes *shapes, LLVMValueRef pointer) {
    return map_get(&shapes->local_of_pointer, pointer);
}

static bool makes_pointer(LLVMValueRef inst) {
    return LLVMIsAGetElementPtrInst(inst) || is_choice(inst);
}

static void note_use(const struct shapes *shapes, struct local *local, LLVMValueRef pointer,
                     LLVMValueRef user) {
    enum builtin builtin = builtin_of(user);
    if (builtin == BUILTIN_UNIFORM_LOCAL || builtin == BUILTIN_VARYING_LOCAL)
        local->annotation = user;
    if (calls_intrinsic(user, "llvm.lifetime.start")) local->start = user;
    if (is_hint(user) || LLVMIsAICmpInst(user)) return;
    push(shapes->arena, local->uses, user);
    local->escapes |=
        !is_plain_access(user) || (LLVMIsAStoreInst(user) && operand(user, 0) == pointer);
}

/* Returns the pointers that may point into the local. */
static value_list follow_pointers(const struct shapes *shapes, struct local *local,
                                  struct map *found) {
    value_list pointers = {0};
    push(shapes->arena, pointers, local->root);
    map_add(found, local->root);
    for (unsigned next = 0; next < pointers.count; next++) {
        LLVMValueRef pointer = pointers.at[next];
        for_each_user (user, pointer) {
            if (!node_of(shapes->cfg, user)) continue;
            if (!makes_pointer(user))
                note_use(shapes, local, pointer, user);
            else if (map_add(found, user))
                push(shapes->arena, pointers, user);
        }
    }
    return pointers;
}

static bool has_other_source(LLVMValueRef pointer, const struct map *found) {
    if (!is_choice(pointer)) return false;
    for (unsigned i = first_alternative(pointer); i < operand_count(pointer); i++)
        if (!map_get(found, operand(pointer, i)) && !LLVMIsUndef(operand(pointer, i))) return true;
    return false;
}

/* The largest piece that no access reaches into the middle of. */
static unsigned granule_of(const struct shapes *shapes, const struct local *local) {
    if (local->escapes || local->is_mixed || !local->bytes || !LLVMIsAAllocaInst(local->root))
        return 0;
    uint64_t multiples = LARGEST_GRANULE | local->bytes | LLVMGetAlignment(local->root);
    for_each (access, local->uses) {
        if (!is_scalar(accessed_type(*access)) ||
            accessed_bytes(shapes->unit, *access) > LARGEST_GRANULE)
            return 0;
        multiples |= accessed_bytes(shapes->unit, *access) | LLVMGetAlignment(*access);
    }
    return (unsigned)(multiples & -multiples);
}

static void make_per_lane(const struct shapes *shapes, struct local *local) {
    local->is_per_lane = true;
    local->granule = granule_of(shapes, local);
}

struct local *follow_local(const struct shapes *shapes, LLVMValueRef root) {
    struct local *local = new_array(shapes->arena, struct local, 1);
    *local = (struct local){
        .root = root, .bytes = LLVMIsAAllocaInst(root) ? alloca_bytes(shapes->unit, root) : 0};
    struct map found = {.arena = shapes->arena};
    local->pointers = follow_pointers(shapes, local, &found);
    for_each (pointer, local->pointers) local->is_mixed |= has_other_source(*pointer, &found);
    return local;
}

static struct local *add_local(struct shapes *shapes, LLVMValueRef root) {
    struct local *local = follow_local(shapes, root);
    push(shapes->arena, shapes->locals, local);
    for_each (pointer, local->pointers)
        if (!local->is_mixed || underlying_pointer(*pointer) == root)
            map_set(&shapes->local_of_pointer, *pointer, local);
    return local;
}

void find_locals(struct shapes *shapes) {
    LLVMValueRef function = shapes->cfg->function;
    const struct parameter *parameters = shapes->context.parameters;
    for (unsigned i = 0; parameters && i < LLVMCountParams(function); i++) {
        if (parameters[i].role == PARAMETER_VALUE) continue;
        struct local *local = add_local(shapes, LLVMGetParam(function, i));
        local->is_per_lane = parameters[i].role == PARAMETER_PER_LANE_LOCAL;
        local->is_declared_uniform = parameters[i].role == PARAMETER_UNIFORM_LOCAL;
    }
    for_each_instruction (inst, function) {
        if (!LLVMIsAAllocaInst(inst)) continue;
        struct local *local = add_local(shapes, inst);
        local->is_declared_uniform =
            local->annotation && builtin_of(local->annotation) == BUILTIN_UNIFORM_LOCAL;
        bool is_unknown =
            shapes->context.lanes_are_iterations && (local->escapes || local->is_mixed);
        if (local->annotation ? !local->is_declared_uniform : is_unknown)
            make_per_lane(shapes, local);
    }
}

static bool is_in_turn(const struct node *node) {
    while (node && !starts_body_of(node, BUILTIN_TURN)) node = node->dominator;
    return node;
}

static bool is_varying_write(const struct shapes *shapes, const struct local *local,
                             LLVMValueRef use) {
    if (!has_side_effects(use) || is_foreach_call(use)) return false;
    bool is_declared_uniform = local->is_declared_uniform;
    if (LLVMIsAStoreInst(use)) {
        if (LLVMIsUndef(operand(use, 0))) return false;
        /* Lanes that each store to a place of their own share a buffer. */
        struct shape address = shape_of(shapes, address_of(use));
        if (is_declared_uniform ? !is_uniform(address)
                                : address.stride && !shapes->context.lanes_are_iterations)
            return false;
    } else if (is_declared_uniform) {
        return false;
    }
    if (!has_uniform_operands(shapes, use)) return true;
    const struct node *node = node_of(shapes->cfg, use);
    if (is_declared_uniform && is_in_turn(node)) return false;
    LLVMValueRef start = local->annotation ? local->annotation
                         : local->start    ? local->start
                                           : local->root;
    if (LLVMIsAArgument(start)) return !has_entry_lanes(shapes, node);
    return shapes->blocks[node->order].lanes !=
           shapes->blocks[node_of(shapes->cfg, start)->order].lanes;
}

LLVMValueRef find_varying_write(const struct shapes *shapes, const struct local *local) {
    for_each (use, local->uses)
        if (is_varying_write(shapes, local, *use)) return *use;
    return NULL;
}

bool find_per_lane_locals(struct shapes *shapes) {
    bool found = false;
    for_each (each, shapes->locals) {
        struct local *local = *each;
        if (local->is_per_lane || local->annotation || !LLVMIsAAllocaInst(local->root)) continue;
        if (has_uniform_operands(shapes, local->root) && !find_varying_write(shapes, local))
            continue;
        make_per_lane(shapes, local);
        found = true;
    }
    return found;
}
