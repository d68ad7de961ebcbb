/* Finds records and their packs, from the stores upwards, and weighs them. */
#include "widen/records.h"
#include "widen/cost.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PACKS = 256, MOST_KINDS = 3, MOST_REPEATED = 4 };

struct planner {
    const struct shapes *shapes;
    struct arena *arena;
    struct address_reader reader;
    struct record *record;
    /* What lies between the record and the write before it, from the last. */
    value_list stretch;
    struct map is_in_stretch;
    ARRAY_OF(struct source *) sources;
    /* From a load to its address. */
    struct map addresses;
    /* The packs that may still be followed. */
    unsigned room;
};

/* In elements; 0 unless the lanes lie evenly and close together in shared memory. */
static int64_t stride_of(const struct shapes *shapes, LLVMValueRef access) {
    if (!is_plain_access(access) || !is_packable(shapes->unit, accessed_type(access)) ||
        accessed_type(access) == pointer_type(shapes->unit) || local_at(shapes, address_of(access)))
        return 0;
    struct shape shape = shape_of(shapes, address_of(access));
    int64_t bytes = (int64_t)accessed_bytes(shapes->unit, access);
    return shape.kind == SHAPE_LINEAR && shape.stride % bytes == 0 &&
                   llabs(shape.stride / bytes) <= MOST_FIELDS
               ? shape.stride / bytes
               : 0;
}

static struct address address_read(struct planner *planner, LLVMValueRef access) {
    struct address *address = map_get(&planner->addresses, access);
    if (!address) {
        map_set(&planner->addresses, access,
                address = new_array(planner->arena, struct address, 1));
        *address = read_address(&planner->reader, address_of(access));
    }
    return *address;
}

static bool find_place(struct planner *planner, LLVMValueRef origin, LLVMValueRef access,
                       int64_t *place) {
    int64_t bytes = (int64_t)accessed_bytes(planner->shapes->unit, access), distance;
    if (accessed_type(origin) != accessed_type(access) ||
        stride_of(planner->shapes, origin) != stride_of(planner->shapes, access) ||
        !constant_distance(address_read(planner, origin), address_read(planner, access), &distance))
        return false;
    *place = distance / bytes;
    return distance % bytes == 0;
}

/* Whether the stores from `first` on fill a record. */
static bool read_stores(struct planner *planner, LLVMValueRef first, struct record *record) {
    int64_t fields = LLVMIsAStoreInst(first) ? stride_of(planner->shapes, first) : 0, lowest = 0,
            places[MOST_FIELDS];
    LLVMValueRef stores[MOST_FIELDS], store = first;
    if (fields < 2) return false;
    for (int64_t i = 0; i < fields; i++, store = LLVMGetNextInstruction(store)) {
        if (!LLVMIsAStoreInst(store) || !find_place(planner, first, store, &places[i]))
            return false;
        stores[i] = store;
        lowest = MIN(lowest, places[i]);
    }
    *record = (struct record){.fields = fields, .last_store = stores[fields - 1]};
    for (int64_t i = 0; i < fields; i++) {
        if (places[i] - lowest >= fields || record->stores[places[i] - lowest]) return false;
        record->stores[places[i] - lowest] = stores[i];
    }
    return true;
}

static bool is_operation(const struct shapes *shapes, LLVMValueRef inst) {
    bool is_plain = LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || LLVMIsACmpInst(inst) ||
                    LLVMIsASelectInst(inst) || LLVMIsAUnaryOperator(inst) ||
                    LLVMIsAFreezeInst(inst) || (LLVMIsACallInst(inst) && is_lanewise_call(inst));
    return is_plain && has_vector_form(LLVMTypeOf(inst)) && has_vector_operation(inst) &&
           !is_trapping_division(inst) && !is_scalar_shape(shape_of(shapes, inst));
}

static unsigned kind_of_field(const struct planner *planner, LLVMValueRef value) {
    if (shape_of(planner->shapes, value).kind <= SHAPE_UNIFORM) return PACK_UNIFORM;
    if (!map_get(&planner->is_in_stretch, value)) return PACK_VECTORS;
    if (LLVMIsALoadInst(value))
        return stride_of(planner->shapes, value) ? PACK_LOADS : PACK_VECTORS;
    return is_operation(planner->shapes, value) ? PACK_OPERATION : PACK_VECTORS;
}

static bool are_same_operation(LLVMValueRef a, LLVMValueRef b) {
    if ((opcode_of(a) != opcode_of(b) && !(is_floating_sum(a) && is_floating_sum(b))) ||
        LLVMTypeOf(operand(a, 0)) != LLVMTypeOf(operand(b, 0)) ||
        LLVMGetICmpPredicate(a) != LLVMGetICmpPredicate(b) ||
        LLVMGetFCmpPredicate(a) != LLVMGetFCmpPredicate(b) ||
        (LLVMCanValueUseFastMathFlags(a) && LLVMGetFastMathFlags(a) != LLVMGetFastMathFlags(b)))
        return false;
    /* This compares callees too. */
    for (unsigned i = count_vector_operands(a); i < operand_count(a); i++)
        if (operand(a, i) != operand(b, i)) return false;
    return true;
}

static bool are_alike(struct planner *planner, LLVMValueRef a, LLVMValueRef b) {
    unsigned kind = kind_of_field(planner, a);
    int64_t place;
    if (kind != kind_of_field(planner, b) || LLVMTypeOf(a) != LLVMTypeOf(b)) return false;
    if (kind == PACK_LOADS)
        return find_place(planner, a, b, &place) &&
               llabs(place) < llabs(stride_of(planner->shapes, a));
    return kind != PACK_OPERATION || are_same_operation(a, b);
}

static unsigned count_kinds(struct planner *planner, const struct pack *pack) {
    LLVMValueRef models[MOST_FIELDS];
    unsigned count = 0;
    for (unsigned i = 0; i < planner->record->fields; i++) {
        unsigned known = 0;
        if (!pack->values[i]) continue;
        while (known < count && !are_alike(planner, models[known], pack->values[i])) known++;
        if (known == count) models[count++] = pack->values[i];
    }
    return count;
}

static unsigned count_distinct(const struct record *record, const struct pack *pack) {
    unsigned count = 0;
    for (unsigned i = 0; i < record->fields; i++)
        count += pack->values[i] && first_field_with(pack, pack->values[i]) == i;
    return count;
}

/* Whether it costs little to compute the value once for each field. */
static bool is_light(const struct planner *planner, LLVMValueRef value, unsigned *room) {
    unsigned kind = kind_of_field(planner, value);
    if (kind == PACK_UNIFORM) return true;
    if (kind == PACK_VECTORS || cost_of(planner->shapes, value) > *room) return false;
    *room -= cost_of(planner->shapes, value);
    for (unsigned i = 0; kind == PACK_OPERATION && i < count_vector_operands(value); i++)
        if (!is_light(planner, operand(value, i), room)) return false;
    return true;
}

static bool repeats_much_work(const struct planner *planner, const struct pack *pack) {
    unsigned present = 0;
    for (unsigned i = 0; i < planner->record->fields; i++) present += pack->values[i] != NULL;
    return 2 * count_distinct(planner->record, pack) <= present &&
           !is_light(planner, pack->model, &(unsigned){MOST_REPEATED});
}

static struct pack *pack_of(struct planner *planner, const LLVMValueRef *values);

static void split_by_kind(struct planner *planner, struct pack *pack) {
    LLVMValueRef parts[2][MOST_FIELDS] = {{0}};
    for (unsigned i = 0; i < planner->record->fields; i++)
        if (pack->values[i])
            parts[!are_alike(planner, pack->model, pack->values[i])][i] = pack->values[i];
    for (unsigned i = 0; i < 2; i++) pack->operands[i] = pack_of(planner, parts[i]);
}

static bool is_negation(const struct planner *planner, LLVMValueRef value) {
    return value && opcode_of(value) == LLVMFNeg && kind_of_field(planner, value) == PACK_OPERATION;
}

static bool has_negation(const struct planner *planner, const struct pack *pack) {
    for (unsigned i = 0; i < planner->record->fields; i++)
        if (is_negation(planner, pack->values[i])) return true;
    return false;
}

static void split_off_signs(struct planner *planner, struct pack *pack) {
    LLVMValueRef values[MOST_FIELDS] = {0};
    for (unsigned i = 0; i < planner->record->fields; i++)
        values[i] =
            is_negation(planner, pack->values[i]) ? operand(pack->values[i], 0) : pack->values[i];
    pack->operands[0] = pack_of(planner, values);
}

static bool is_commutative(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMAnd || opcode == LLVMOr ||
           opcode == LLVMXor || opcode == LLVMFAdd || opcode == LLVMFMul ||
           calls_intrinsic(inst, "llvm.fmuladd");
}

static bool should_swap(struct planner *planner, LLVMValueRef model, LLVMValueRef value) {
    int gain = 0;
    for (unsigned i = 0; value != model && is_commutative(value) && i < 2; i++)
        gain += are_alike(planner, operand(model, i), operand(value, !i)) -
                are_alike(planner, operand(model, i), operand(value, i));
    return gain > 0;
}

static void pack_operands(struct planner *planner, struct pack *pack) {
    LLVMValueRef operands[MOST_LANEWISE_OPERANDS][MOST_FIELDS] = {{0}};
    unsigned count = count_vector_operands(pack->model);
    for (unsigned field = 0; field < planner->record->fields; field++) {
        LLVMValueRef value = pack->values[field];
        bool swaps = value && should_swap(planner, pack->model, value);
        for (unsigned i = 0; value && i < count; i++)
            operands[i][field] = operand(value, swaps && i < 2 ? !i : i);
    }
    for (unsigned i = 0; i < count; i++) pack->operands[i] = pack_of(planner, operands[i]);
}

/* Fails if two lanes could read one element, which a mask could not tell apart. */
static bool place_loads(struct planner *planner, struct pack *pack) {
    struct source *source = NULL;
    for_each (known, planner->sources)
        if (find_place(planner, (*known)->load, pack->model, &(int64_t){0})) source = *known;
    if (!source) {
        source = new_array(planner->arena, struct source, 1);
        *source = (struct source){pack->model, .stride = stride_of(planner->shapes, pack->model)};
        push(planner->arena, planner->sources, source);
    }
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (unsigned i = 0; i < planner->record->fields; i++) {
        if (!pack->values[i]) continue;
        if (!find_place(planner, source->load, pack->values[i], &pack->places[i])) return false;
        low = MIN(low, pack->places[i]), high = MAX(high, pack->places[i]);
    }
    source->low = MIN(source->low, low), source->high = MAX(source->high, high);
    pack->source = source;
    return high - low < llabs(source->stride);
}

static struct pack *pack_of(struct planner *planner, const LLVMValueRef *values) {
    struct record *record = planner->record;
    size_t bytes = record->fields * sizeof *values;
    for_each (known, record->packs)
        if (!memcmp((const void *)(*known)->values, (const void *)values, bytes)) return *known;
    struct pack *pack = new_array(planner->arena, struct pack, 1);
    memcpy((void *)pack->values, (const void *)values, bytes);
    for (unsigned i = 0; !pack->model; i++) pack->model = values[i];
    unsigned kinds = count_kinds(planner, pack);
    pack->kind = kinds > 1 ? PACK_BLEND : kind_of_field(planner, pack->model);
    if (kinds > MOST_KINDS || planner->room == 0 ||
        (pack->kind == PACK_OPERATION && repeats_much_work(planner, pack)) ||
        (pack->kind == PACK_LOADS && !place_loads(planner, pack)))
        pack->kind = PACK_VECTORS;
    if (pack->kind == PACK_BLEND && has_negation(planner, pack)) pack->kind = PACK_SIGNS;
    planner->room -= planner->room > 0;
    if (pack->kind == PACK_SIGNS) split_off_signs(planner, pack);
    if (pack->kind == PACK_BLEND) split_by_kind(planner, pack);
    if (pack->kind == PACK_OPERATION) pack_operands(planner, pack);
    push(planner->arena, record->packs, pack);
    return pack;
}

static void find_absorbed(struct planner *planner) {
    struct record *record = planner->record;
    struct map is_packed = {.arena = planner->arena}, is_absorbed = {.arena = planner->arena},
               is_needed = {.arena = planner->arena};
    for (unsigned i = 0; i < record->fields; i++) {
        map_add(&is_absorbed, record->stores[i]);
        for_each (each, record->packs) {
            const struct pack *pack = *each;
            if (pack->values[i] && pack->kind != PACK_BLEND)
                map_add(pack->kind == PACK_UNIFORM || pack->kind == PACK_VECTORS ? &is_needed
                                                                                 : &is_packed,
                        pack->values[i]);
        }
    }
    for_each (inst, planner->stretch) {
        bool is_used = !map_get(&is_packed, *inst) || map_get(&is_needed, *inst);
        for_each_user (user, *inst) is_used |= !map_get(&is_absorbed, user);
        if (is_used) continue;
        map_add(&is_absorbed, *inst);
        push(planner->arena, record->absorbed, *inst);
    }
}

static bool is_in_memory_order(const struct record *record, const struct pack *pack) {
    int64_t start = INT64_MAX;
    for (unsigned i = 0; i < record->fields; i++) {
        if (!pack->values[i]) continue;
        if (start != INT64_MAX && pack->places[i] - i != start) return false;
        start = pack->places[i] - i;
    }
    return pack->source->stride == record->fields;
}

/* For each field. A load, a blend or a change of sign takes half the time of other operations. */
static double cost_of_pack(const struct planner *planner, const struct pack *pack, bool is_masked) {
    const struct record *record = planner->record;
    switch (pack->kind) {
    case PACK_UNIFORM: return 0;
    case PACK_OPERATION: return cost_of(planner->shapes, pack->model);
    case PACK_SIGNS:
    case PACK_BLEND: return 0.5;
    case PACK_VECTORS: return count_distinct(record, pack) > 1 ? 2 : 1;
    case PACK_LOADS: break;
    }
    if (is_in_memory_order(record, pack)) return is_masked ? 1 : 0.5;
    double loads = MAX((double)llabs(pack->source->stride) / record->fields, 1);
    return is_masked ? 3 * loads : loads;
}

/* With the permutes that take records apart, or put them together. */
static unsigned usual_cost(const struct shapes *shapes, LLVMValueRef inst) {
    if (!is_plain_access(inst)) return cost_of(shapes, inst);
    int64_t stride = llabs(stride_of(shapes, inst));
    return stride == 1 ? 1 : stride <= 4 && accessed_bytes(shapes->unit, inst) >= 4 ? 3 : 4;
}

/* Registers grow in number with the elements. */
static unsigned width_of(const struct unit *unit, LLVMValueRef value) {
    unsigned bytes = size_of(unit, LLVMTypeOf(value));
    return LLVMIsACmpInst(value) || LLVMIsACastInst(value)
               ? MAX(bytes, size_of(unit, LLVMTypeOf(operand(value, 0))))
               : bytes;
}

static bool pays(const struct planner *planner, bool is_masked) {
    const struct record *record = planner->record;
    const struct unit *unit = planner->shapes->unit;
    double spent = (double)accessed_bytes(unit, record->last_store),
           saved = spent * record->fields * usual_cost(planner->shapes, record->last_store);
    for_each (inst, record->absorbed)
        saved += usual_cost(planner->shapes, *inst) * width_of(unit, *inst);
    for_each (pack, record->packs)
        spent += cost_of_pack(planner, *pack, is_masked) * width_of(unit, (*pack)->model);
    return record->fields * spent <= saved && record->absorbed.count;
}

static void plan_record(struct planner *planner, LLVMValueRef first_store) {
    for (LLVMValueRef inst = LLVMGetPreviousInstruction(first_store);
         inst && !has_side_effects(inst); inst = LLVMGetPreviousInstruction(inst)) {
        push(planner->arena, planner->stretch, inst);
        map_add(&planner->is_in_stretch, inst);
    }
    LLVMValueRef values[MOST_FIELDS] = {0};
    for (unsigned i = 0; i < planner->record->fields; i++)
        values[i] = operand(planner->record->stores[i], 0);
    pack_of(planner, values);
    find_absorbed(planner);
}

unsigned narrowest_in(const struct unit *unit, const struct record *record) {
    unsigned bytes = accessed_bytes(unit, record->last_store);
    for_each (pack, record->packs)
        if ((*pack)->kind == PACK_LOADS) bytes = MIN(bytes, accessed_bytes(unit, (*pack)->model));
    return bytes;
}

record_list plan_records(const struct shapes *shapes, struct arena *arena, LLVMBasicBlockRef block,
                         bool is_masked) {
    record_list records = {0};
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst;
         inst = LLVMGetNextInstruction(inst)) {
        struct record record;
        struct planner planner = {shapes,
                                  arena,
                                  {shapes->unit, arena, .is_lenient = false},
                                  &record,
                                  .is_in_stretch = {.arena = arena},
                                  .addresses = {.arena = arena},
                                  .room = MOST_PACKS};
        if (!read_stores(&planner, inst, &record)) continue;
        plan_record(&planner, inst);
        if (pays(&planner, is_masked)) push(arena, records, record);
        inst = record.last_store;
    }
    return records;
}
