#include "loops/chain.h"
#include "analysis/ranges.h"

static bool is_conversion(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    return opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc || opcode == LLVMFPExt ||
           opcode == LLVMFPTrunc;
}

LLVMValueRef without_extensions(LLVMValueRef value) {
    while (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) || LLVMIsAFPExtInst(value))
        value = operand(value, 0);
    return value;
}

LLVMValueRef only_user(LLVMValueRef value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

void drop_wrap_flags(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    if (opcode == LLVMGetElementPtr) LLVMGEPSetNoWrapFlags(inst, 0);
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul) return;
    LLVMSetNSW(inst, false);
    LLVMSetNUW(inst, false);
}

static struct map dependents_of(struct arena *arena, value_list values) {
    struct map found = {.arena = arena};
    value_list pending = {0};
    for_each (value, values) {
        push(arena, pending, *value);
        map_add(&found, *value);
    }
    while (pending.count) {
        LLVMValueRef next = pending.at[--pending.count];
        for_each_user (user, next)
            if (map_add(&found, user)) push(arena, pending, user);
    }
    return found;
}

/* A select's condition leads out of the chain, as a branch's does. */
static void find_links(struct arena *arena, struct chain *chain, value_list loads) {
    struct map dependents = dependents_of(arena, loads);
    LLVMValueRef result = operand(chain->store, 0);
    if (!map_get(&dependents, result)) return;
    push(arena, chain->links, result);
    map_add(&chain->is_link, result);
    for (unsigned next = 0; next < chain->links.count; next++) {
        LLVMValueRef link = chain->links.at[next];
        for (unsigned i = first_alternative(link); i < operand_count(link); i++) {
            LLVMValueRef source = operand(link, i);
            if (map_get(&dependents, source) && map_add(&chain->is_link, source))
                push(arena, chain->links, source);
        }
    }
}

/* LLVM's LCSSA pass can leave phis that only feed each other. */
static bool is_dead_phi(struct arena *arena, LLVMValueRef value) {
    struct map seen = {.arena = arena};
    value_list pending = {0};
    push(arena, pending, value);
    while (pending.count) {
        LLVMValueRef next = pending.at[--pending.count];
        if (!LLVMIsAPHINode(next)) return false;
        for_each_user (user, next)
            if (map_add(&seen, user)) push(arena, pending, user);
    }
    return true;
}

static void sort_link(struct arena *arena, struct chain *chain, LLVMValueRef link, bool is_start) {
    if (is_choice(link)) {
        for (unsigned i = first_alternative(link); i < operand_count(link); i++)
            if (!is_link(chain, operand(link, i)) && !LLVMIsUndef(operand(link, i)))
                push(arena, chain->assigned, operand(link, i));
    } else if (is_conversion(link)) {
        chain->has_casts = true;
    } else if (!is_start) {
        push(arena, chain->operations, link);
    }
    for_each_user (user, link)
        if (is_link(chain, user) ? first_alternative(user) && operand(user, 0) == link
                                 : user != chain->store && !is_dead_phi(arena, user))
            push(arena, chain->reads, user);
}

struct chain find_chain(struct arena *arena, LLVMValueRef cell) {
    LLVMValueRef load = NULL, store = NULL;
    for_each_user (user, cell) *(LLVMIsALoadInst(user) ? &load : &store) = user;
    return chain_between(arena, load, store);
}

struct chain chain_from_loads(struct arena *arena, value_list loads, LLVMValueRef store) {
    struct chain chain = {loads.count ? loads.at[0] : NULL, store, .is_link = {.arena = arena}};
    struct map is_start = {.arena = arena};
    if (chain.load && chain.store) find_links(arena, &chain, loads);
    if (chain.store && !chain.links.count) push(arena, chain.assigned, operand(chain.store, 0));
    for_each (load, loads) {
        map_add(&is_start, *load);
        if (map_add(&chain.is_link, *load)) push(arena, chain.links, *load);
    }
    for_each (link, chain.links) sort_link(arena, &chain, *link, map_get(&is_start, *link));
    return chain;
}

struct chain chain_between(struct arena *arena, LLVMValueRef load, LLVMValueRef store) {
    return chain_from_loads(arena, (value_list){&load, load != NULL, 0}, store);
}

int linked_operand(const struct chain *chain, LLVMValueRef inst) {
    int found = -1;
    for (unsigned i = 0; i < operand_count(inst); i++) {
        if (!is_link(chain, operand(inst, i))) continue;
        if (found >= 0) return -1;
        found = (int)i;
    }
    return found;
}

/* Sums and the like wrap alike in any type that is at least as wide. */
static bool never_narrows(const struct unit *unit, const struct chain *chain) {
    for_each (link, chain->links) {
        bool is_narrower =
            kind_of(*link) == LLVMIntegerTypeKind
                ? bits_of(*link) < bits_of(chain->load)
                : size_of(unit, LLVMTypeOf(*link)) < size_of(unit, LLVMTypeOf(chain->load));
        if (is_narrower) return false;
    }
    return true;
}

/* Assigning such a constant is the same as combining with it, and "x &= 0" is folded to that. */
static bool absorbs(enum combiner combiner, LLVMValueRef value) {
    int64_t constant;
    if (!is_const_int(value, &constant)) return false;
    if (combiner == COMBINE_OR) return constant == -1;
    return constant == 0 && (combiner == COMBINE_AND || combiner == COMBINE_MUL);
}

bool find_combiner(const struct unit *unit, const struct chain *chain, enum combiner *result) {
    if (!chain->operations.count) return false;
    for_each (operation, chain->operations) {
        enum combiner combiner = COMBINE_ADD;
        int position = linked_operand(chain, *operation);
        if (position < 0) return false;
        if (LLVMIsAGetElementPtrInst(*operation)
                ? position != 0
                : !combiner_of(*operation, &combiner) || !accumulates_into(*operation, position))
            return false;
        if (chain->has_casts && is_integer_extreme(*operation, &combiner)) return false;
        if (operation != chain->operations.at && combiner != *result) return false;
        *result = combiner;
    }
    for_each (value, chain->assigned)
        if (!absorbs(*result, *value)) return false;
    return never_narrows(unit, chain);
}

struct chain with_products_restored(struct unit *unit, struct chain chain) {
    for_each (operation, chain.operations) {
        LLVMOpcode opcode = opcode_of(*operation);
        LLVMValueRef value = operand(*operation, operand_count(*operation) - 1);
        bool negates =
            opcode == LLVMFNeg || (opcode == LLVMSub && LLVMIsNull(operand(*operation, 0)));
        bool doubles = (opcode == LLVMFAdd || opcode == LLVMAdd) && operand(*operation, 0) == value;
        if (!negates && !doubles) continue;
        LLVMTypeRef type = LLVMTypeOf(value);
        int factor = negates ? -1 : 2;
        build_before(unit, *operation);
        replace_instruction(*operation, build_combine(unit, COMBINE_MUL, value,
                                                      is_floating(type) ? const_real(type, factor)
                                                                        : const_int(type, factor)));
    }
    return chain_between(unit->arena, chain.load, chain.store);
}

const struct shapes *trace_carried(struct unit *unit, const struct foreach *loop,
                                   const struct carried *carried) {
    unsigned count = LLVMCountParams(loop->body);
    struct parameter *parameters = new_array(unit->arena, struct parameter, count);
    for (unsigned i = 0; i < count; i++) parameters[i].shape.kind = SHAPE_UNIFORM;
    parameters[carried->parameter].role = PARAMETER_PER_LANE_LOCAL;
    return analyse_shapes(
        unit, unit->arena, loop->body,
        (struct gang_context){.parameters = parameters, .traces_parameters = true});
}

/* The trace follows what such a write leaves there. */
static bool writes_own_local(const struct shapes *traced, LLVMValueRef inst) {
    bool is_copy = LLVMIsAMemIntrinsic(inst);
    if (!is_copy && !LLVMIsAStoreInst(inst)) return false;
    const struct local *local = local_at(traced, is_copy ? operand(inst, 0) : address_of(inst));
    return local && LLVMIsAAllocaInst(local->root) && !local->escapes && !local->is_mixed;
}

value_list traced_effects(const struct shapes *traced, const struct chain *chain) {
    value_list effects = {0};
    for_each_instruction (inst, traced->cfg->function)
        if (inst != chain->store && !writes_own_local(traced, inst) &&
            (has_side_effects(inst) || observes_lanes(traced->arena, inst)) &&
            acts_per_lane(traced, inst))
            push(traced->arena, effects, inst);
    return effects;
}

bool is_zero_extended(const struct chain *chain) {
    for_each (link, chain->links)
        for_each_user (user, *link)
            if (LLVMIsAZExtInst(user)) return true;
    return false;
}

static LLVMValueRef without_casts_above(LLVMValueRef value, unsigned bits) {
    while ((LLVMIsATruncInst(value) || LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
           bits_of(operand(value, 0)) >= bits)
        value = operand(value, 0);
    return value;
}

bool have_same_low_bits(LLVMValueRef a, LLVMValueRef b, unsigned bits, unsigned depth) {
    a = without_casts_above(a, bits), b = without_casts_above(b, bits);
    int64_t x, y;
    if (a == b || (is_const_int(a, &x) && is_const_int(b, &y) && bits < 64 &&
                   (((uint64_t)x ^ (uint64_t)y) & ((1UL << bits) - 1)) == 0))
        return true;
    LLVMOpcode opcode = opcode_of(a);
    if (!depth || opcode != opcode_of(b)) return false;
    if (opcode == LLVMSExt || opcode == LLVMZExt) return operand(a, 0) == operand(b, 0);
    return (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMAnd ||
            opcode == LLVMOr || opcode == LLVMXor) &&
           have_same_low_bits(operand(a, 0), operand(b, 0), bits, depth - 1) &&
           have_same_low_bits(operand(a, 1), operand(b, 1), bits, depth - 1);
}

static bool lies_in_type(LLVMValueRef value, unsigned bits, bool is_unsigned) {
    struct arena scratch = {0};
    struct range range = range_of_int(&(struct map){.arena = &scratch}, value);
    arena_free(&scratch);
    int64_t lowest = is_unsigned ? 0 : -(1L << (bits - 1));
    return range.low >= lowest && range.high < lowest + (1L << bits);
}

bool fits_chain(const struct chain *chain, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(chain->load);
    if (LLVMTypeOf(value) == type) return true;
    LLVMValueRef narrow = without_extensions(value);
    if (is_floating(type)) return LLVMTypeOf(narrow) == type;
    int64_t constant;
    bool is_unsigned = is_zero_extended(chain);
    unsigned bits = LLVMGetIntTypeWidth(type);
    if (is_const_int(value, &constant))
        return bits < 64 &&
               (is_unsigned ? constant >> bits == 0 : constant >> (bits - 1) == constant >> 63);
    if (bits_of(narrow) > bits)
        return bits_of(value) == 32 && lies_in_type(value, bits, is_unsigned);
    return LLVMIsAZExtInst(value) ? is_unsigned || bits_of(narrow) < bits : !is_unsigned;
}

bool is_integer_extreme(LLVMValueRef inst, enum combiner *combiner) {
    return combiner_of(inst, combiner) && *combiner >= COMBINE_MIN &&
           !is_floating(LLVMTypeOf(inst));
}

static LLVMValueRef first_with_line(value_list values) {
    for_each (value, values)
        if (!LLVMIsAPHINode(*value) && LLVMGetDebugLocLine(*value)) return *value;
    return NULL;
}

LLVMValueRef blamed_in(const struct foreach *loop, const struct chain *chain) {
    LLVMValueRef blamed = first_with_line(chain->reads);
    if (!blamed) blamed = first_with_line(chain->operations);
    return blamed ? blamed : loop->call;
}

void refuse_carried(struct unit *unit, const struct foreach *loop, const struct carried *carried,
                    const struct chain *chain) {
    const char *name = carried->name ? arena_printf(unit->arena, "'%s'", carried->name) : "a local";
    report_error(unit, blamed_in(loop, chain),
                 "%s carries a value from one iteration of a foreach to the next, and is not a "
                 "reduction or a running sum",
                 name);
    report_note(unit, loop->call,
                "assign it before it is read in each iteration, declare it __varying to give each "
                "lane a copy, or use a plain 'for' here");
}
