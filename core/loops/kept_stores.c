/* A store at a running sum is kept if the sum then moves so far that the next iteration's stores
 * start past it. That iteration may overwrite any other, and in lockstep would do so too early. */
#include "analysis/induction.h"
#include "analysis/ranges.h"
#include "loops/accesses.h"
#include "loops/chain.h"

#include <stdlib.h>

enum { LONGEST_WAY = 12 };

struct prover {
    const struct shapes *shapes;
    const struct chain *chain;
    struct address_reader reader;
    /* 1 if the sum only grows, and -1 if it only shrinks. */
    int64_t direction;
    struct map ranges;
};

/* Where a store's copies lie, in bytes from the place that the link stands for. */
struct reach {
    LLVMValueRef store, array, link;
    /* The bytes for each unit of the link. */
    polynomial unit;
    polynomial low, high;
    /* 1 if the places rise from one iteration to the next, and -1 if they fall. */
    int64_t direction;
    /* The constant part of where its bytes start, counted in that direction. */
    int64_t start;
};

static int64_t direction_of(const struct chain *chain, LLVMValueRef operation) {
    int64_t amount = 1;
    is_const_int(
        operand(operation, linked_operand(chain, operation) ? 0 : operand_count(operation) - 1),
        &amount);
    return (amount < 0) == (opcode_of(operation) == LLVMSub) ? 1 : -1;
}

static void add_constant(struct arena *arena, polynomial *sum, int64_t constant) {
    add_term(arena, sum, (struct term){.scale = 1}, constant);
}

static struct term without_factor(struct term term, unsigned position) {
    term.factors[position] = term.factors[--term.count];
    return term;
}

/* The other factors are taken not to be negative. */
static bool add_sweep(struct prover *prover, struct reach *reach, struct term rest,
                      const struct induction *counter) {
    struct arena *arena = prover->reader.arena;
    polynomial first = read_polynomial(&prover->reader, counter->first),
               last = read_polynomial(&prover->reader, counter->limit), factor = {&rest, 1, 0};
    add_constant(arena, &last, counter->limit_offset);
    bool rises = (counter->step > 0) == (rest.scale > 0);
    return add_product(arena, &reach->low, factor, rises ? first : last, 1) &&
           add_product(arena, &reach->high, factor, rises ? last : first, 1);
}

static bool add_to_reach(struct prover *prover, struct reach *reach, struct term term) {
    struct arena *arena = prover->reader.arena;
    for (unsigned i = 0; i < term.count; i++) {
        if (!is_link(prover->chain, term.factors[i].value)) continue;
        if (reach->link && reach->link != term.factors[i].value) return false;
        reach->link = term.factors[i].value;
        add_term(arena, &reach->unit, without_factor(term, i), 1);
        return true;
    }
    struct induction counter;
    for (unsigned i = 0; i < term.count; i++)
        if (read_induction(prover->shapes->cfg, term.factors[i].value, &counter))
            return add_sweep(prover, reach, without_factor(term, i), &counter);
    add_term(arena, &reach->low, term, 1);
    add_term(arena, &reach->high, term, 1);
    return true;
}

static bool are_same_throughout(const struct shapes *shapes, polynomial terms) {
    for_each (term, terms)
        for (unsigned i = 0; i < term->count; i++)
            if (!is_same_throughout(shapes, term->factors[i].value)) return false;
    return true;
}

/* What may run after a store, or after the loops that repeat it while the sum stands still. */
struct sequel {
    const struct node *start;
    /* By order. */
    bool *follows;
};

static struct sequel sequel_of(const struct shapes *shapes, LLVMValueRef store, LLVMValueRef link) {
    const struct cfg *cfg = shapes->cfg;
    const struct node *start = node_of(cfg, store);
    for (const struct loop *loop = start->loop; loop && loop != node_of(cfg, link)->loop;
         loop = loop->parent)
        start = loop->header;
    bool *follows = new_array(shapes->arena, bool, cfg->nodes.count);
    for (unsigned order = start->order; order < cfg->nodes.count; order++) {
        follows[order] |= order == start->order || (start->loop && order >= start->loop->end);
        for_each (next, cfg->nodes.at[order]->successors)
            follows[(*next)->order] |= follows[order] && (*next)->order > order;
    }
    return (struct sequel){start, follows};
}

/* Whether the sum may go on from the link through this user, once the store has been made. */
static bool goes_on_through(const struct prover *prover, struct sequel sequel, LLVMValueRef link,
                            LLVMValueRef user) {
    const struct cfg *cfg = prover->shapes->cfg;
    if (!is_link(prover->chain, user) && user != prover->chain->store) return false;
    if (!LLVMIsAPHINode(user))
        return sequel.follows[node_of(cfg, user)->order] ||
               dominates(node_of(cfg, user), sequel.start);
    for (unsigned i = 0; i < operand_count(user); i++)
        if (operand(user, i) == link &&
            sequel.follows[node_of_block(cfg, LLVMGetIncomingBlock(user, i))->order])
            return true;
    return false;
}

/* As in "if (failed) end = saved". */
static bool may_roll_back(const struct prover *prover, struct sequel sequel, LLVMValueRef link) {
    const struct cfg *cfg = prover->shapes->cfg;
    struct arena scratch = {0};
    struct map is_earlier = {.arena = &scratch};
    value_list earlier = {0};
    push(&scratch, earlier, link);
    map_add(&is_earlier, link);
    for (unsigned next = 0; next < earlier.count; next++)
        for (unsigned i = 0; i < operand_count(earlier.at[next]); i++) {
            LLVMValueRef source = operand(earlier.at[next], i);
            if (is_link(prover->chain, source) &&
                node_of(cfg, source)->order <= node_of(cfg, earlier.at[next])->order &&
                map_add(&is_earlier, source))
                push(&scratch, earlier, source);
        }
    bool found = false;
    for (unsigned i = 1; i < earlier.count; i++)
        for_each_user (user, earlier.at[i])
            found |=
                !map_get(&is_earlier, user) && goes_on_through(prover, sequel, earlier.at[i], user);
    arena_free(&scratch);
    return found;
}

/* The one addition by which the link goes on, once the store has been made; or null. */
static LLVMValueRef advance_after(const struct prover *prover, struct sequel sequel,
                                  LLVMValueRef link) {
    LLVMValueRef advance = NULL;
    for_each_user (user, link) {
        if (!goes_on_through(prover, sequel, link, user)) continue;
        if (advance || is_choice(user) || user == prover->chain->store) return NULL;
        advance = user;
    }
    return advance;
}

/* In bytes from its base, if it is a pointer. */
static polynomial place_of(struct prover *prover, LLVMValueRef link) {
    if (kind_of(link) != LLVMPointerTypeKind) return read_polynomial(&prover->reader, link);
    struct address address = read_address(&prover->reader, link);
    add_constant(prover->reader.arena, &address.terms, address.offset);
    add_term(prover->reader.arena, &address.terms, (struct term){1, 1, {{address.base, false}}}, 1);
    return address.terms;
}

static polynomial amount_of(struct prover *prover, LLVMValueRef advance, LLVMValueRef link) {
    polynomial amount = place_of(prover, advance), before = place_of(prover, link);
    add_sum(prover->reader.arena, &amount, before, -1);
    return amount;
}

/* The least of `value` times `sign`, once the store has been made. */
static int64_t least_of(struct prover *prover, struct sequel sequel, LLVMValueRef value,
                        int64_t sign, unsigned depth) {
    const struct cfg *cfg = prover->shapes->cfg;
    if (LLVMIsAPHINode(value) && depth && !is_header(node_of(cfg, value)) &&
        node_of(cfg, value) != sequel.start && sequel.follows[node_of(cfg, value)->order]) {
        int64_t least = INT32_MAX;
        for (unsigned i = 0; i < operand_count(value); i++) {
            if (!sequel.follows[node_of_block(cfg, LLVMGetIncomingBlock(value, i))->order])
                continue;
            int64_t own = least_of(prover, sequel, operand(value, i), sign, depth / 2);
            least = MIN(least, own);
        }
        return least;
    }
    int64_t constant;
    if (is_const_int(value, &constant) && constant == (int32_t)constant) return sign * constant;
    if (LLVMTypeOf(value) != int_type(prover->shapes->unit, 32)) return INT32_MIN;
    struct range range = range_of_int(&prover->ranges, value);
    return sign > 0 ? range.low : -range.high;
}

/* The least by which an operation moves the sum on from the link. */
static int64_t least_advance(struct prover *prover, struct sequel sequel, LLVMValueRef operation,
                             LLVMValueRef link) {
    polynomial amount = amount_of(prover, operation, link);
    int64_t least = 0;
    for_each (term, amount) {
        int64_t scale = term->scale * prover->direction;
        if (term->count > 1 || llabs(scale) > INT16_MAX) return 0;
        struct factor factor = term->factors[0];
        if (!term->count)
            least += scale;
        else if (factor.is_unsigned && bits_of(factor.value) < 32)
            least += MIN(scale, 0) * INT32_MAX;
        else
            least += llabs(scale) *
                     least_of(prover, sequel, factor.value, scale > 0 ? 1 : -1, LONGEST_WAY);
    }
    return MAX(least, 0);
}

/* On every way from the store to the iteration's end. */
static bool moves_on_by(struct prover *prover, struct sequel sequel, LLVMValueRef link,
                        int64_t distance, unsigned *steps_left) {
    if (distance <= 0) return true;
    if (!*steps_left || link == prover->chain->store) return false;
    --*steps_left;
    for_each_user (user, link) {
        if (!goes_on_through(prover, sequel, link, user)) continue;
        if (LLVMIsAPHINode(user) && is_header(node_of(prover->shapes->cfg, user))) return false;
        bool adds = LLVMIsABinaryOperator(user) || LLVMIsAGetElementPtrInst(user);
        if (!moves_on_by(prover, sequel, user,
                         distance - (adds ? least_advance(prover, sequel, user, link) : 0),
                         steps_left))
            return false;
    }
    return true;
}

static int64_t constant_of(polynomial sum) {
    for_each (term, sum)
        if (!term->count) return term->scale;
    return 0;
}

static bool read_reach(struct prover *prover, LLVMValueRef store, struct reach *reach) {
    struct address address = read_address(&prover->reader, address_of(store));
    *reach = (struct reach){store, .array = address.base};
    if (is_link(prover->chain, address.base)) {
        add_to_reach(prover, reach, (struct term){1, 1, {{address.base, false}}});
        reach->array = prover->chain->load;
    } else if (!is_same_throughout(prover->shapes, address.base)) {
        return false;
    }
    for_each (term, address.terms)
        if (!add_to_reach(prover, reach, *term)) return false;
    if (!reach->unit.count || !are_same_throughout(prover->shapes, reach->unit)) return false;
    reach->direction = reach->unit.at[0].scale < 0 ? -prover->direction : prover->direction;
    reach->start = reach->direction > 0 ? address.offset + constant_of(reach->low)
                                        : -address.offset - constant_of(reach->high) -
                                              (int64_t)accessed_bytes(prover->shapes->unit, store);
    return are_same_throughout(prover->shapes, reach->direction > 0 ? reach->low : reach->high);
}

/* `first` is the least start of the stores to its array. */
static bool is_kept(struct prover *prover, const struct reach *reach, int64_t first) {
    struct arena *arena = prover->reader.arena;
    struct sequel sequel = sequel_of(prover->shapes, reach->store, reach->link);
    if (may_roll_back(prover, sequel, reach->link)) return false;
    polynomial needed = {0};
    add_sum(arena, &needed, reach->high, 1);
    add_sum(arena, &needed, reach->low, -1);
    add_constant(arena, &needed,
                 reach->start - first +
                     (int64_t)accessed_bytes(prover->shapes->unit, reach->store));
    int64_t unit = reach->unit.count == 1 ? llabs(constant_of(reach->unit)) : 0;
    if (unit && needed.count == 1 && constant_of(needed) &&
        moves_on_by(prover, sequel, reach->link, (constant_of(needed) + unit - 1) / unit,
                    &(unsigned){LONGEST_WAY}))
        return true;
    LLVMValueRef advance = advance_after(prover, sequel, reach->link);
    return advance &&
           add_product(arena, &needed, reach->unit, amount_of(prover, advance, reach->link),
                       -reach->direction) &&
           (!needed.count || (needed.count == 1 && constant_of(needed) < 0));
}

void mark_kept_stores(struct unit *unit, const struct foreach *loop, const struct chain *chain) {
    int64_t direction = direction_of(chain, chain->operations.at[0]);
    bool goes_one_way = true;
    for_each (operation, chain->operations)
        goes_one_way &= direction_of(chain, *operation) == direction;
    struct arena scratch = {0};
    struct prover prover = {analyse_body(unit, &scratch, loop, ONE_ROW),
                            chain,
                            {unit, &scratch, .is_lenient = true},
                            direction,
                            {.arena = &scratch}};
    ARRAY_OF(struct reach *) reaches = {0};
    struct map first_in_array = {.arena = &scratch};
    for_each (node, prover.shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            if (!LLVMIsAStoreInst(inst)) continue;
            struct reach *reach = new_array(&scratch, struct reach, 1);
            bool is_read = read_reach(&prover, inst, reach);
            if (reach->link && node_of(prover.shapes->cfg, reach->link)->loop)
                set_flag_metadata(unit, inst, metadata_kind(unit, STORE_AT_MOVING_SUM));
            if (!is_read) continue;
            push(&scratch, reaches, reach);
            const struct reach *first = map_get(&first_in_array, reach->array);
            if (!first || reach->start < first->start)
                map_set(&first_in_array, reach->array, reach);
        }
    for_each (reach, reaches) {
        const struct reach *first = map_get(&first_in_array, (*reach)->array);
        if (goes_one_way && is_kept(&prover, *reach, first->start))
            set_flag_metadata(unit, (*reach)->store, metadata_kind(unit, KEPT_STORE));
    }
    arena_free(&scratch);
}
