/* Recognise a minimum or maximum that is written with a comparison, and the locals that are
 * assigned along with it. It must take a candidate only where a comparison with its current value
 * has found that candidate better, and nothing else may depend on those comparisons. */
#include "loops/chain.h"
#include "support/edit.h"

enum { DEEPEST_CONDITION = 8 };

/* What a comparison of a candidate with the current value has shown. */
struct decision {
    LLVMValueRef candidate, current;
    enum combiner combiner;
    bool accepts_ties, accepts_nan;
};

struct matcher {
    struct arena *arena;
    const struct chain *chain;
    const struct shapes *traced;
    struct decision first;
    struct map visited;
    /* From each choice that only passes a won candidate on, to the contest that it serves. */
    struct map contest_around;
};

static bool read_comparison(const struct matcher *matcher, LLVMValueRef comparison, bool truth,
                            struct decision *decision) {
    /* The bits of LLVM's floating predicates. */
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };
    static const unsigned integer_relations[] = {GREATER, GREATER | EQUAL, LESS, LESS | EQUAL};
    bool is_integer = LLVMIsAICmpInst(comparison), is_unsigned = false;
    unsigned relation;
    if (is_integer) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
        if (predicate < LLVMIntUGT || kind_of(operand(comparison, 0)) != LLVMIntegerTypeKind)
            return false;
        relation = integer_relations[(predicate - LLVMIntUGT) % 4];
        is_unsigned = predicate < LLVMIntSGT;
    } else {
        relation = LLVMGetFCmpPredicate(comparison);
    }
    if (!truth) relation ^= EQUAL | GREATER | LESS | (is_integer ? 0 : UNORDERED);
    bool is_left = is_link(matcher->chain, without_extensions(operand(comparison, 1)));
    LLVMValueRef candidate = operand(comparison, !is_left), current = operand(comparison, is_left);
    if (!is_link(matcher->chain, without_extensions(current)) ||
        !(relation & GREATER) == !(relation & LESS) || !fits_chain(matcher->chain, candidate))
        return false;
    bool is_max = !(relation & GREATER) != is_left;
    is_unsigned |= is_integer && is_zero_extended(matcher->chain) &&
                   LLVMTypeOf(current) != LLVMTypeOf(matcher->chain->load);
    *decision = (struct decision){without_extensions(candidate), without_extensions(current),
                                  (is_unsigned ? COMBINE_UNSIGNED_MIN : COMBINE_MIN) + is_max,
                                  relation & EQUAL, relation & UNORDERED};
    return true;
}

/* Whether `condition` being `truth` implies a decision. */
static bool read_condition(const struct matcher *matcher, LLVMValueRef condition, bool truth,
                           struct decision *decision, unsigned depth) {
    if (!depth || !LLVMIsAInstruction(condition)) return false;
    if (LLVMIsACmpInst(condition)) return read_comparison(matcher, condition, truth, decision);
    LLVMOpcode opcode = opcode_of(condition);
    if (opcode == LLVMXor && LLVMIsConstant(operand(condition, 1)))
        return read_condition(matcher, operand(condition, 0),
                              truth == LLVMIsNull(operand(condition, 1)), decision, depth - 1);
    unsigned other = 1;
    if (opcode == LLVMSelect) {
        LLVMValueRef shortcut = operand(condition, truth ? 2 : 1);
        if (!LLVMIsAConstantInt(shortcut) || LLVMIsNull(shortcut) != truth) return false;
        other = truth ? 1 : 2;
    } else if (opcode != (truth ? LLVMAnd : LLVMOr)) {
        return false;
    }
    /* The rest of the condition must not depend on the current value. */
    bool is_first = !is_uniform(shape_of(matcher->traced, operand(condition, 0)));
    return is_uniform(shape_of(matcher->traced, operand(condition, is_first ? other : 0))) &&
           read_condition(matcher, operand(condition, is_first ? 0 : other), truth, decision,
                          depth - 1);
}

static bool read_edge(const struct matcher *matcher, const struct node *from, const struct node *to,
                      struct decision *decision) {
    if (from->successors.count != 2) return false;
    LLVMValueRef condition = branch_condition(from);
    return read_condition(matcher, condition, from->successors.at[0] == to, decision,
                          DEEPEST_CONDITION);
}

/* LLVM copies the comparison into each way of a condition that comes before it. */
static bool read_all_edges(const struct matcher *matcher, const struct node *to,
                           struct decision *decision) {
    for_each (source, to->predecessors) {
        struct decision own;
        if (!has_entry_lanes(matcher->traced, *source)) return false;
        if (!read_edge(matcher, *source, to, &own)) return false;
        if (source == to->predecessors.at) *decision = own;
        if (own.candidate != decision->candidate || own.current != decision->current ||
            own.combiner != decision->combiner || own.accepts_ties != decision->accepts_ties ||
            own.accepts_nan != decision->accepts_nan)
            return false;
    }
    return to->predecessors.count > 1;
}

/* The decision under which a phi or select takes this alternative, if there is one. */
static bool read_choice(const struct matcher *matcher, LLVMValueRef choice, unsigned position,
                        struct decision *decision) {
    if (LLVMIsASelectInst(choice))
        return read_condition(matcher, operand(choice, 0), position == 1, decision,
                              DEEPEST_CONDITION);
    const struct cfg *cfg = matcher->traced->cfg;
    const struct node *to = node_of(cfg, choice),
                      *from = node_of_block(cfg, LLVMGetIncomingBlock(choice, position));
    if (read_edge(matcher, from, to, decision) || read_all_edges(matcher, from, decision))
        return true;
    for (; from->dominator && !has_entry_lanes(matcher->traced, from); from = from->dominator)
        if (way_in(from) && read_edge(matcher, from->dominator, from, decision)) return true;
    return false;
}

static bool agrees(struct matcher *matcher, struct decision decision) {
    if (!is_uniform(shape_of(matcher->traced, decision.candidate))) return false;
    if (!matcher->first.candidate) matcher->first = decision;
    return decision.combiner == matcher->first.combiner &&
           decision.accepts_nan == matcher->first.accepts_nan;
}

static bool gives_candidate(const struct matcher *matcher, LLVMValueRef value,
                            LLVMValueRef candidate) {
    int64_t x, y;
    LLVMValueRef plain = without_extensions(value);
    if (plain == candidate || (is_const_int(plain, &x) && is_const_int(candidate, &y) && x == y))
        return true;
    /* The candidate is known to fit. */
    return LLVMTypeOf(value) == LLVMTypeOf(matcher->chain->load) &&
           kind_of(value) == LLVMIntegerTypeKind && bits_of(candidate) > bits_of(value) &&
           have_same_low_bits(value, candidate, bits_of(value), DEEPEST_CONDITION);
}

/* Whether the current value decides which alternative is taken. */
static bool is_contest(const struct matcher *matcher, LLVMValueRef choice) {
    if (LLVMIsASelectInst(choice))
        return !is_uniform(shape_of(matcher->traced, operand(choice, 0)));
    const struct node *node = node_of(matcher->traced->cfg, choice);
    return matcher->traced->blocks[node->order].is_join ||
           (is_header(node) && matcher->traced->loops[node->loop->number].has_divergent_latches);
}

static LLVMValueRef without_link_casts(const struct matcher *matcher, LLVMValueRef value) {
    while (is_link(matcher->chain, value) && LLVMIsACastInst(value)) value = operand(value, 0);
    return value;
}

/* Whether one test of the current value leads to this alternative of a phi, and no second one. */
static bool follows_one_test(const struct matcher *matcher, LLVMValueRef phi, unsigned position) {
    const struct shapes *traced = matcher->traced;
    const struct node *from = node_of_block(traced->cfg, LLVMGetIncomingBlock(phi, position)),
                      *lanes = traced->blocks[from->order].lanes;
    return !lanes->parent ||
           (!traced->blocks[from->order].branch_diverges && has_entry_lanes(traced, lanes->parent));
}

/* A contest must give its candidate where that has won, and otherwise the value that it was
 * compared with. Choices that do not depend on that value may stand between, as in "x > best &&
 * valid". */
struct contest {
    LLVMValueRef choice, current;
};

static bool match_alternatives(struct matcher *matcher, struct contest contest, LLVMValueRef choice,
                               const struct decision *around, unsigned depth) {
    for (unsigned i = first_alternative(choice); i < operand_count(choice); i++) {
        LLVMValueRef value = without_link_casts(matcher, operand(choice, i));
        if (value == contest.current || LLVMIsUndef(value)) continue;
        struct decision own;
        const struct decision *decision = around;
        if (!decision && read_choice(matcher, choice, i, &own)) decision = &own;
        if (!decision || without_link_casts(matcher, decision->current) != contest.current ||
            (LLVMIsAPHINode(choice) && !follows_one_test(matcher, choice, i)))
            return false;
        if (!is_link(matcher->chain, value)) {
            if (!gives_candidate(matcher, value, decision->candidate) ||
                !agrees(matcher, *decision))
                return false;
        } else if (map_get(&matcher->contest_around, value) != contest.choice) {
            if (!depth || !is_choice(value) || is_contest(matcher, value)) return false;
            map_set(&matcher->contest_around, value, contest.choice);
            if (!match_alternatives(matcher, contest, value, decision, depth - 1)) return false;
        }
    }
    return true;
}

static bool match_contest(struct matcher *matcher, LLVMValueRef choice) {
    for (unsigned i = first_alternative(choice); i < operand_count(choice); i++) {
        struct decision decision;
        if (!read_choice(matcher, choice, i, &decision)) continue;
        struct contest contest = {choice, without_link_casts(matcher, decision.current)};
        return match_alternatives(matcher, contest, choice, NULL, DEEPEST_CONDITION);
    }
    return only_source(choice);
}

static bool stays_in_contest(const struct matcher *matcher, LLVMValueRef value,
                             LLVMValueRef contest) {
    for_each_user (user, value)
        if (LLVMIsACastInst(user)
                ? !stays_in_contest(matcher, user, contest)
                : user != contest && map_get(&matcher->contest_around, user) != contest)
            return false;
    return true;
}

static bool match_plain_choice(const struct matcher *matcher, LLVMValueRef choice) {
    LLVMValueRef contest = map_get(&matcher->contest_around, choice);
    if (contest) return stays_in_contest(matcher, choice, contest);
    for (unsigned i = first_alternative(choice); i < operand_count(choice); i++)
        if (!is_link(matcher->chain, operand(choice, i)) && !LLVMIsUndef(operand(choice, i)))
            return false;
    return true;
}

/* A loop that the current value can end would miss the candidates that a lane's copy does not. */
static bool match_choices(struct matcher *matcher) {
    const struct shapes *traced = matcher->traced;
    for_each (link, matcher->chain->links) {
        for (const struct loop *loop = node_of(traced->cfg, *link)->loop; loop; loop = loop->parent)
            if (traced->loops[loop->number].is_divergent) return false;
        if (is_choice(*link) && is_contest(matcher, *link) && !match_contest(matcher, *link))
            return false;
    }
    for_each (link, matcher->chain->links)
        if (is_choice(*link)
                ? !is_contest(matcher, *link) && !match_plain_choice(matcher, *link)
                : LLVMIsATruncInst(*link) && bits_of(*link) < bits_of(matcher->chain->load))
            return false;
    return true;
}

static bool match_intrinsic(struct matcher *matcher, LLVMValueRef call) {
    enum combiner combiner;
    if (!is_integer_extreme(call, &combiner)) return false;
    bool is_left = is_link(matcher->chain, operand(call, 1));
    if (combiner < COMBINE_UNSIGNED_MIN && LLVMTypeOf(call) != LLVMTypeOf(matcher->chain->load) &&
        is_zero_extended(matcher->chain))
        combiner += COMBINE_UNSIGNED_MIN - COMBINE_MIN;
    LLVMValueRef candidate = operand(call, !is_left);
    return fits_chain(matcher->chain, candidate) &&
           agrees(matcher, (struct decision){.candidate = without_extensions(candidate),
                                             .combiner = combiner});
}

/* Whether `other` is assigned exactly where `best` is. Notes how ties fall there. */
static bool moves_with(struct matcher *matcher, const struct chain *chain, LLVMValueRef best,
                       LLVMValueRef other, unsigned *tie_rules) {
    best = without_link_casts(matcher, best);
    if (!is_link(matcher->chain, best) || !is_link(chain, other))
        return !is_link(matcher->chain, best) && !is_link(chain, other) &&
               is_uniform(shape_of(matcher->traced, other));
    if (best == matcher->chain->load || other == chain->load)
        return best == matcher->chain->load && other == chain->load;
    if (map_get(&matcher->visited, other)) return map_get(&matcher->visited, other) == best;
    map_set(&matcher->visited, other, best);

    for (unsigned i = first_alternative(other); i < operand_count(other); i++) {
        struct decision decision = {0};
        bool is_assignment = !is_link(chain, operand(other, i));
        if (is_assignment && read_choice(matcher, other, i, &decision))
            *tie_rules |= 1u << decision.accepts_ties;
        LLVMValueRef twin;
        if (LLVMIsACallInst(best)) {
            bool is_left = is_link(matcher->chain, operand(best, 1));
            twin = operand(best, is_assignment != is_left);
            if (is_assignment && (decision.candidate != without_extensions(twin) ||
                                  decision.current != without_extensions(operand(best, is_left)) ||
                                  !agrees(matcher, decision)))
                return false;
        } else if (LLVMIsAPHINode(best) && LLVMIsAPHINode(other) &&
                   block_of(best) == block_of(other)) {
            twin = incoming_from(best, LLVMGetIncomingBlock(other, i));
        } else if (LLVMIsASelectInst(best) && LLVMIsASelectInst(other) &&
                   operand(best, 0) == operand(other, 0)) {
            twin = operand(best, i);
        } else {
            return false;
        }
        if (!moves_with(matcher, chain, twin, operand(other, i), tie_rules)) return false;
    }
    return true;
}

static struct carried *carried_stored_by(const struct foreach *loop, LLVMValueRef effect) {
    for_each (carried, loop->carried)
        if (LLVMIsAStoreInst(effect) &&
            address_of(effect) == body_parameter(loop, carried->parameter))
            return carried;
    return NULL;
}

static bool match_companions(struct matcher *matcher, struct foreach *loop,
                             struct carried *extreme) {
    value_list effects = traced_effects(matcher->traced, matcher->chain);
    unsigned tie_rules = 0;
    for_each (effect, effects) {
        struct carried *companion = carried_stored_by(loop, *effect);
        if (!companion || companion->kind == CARRIED_COMPANION ||
            companion->kind == CARRIED_PER_STEP)
            return false;
        struct chain chain = find_chain(matcher->arena, address_of(*effect));
        if (chain.operations.count || chain.has_casts || chain.reads.count ||
            !moves_with(matcher, &chain, operand(matcher->chain->store, 0), operand(*effect, 0),
                        &tie_rules))
            return false;
        companion->kind = CARRIED_COMPANION;
        companion->partner = extreme;
        extreme->partner = companion;
    }
    extreme->prefers_later = tie_rules ? tie_rules == 2 : matcher->first.accepts_ties;
    return tie_rules != 3;
}

bool classify_extreme(struct unit *unit, struct foreach *loop, struct carried *carried,
                      const struct chain *chain) {
    if (!chain->load || !chain->store || chain->links.count < 2) return false;
    struct matcher matcher = {unit->arena, chain, trace_carried(unit, loop, carried),
                              .visited = {.arena = unit->arena},
                              .contest_around = {.arena = unit->arena}};
    if (!match_choices(&matcher)) return false;
    for_each (operation, chain->operations)
        if (!match_intrinsic(&matcher, *operation)) return false;
    if (!matcher.first.candidate || !match_companions(&matcher, loop, carried)) return false;
    carried->kind = CARRIED_EXTREME;
    carried->combiner = matcher.first.combiner;
    carried->drops_nan = matcher.first.accepts_nan;
    return true;
}
