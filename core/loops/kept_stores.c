/* A store at a running sum in an inner loop is kept if the sum then moves past all that it wrote.
 * The next iteration may overwrite any other, and in lockstep would do so too early. */
#include "analysis/induction.h"
#include "loops/accesses.h"
#include "loops/chain.h"

struct prover {
    const struct shapes *shapes;
    const struct chain *chain;
    struct address_reader reader;
    /* 1 if the sum only grows, and -1 if it only shrinks. */
    int64_t direction;
};

/* Where a store's copies lie, in bytes from the place that the link stands for. */
struct reach {
    LLVMValueRef link;
    /* The bytes for each unit of the link. */
    polynomial unit;
    polynomial low, high;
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
static LLVMValueRef advance_after(const struct prover *prover, LLVMValueRef link,
                                  LLVMValueRef store) {
    struct sequel sequel = sequel_of(prover->shapes, store, link);
    LLVMValueRef advance = NULL;
    for_each_user (user, link) {
        if (!goes_on_through(prover, sequel, link, user)) continue;
        if (advance || is_choice(user) || user == prover->chain->store) return NULL;
        advance = user;
    }
    return may_roll_back(prover, sequel, link) ? NULL : advance;
}

/* In units of the link, or in bytes if that is a pointer. */
static polynomial amount_of(struct prover *prover, LLVMValueRef advance, LLVMValueRef link) {
    struct arena *arena = prover->reader.arena;
    if (kind_of(link) == LLVMPointerTypeKind) {
        struct address next = read_address(&prover->reader, advance);
        add_constant(arena, &next.terms, next.offset);
        return next.terms;
    }
    polynomial amount = read_polynomial(&prover->reader, advance);
    add_term(arena, &amount, (struct term){1, 1, {{link, false}}}, -1);
    return amount;
}

static bool is_kept(struct prover *prover, LLVMValueRef store) {
    struct arena *arena = prover->reader.arena;
    struct address address = read_address(&prover->reader, address_of(store));
    struct reach reach = {0};
    if (is_link(prover->chain, address.base))
        add_to_reach(prover, &reach, (struct term){1, 1, {{address.base, false}}});
    else if (!is_same_throughout(prover->shapes, address.base))
        return false;
    for_each (term, address.terms)
        if (!add_to_reach(prover, &reach, *term)) return false;
    if (!reach.unit.count || !are_same_throughout(prover->shapes, reach.unit)) return false;
    int64_t direction = reach.unit.at[0].scale < 0 ? -prover->direction : prover->direction;
    LLVMValueRef advance = advance_after(prover, reach.link, store);
    polynomial spare = {0};
    if (!advance || !are_same_throughout(prover->shapes, direction > 0 ? reach.low : reach.high) ||
        !add_product(arena, &spare, reach.unit, amount_of(prover, advance, reach.link), direction))
        return false;
    for_each (term, reach.high) add_term(arena, &spare, *term, -1);
    for_each (term, reach.low) add_term(arena, &spare, *term, 1);
    return spare.count == 1 && !spare.at[0].count &&
           spare.at[0].scale >= (int64_t)accessed_bytes(prover->shapes->unit, store);
}

void mark_kept_stores(struct unit *unit, const struct foreach *loop, const struct chain *chain) {
    int64_t direction = direction_of(chain, chain->operations.at[0]);
    for_each (operation, chain->operations)
        if (direction_of(chain, *operation) != direction) return;
    if (!count_loops(loop->body)) return;
    struct arena scratch = {0};
    struct prover prover = {analyse_body(unit, &scratch, loop, ONE_ROW),
                            chain,
                            {unit, &scratch, .is_lenient = true},
                            direction};
    for_each (node, prover.shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if ((*node)->loop && LLVMIsAStoreInst(inst) && is_kept(&prover, inst))
                set_flag_metadata(unit, inst, metadata_kind(unit, KEPT_STORE));
    arena_free(&scratch);
}
