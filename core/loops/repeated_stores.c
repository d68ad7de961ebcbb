/* Stores of one iteration that may each meet another iteration's: one statement of a callee that is
 * reached several times, or stores that reach past a running sum. Lockstep would put a later
 * iteration's first store before an earlier one's second, so lanes take turns. */
#include "loops/orderer.h"

#include <stdlib.h>

struct stores {
    /* One call may reach a statement in several ways: by recursion, or from several places. */
    bool is_repeated;
    /* Of the stores whose order matters. */
    bool through_parameters, elsewhere;
    /* Some pointer that it is given is indexed. */
    bool has_indices;
};

/* Its line and column, as a key; null if it has none. */
static const void *statement_of(LLVMValueRef inst) {
    uintptr_t line = LLVMGetDebugLocLine(inst);
    return line ? (const void *)(line << 32 | LLVMGetDebugLocColumn(inst)) : NULL;
}

static bool ends_free_update(const struct sharing *sharing, LLVMValueRef store) {
    enum { FARTHEST = 32 };
    LLVMValueRef inst = store;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetPreviousInstruction(inst)); step++)
        if (LLVMIsALoadInst(inst) && may_be_twins(address_of(inst), address_of(store)) &&
            is_order_free(sharing, inst, store))
            return true;
    return false;
}

static bool has_vector_body(LLVMValueRef call) {
    return callee_of(call) && !is_scalar_only(callee_of(call)) && has_side_effects(call);
}

static bool may_write_through(LLVMValueRef function, unsigned parameter) {
    return !LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind("readonly")) &&
           !LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind("readnone"));
}

/* A constant step counts if the result is passed on, since a recursion can repeat it. */
static bool indexes_writable_parameter(const struct sharing *sharing, LLVMValueRef inst) {
    int number = LLVMIsAGetElementPtrInst(inst) ? parameter_number(underlying_pointer(inst)) : -1;
    if (number < 0 || !may_write_through(function_of(inst), number)) return false;
    for_each_user (user, inst)
        if (callee_of(user) == function_of(inst)) return true;
    return offsets_of(sharing->unit, sharing->arena, inst).indices.count;
}

struct search {
    const struct sharing *sharing;
    struct stores found;
    /* A function maps to itself while it is being searched, and to this search afterwards. */
    struct map states;
    /* From each statement to its first store. */
    struct map statements;
};

/* The pieces of a struct are no copies. */
static bool copies_earlier_store(struct search *search, LLVMValueRef store) {
    const void *statement = statement_of(store);
    LLVMValueRef first = statement ? map_get(&search->statements, statement) : NULL;
    if (statement && !first) map_set(&search->statements, statement, store);
    struct address_reader reader = {search->sharing->unit, search->sharing->arena,
                                    .is_lenient = false};
    return first && !constant_distance(read_address(&reader, address_of(first)),
                                       read_address(&reader, address_of(store)), &(int64_t){0});
}

static void search_store(struct search *search, LLVMValueRef store) {
    if (!is_plain_access(store) || ends_free_update(search->sharing, store)) return;
    LLVMValueRef origin = origin_of(search->sharing->arena, address_of(store));
    if (LLVMIsAAllocaInst(origin)) return;
    *(LLVMIsAArgument(origin) || !origin ? &search->found.through_parameters
                                         : &search->found.elsewhere) = true;
    search->found.is_repeated |= copies_earlier_store(search, store);
}

static void search_function(struct search *search, LLVMValueRef function) {
    search->found.is_repeated |= map_get(&search->states, function) == function;
    if (map_get(&search->states, function)) return;
    map_set(&search->states, function, function);
    for_each_instruction (inst, function) {
        if (has_vector_body(inst)) search_function(search, callee_of(inst));
        search->found.has_indices |= indexes_writable_parameter(search->sharing, inst);
        if (LLVMIsAStoreInst(inst)) search_store(search, inst);
    }
    map_set(&search->states, function, search);
}

/* The first argument through which the callee may write what other iterations do, or null. */
static LLVMValueRef shared_argument(const struct sharing *sharing, LLVMValueRef call,
                                    bool is_indexed) {
    for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), LLVMCountParams(callee_of(call)));
         i++) {
        LLVMValueRef pointer = operand(call, i);
        if (kind_of(pointer) != LLVMPointerTypeKind || local_at(sharing->shapes, pointer) ||
            !may_write_through(callee_of(call), i))
            continue;
        int64_t stride = shape_of(sharing->shapes, pointer).stride;
        if (!is_own_place(sharing, pointer) ||
            (is_indexed && stride && llabs(stride) < SHORTEST_JUMP))
            return pointer;
    }
    return NULL;
}

/* A call that stores to shared memory: into this array, or to places of its own choice if null. */
struct storing_call {
    LLVMValueRef call, array;
};

static void order_calls(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    struct arena *arena = sharing->arena;
    ARRAY_OF(struct storing_call) calls = {0};
    for_each_instruction (call, sharing->loop->body) {
        if (!has_vector_body(call) || is_foreach_call(call)) continue;
        struct search search = {sharing, .states = {.arena = arena},
                                .statements = {.arena = arena}};
        search_function(&search, callee_of(call));
        LLVMValueRef array = NULL;
        if (!search.found.elsewhere) {
            if (search.found.through_parameters)
                array = shared_argument(sharing, call, search.found.has_indices);
            if (!array) continue;
            array = underlying_pointer(array);
        }
        if (search.found.is_repeated || node_of(sharing->shapes->cfg, call)->loop)
            add_section(orderer, (value_list){&call, 1, 0}, true);
        for (unsigned i = calls.count; i--;) {
            if (callee_of(calls.at[i].call) != callee_of(call) || calls.at[i].array != array)
                continue;
            add_section(orderer, (value_list){VALUES(calls.at[i].call, call), 0}, true);
            break;
        }
        push(arena, calls, {call, array});
    }
}

/* Also memmove and memset, where they have not become stores. */
static void order_memcpy_in_loops(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    for_each_instruction (inst, sharing->loop->body)
        if (LLVMIsAMemIntrinsic(inst) && node_of(sharing->shapes->cfg, inst)->loop &&
            !local_at(sharing->shapes, operand(inst, 0)) &&
            !is_own_place(sharing, operand(inst, 0)))
            add_section(orderer, (value_list){&inst, 1, 0}, true);
}

/* The parts of a struct cannot meet each other. */
static bool are_fields(const struct family *family) {
    for_each (term, family->terms)
        if (family->high - family->low > llabs(term->scale)) return false;
    return family->terms.count;
}

static bool may_be_shared(struct orderer *orderer, struct family *family,
                          const struct access *store) {
    struct sharing *sharing = orderer->sharing;
    if (!family->is_irregular) return !is_linear(family) && !is_free_update(orderer, store->inst);
    return !is_own_place(sharing, address_of(store->inst)) || may_stray(sharing, family);
}

/* As when each iteration writes four bytes and keeps one to four of them. */
static void order_overruns(struct orderer *orderer, family_list relatives) {
    struct sharing *sharing = orderer->sharing;
    value_list stores = {0};
    bool overruns = false, is_repeated = false;
    for_each (family, relatives)
        for_each (access, (*family)->accesses) {
            bool moves = access->is_store && is_at_moving_sum(sharing, access->inst);
            if (!access->is_store || !((*family)->is_irregular || moves)) continue;
            push(sharing->arena, stores, access->inst);
            is_repeated |= moves;
            overruns |= may_overrun(sharing, access->inst) &&
                        (moves || relatives.count > 1 || !are_fields(*family));
        }
    if (overruns && (is_repeated || stores.count > 1)) add_section(orderer, stores, true);
}

struct copy {
    struct family *family;
    const struct access *store;
};
typedef ARRAY_OF(struct copy) copy_list;

static void order_copies(struct orderer *orderer, copy_list copies) {
    struct sharing *sharing = orderer->sharing;
    struct map is_member = {.arena = sharing->arena}, has_irregular = {.arena = sharing->arena};
    for_each (copy, copies) {
        if (!may_be_shared(orderer, copy->family, copy->store)) continue;
        map_add(&is_member, copy->store->inst);
        if (copy->family->is_irregular) map_add(&has_irregular, copy->family->relatives);
    }
    value_list members = {0};
    /* Within a regular family or a struct, it is known which stores meet. */
    const struct family *only_family = NULL;
    for_each (copy, copies) {
        if (!map_get(&has_irregular, copy->family->relatives) &&
            !map_get(&is_member, copy->store->inst))
            continue;
        only_family = !members.count || only_family == copy->family ? copy->family : NULL;
        push(sharing->arena, members, copy->store->inst);
    }
    if (members.count > 1 &&
        (!only_family || (only_family->is_irregular && !are_fields(only_family))))
        add_section(orderer, members, true);
}

static void order_repeated_statements(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    ARRAY_OF(copy_list *) statements = {0};
    struct map by_statement = {.arena = sharing->arena};
    for_each (family, sharing->families)
        for_each (access, (*family)->accesses) {
            const void *statement = access->is_store ? statement_of(access->inst) : NULL;
            if (!statement) continue;
            copy_list *copies = map_get(&by_statement, statement);
            if (!copies) {
                map_set(&by_statement, statement, copies = new_array(sharing->arena, copy_list, 1));
                push(sharing->arena, statements, copies);
            }
            push(sharing->arena, *copies, {*family, access});
        }
    for_each (copies, statements)
        if ((*copies)->count > 1) order_copies(orderer, **copies);
}

void order_repeated_stores(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    order_repeated_statements(orderer);
    for_each (family, sharing->families)
        if (*family == (*family)->relatives->at[0]) order_overruns(orderer, *(*family)->relatives);
    order_calls(orderer);
    order_memcpy_in_loops(orderer);
}
