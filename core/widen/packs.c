/* Writes a record's packs one chunk at a time. A chunk is a register's worth of the narrowest
 * elements, and may start at any field. */
#include "target/permute.h"
#include "widen/records.h"

enum { LONGEST_CHUNK = 64, NONE = -1 };

struct writer {
    struct widener *w;
    const struct record *record;
    unsigned row, size;
    /* Of the chunk's first element, counted through all the row's records. */
    unsigned first;
};

static unsigned field_at(const struct writer *writer, unsigned position) {
    return (writer->first + position) % writer->record->fields;
}

static unsigned lane_at(const struct writer *writer, unsigned position) {
    return (writer->first + position) / writer->record->fields;
}

static LLVMValueRef build_uniform(const struct writer *writer, const struct pack *pack) {
    struct widener *w = writer->w;
    LLVMValueRef fields = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(pack->model), MOST_FIELDS));
    int picks[LONGEST_CHUNK];
    bool is_splat = true;
    /* A field that is not needed may be a divisor. */
    for (unsigned i = 0; i < writer->record->fields; i++) {
        LLVMValueRef value = pack->values[i] ? pack->values[i] : pack->model;
        is_splat &= value == pack->model;
        fields = build_set_lane(w->unit, fields, scalar_of(w, value, writer->row), i);
    }
    for (unsigned i = 0; i < writer->size; i++) picks[i] = is_splat ? 0 : (int)field_at(writer, i);
    return build_permute(w->unit, fields, NULL, picks, writer->size);
}

/* Where `picks` is not NONE, takes that element of `added`. `result` may be null. */
static LLVMValueRef with_picks(struct unit *unit, LLVMValueRef result, LLVMValueRef added,
                               const int *picks, unsigned count) {
    added = build_permute(unit, added, NULL, picks, count);
    if (!result) return added;
    int choices[LONGEST_CHUNK];
    for (unsigned i = 0; i < count; i++) choices[i] = (int)(picks[i] == NONE ? i : count + i);
    return build_permute(unit, result, added, choices, count);
}

static LLVMValueRef build_interleaved(const struct writer *writer, const struct pack *pack) {
    LLVMValueRef result = NULL;
    for (unsigned field = 0; field < writer->record->fields; field++) {
        LLVMValueRef value = pack->values[field];
        if (!value || first_field_with(pack, value) != field) continue;
        int picks[LONGEST_CHUNK];
        for (unsigned i = 0; i < writer->size; i++)
            picks[i] = pack->values[field_at(writer, i)] == value ? (int)lane_at(writer, i) : NONE;
        result = with_picks(writer->w->unit, result, vector_of(writer->w, value, writer->row),
                            picks, writer->size);
    }
    return result;
}

static LLVMValueRef build_blended(const struct writer *writer, const struct pack *pack) {
    int picks[LONGEST_CHUNK];
    for (unsigned i = 0; i < writer->size; i++)
        picks[i] = pack->operands[1]->values[field_at(writer, i)] ? (int)i : NONE;
    return with_picks(writer->w->unit, pack->operands[0]->built, pack->operands[1]->built, picks,
                      writer->size);
}

/* A part of a chunk that comes from memory. Places count from the lowest that the row reads. */
struct reading {
    const struct pack *pack;
    unsigned start, count;
    int64_t lowest, total;
};

static int64_t place_at(const struct writer *writer, struct reading reading, unsigned position) {
    const struct pack *pack = reading.pack;
    unsigned field = field_at(writer, reading.start + position);
    if (!pack->values[field]) return NONE;
    return pack->places[field] + pack->source->stride * lane_at(writer, reading.start + position) -
           reading.lowest;
}

/* Each element takes the bit of its lane in `lanes`, or none. */
static LLVMValueRef spread_mask(const struct writer *writer, int *lanes, unsigned count) {
    LLVMValueRef mask = writer->w->mask.rows[writer->row];
    if (!mask) return NULL;
    for (unsigned i = 0; i < count; i++)
        if (lanes[i] == NONE) lanes[i] = (int)lanes_of(mask);
    return build_permute(writer->w->unit, mask, LLVMConstNull(LLVMTypeOf(mask)), lanes, count);
}

static struct transfer transfer_at(const struct writer *writer, LLVMValueRef access, int *lanes,
                                   unsigned count) {
    struct transfer transfer = transfer_for(writer->w, access, spread_mask(writer, lanes, count));
    transfer.source = NULL;
    transfer.lanes = count;
    return transfer;
}

static LLVMValueRef element_at(const struct writer *writer, LLVMValueRef access, int64_t place) {
    struct unit *unit = writer->w->unit;
    return build_offset(unit, scalar_of(writer->w, address_of(access), writer->row),
                        const_i64(unit, place * (int64_t)accessed_bytes(unit, access)));
}

/* Loads `size` elements from `start`, and adds those that the reading wants to `result`. */
static LLVMValueRef add_window(const struct writer *writer, struct reading reading,
                               LLVMValueRef result, int64_t start, unsigned size) {
    struct unit *unit = writer->w->unit;
    int picks[LONGEST_CHUNK], lanes[LONGEST_CHUNK];
    for (unsigned i = 0; i < size; i++) lanes[i] = NONE;
    for (unsigned i = 0; i < reading.count; i++) {
        int64_t place = place_at(writer, reading, i);
        bool is_inside = place != NONE && place >= start && place < start + size;
        picks[i] = is_inside ? (int)(place - start) : NONE;
        if (is_inside) lanes[picks[i]] = (int)lane_at(writer, reading.start + i);
    }
    LLVMValueRef load = reading.pack->source->load;
    struct transfer transfer = transfer_at(writer, load, lanes, size);
    return with_picks(
        unit, result,
        load_contiguous(unit, &transfer, element_at(writer, load, reading.lowest + start)), picks,
        reading.count);
}

/* Of the places from `least` on. With none, `low` is above `high`. */
struct span {
    int64_t low, high;
    /* NONE unless they are those of one load, which then starts here. */
    int64_t start;
    /* Each stays within its 16 bytes, if a load starts at a multiple of the count. */
    bool keeps_parts;
};

static struct span span_of(const struct writer *writer, struct reading reading, int64_t least) {
    struct span span = {INT64_MAX, NONE, NONE, true};
    int64_t part = CHUNK_BYTES / (int64_t)accessed_bytes(writer->w->unit, reading.pack->model);
    for (unsigned i = 0; i < reading.count; i++) {
        int64_t place = place_at(writer, reading, i);
        if (place < least) continue;
        span.start = span.high == NONE || span.start == place - i ? place - i : INT64_MIN;
        span.low = MIN(span.low, place), span.high = MAX(span.high, place);
        span.keeps_parts &= place % reading.count / part == i / part;
    }
    if (span.start < 0 || span.start + reading.count > reading.total) span.start = NONE;
    span.keeps_parts &= span.low / reading.count == span.high / reading.count;
    return span;
}

static bool is_read_in_halves(const struct unit *unit, struct reading reading, struct span span) {
    uint64_t bytes = accessed_bytes(unit, reading.pack->model);
    if (reading.count * bytes > unit->isa->register_bytes) return true;
    if (reading.count * bytes <= CHUNK_BYTES || span.keeps_parts) return false;
    if (unit->isa->level == ISA_AVX512) return bytes == 1 && !has_feature(unit, "avx512vbmi");
    return bytes < 4 || span.high - span.low >= reading.count;
}

static LLVMValueRef build_reading(const struct writer *writer, struct reading reading) {
    struct unit *unit = writer->w->unit;
    struct span span = span_of(writer, reading, 0);
    if (span.start != NONE) return add_window(writer, reading, NULL, span.start, reading.count);
    if (span.high == NONE)
        return LLVMGetPoison(LLVMVectorType(LLVMTypeOf(reading.pack->model), reading.count));
    if (is_read_in_halves(unit, reading, span)) {
        LLVMValueRef halves[2];
        reading.count /= 2;
        for (unsigned i = 0; i < 2; i++, reading.start += reading.count)
            halves[i] = build_reading(writer, reading);
        return build_concatenation(unit, halves, 2);
    }
    unsigned size = reading.count;
    /* A load can repeat 16 bytes through a register for nothing. */
    unsigned part = CHUNK_BYTES / accessed_bytes(unit, reading.pack->model);
    if (span.low / part == span.high / part) size = MIN(size, part);
    while (size > reading.total) size /= 2;
    LLVMValueRef result = NULL;
    while (span.high != NONE) {
        /* Other packs may share a window that starts at a multiple of its size. */
        int64_t start = span.low / size == span.high / size ? span.low / size * size : span.low;
        start = MIN(start, reading.total - size);
        result = add_window(writer, reading, result, start, size);
        span = span_of(writer, reading, start + size);
    }
    return result;
}

/* What lies between two elements of an array can be read, but nothing outside them all. */
static LLVMValueRef build_loads(const struct writer *writer, const struct pack *pack) {
    const struct source *source = pack->source;
    int64_t reach = source->stride * (writer->w->gang.lanes - 1),
            lowest = source->low + MIN(reach, 0);
    return build_reading(writer, (struct reading){pack, 0, writer->size, lowest,
                                                  source->high + MAX(reach, 0) + 1 - lowest});
}

static bool has_opcode(const struct writer *writer, const struct pack *pack, LLVMOpcode opcode) {
    for (unsigned i = 0; i < writer->record->fields; i++)
        if (pack->values[i] && opcode_of(pack->values[i]) == opcode) return true;
    return false;
}

/* Each field that `has_sign` gets -magnitude, and the others +magnitude. */
static LLVMValueRef const_signs(const struct writer *writer, const struct pack *pack,
                                const bool *has_sign, double magnitude) {
    LLVMValueRef elements[LONGEST_CHUNK];
    for (unsigned i = 0; i < writer->size; i++)
        elements[i] = const_real(LLVMTypeOf(pack->model),
                                 has_sign[field_at(writer, i)] ? -magnitude : magnitude);
    return LLVMConstVector(elements, writer->size);
}

static LLVMValueRef build_signs(const struct writer *writer, const struct pack *pack) {
    struct unit *unit = writer->w->unit;
    bool is_negated[MOST_FIELDS];
    for (unsigned i = 0; i < MOST_FIELDS; i++)
        is_negated[i] = pack->values[i] != pack->operands[0]->values[i];
    LLVMTypeRef real = LLVMTypeOf(pack->model), bits = int_type(unit, 8 * size_of(unit, real));
    return reinterpret(
        unit,
        LLVMBuildXor(unit->builder, reinterpret(unit, pack->operands[0]->built, bits),
                     reinterpret(unit, const_signs(writer, pack, is_negated, 0), bits), ""),
        real);
}

/* The product with 1 or -1 is exact, so it does not matter whether this is fused. */
static LLVMValueRef build_sums_and_differences(const struct writer *writer,
                                               const struct pack *pack) {
    bool subtracts[MOST_FIELDS];
    for (unsigned i = 0; i < MOST_FIELDS; i++)
        subtracts[i] = pack->values[i] && opcode_of(pack->values[i]) == LLVMFSub;
    return build_simple_intrinsic(writer->w->unit, "llvm.fmuladd",
                                  VALUES(pack->operands[1]->built,
                                         const_signs(writer, pack, subtracts, 1),
                                         pack->operands[0]->built));
}

static LLVMValueRef build_operation(const struct writer *writer, const struct pack *pack) {
    if (has_opcode(writer, pack, LLVMFAdd) && has_opcode(writer, pack, LLVMFSub))
        return build_sums_and_differences(writer, pack);
    LLVMValueRef operands[MOST_LANEWISE_OPERANDS] = {0};
    for (unsigned i = 0; i < count_vector_operands(pack->model); i++)
        operands[i] = pack->operands[i]->built;
    LLVMValueRef result = build_lanewise(writer->w->unit, pack->model, operands, writer->size);
    if (is_wrapping_operation(pack->model) && opcode_of(result) == opcode_of(pack->model))
        for (unsigned i = 0; i < writer->record->fields; i++) {
            if (!pack->values[i]) continue;
            LLVMSetNSW(result, LLVMGetNSW(result) && LLVMGetNSW(pack->values[i]));
            LLVMSetNUW(result, LLVMGetNUW(result) && LLVMGetNUW(pack->values[i]));
        }
    return result;
}

static LLVMValueRef build_chunk(const struct writer *writer) {
    static LLVMValueRef (*const builders[])(const struct writer *, const struct pack *) = {
        [PACK_UNIFORM] = build_uniform,     [PACK_LOADS] = build_loads,
        [PACK_OPERATION] = build_operation, [PACK_BLEND] = build_blended,
        [PACK_SIGNS] = build_signs,         [PACK_VECTORS] = build_interleaved,
    };
    LLVMValueRef last = NULL;
    for_each (pack, writer->record->packs)
        last = (*pack)->built = builders[(*pack)->kind](writer, *pack);
    return last;
}

static void store_chunk(const struct writer *writer, LLVMValueRef value) {
    int lanes[LONGEST_CHUNK];
    for (unsigned i = 0; i < writer->size; i++) lanes[i] = (int)lane_at(writer, i);
    LLVMValueRef store = writer->record->stores[0];
    struct transfer transfer = transfer_at(writer, store, lanes, writer->size);
    store_contiguous(writer->w->unit, &transfer, element_at(writer, store, writer->first), value);
}

static unsigned chunk_size(const struct widener *w, const struct record *record) {
    unsigned size = w->unit->isa->register_bytes / narrowest_in(w->unit, record);
    while (record->fields * w->gang.lanes % size) size /= 2;
    return size;
}

/* A lane's loads come before its stores, as out == in needs. Iterations may do theirs in turn,
 * which takes fewer registers; other lanes may count on each other's coming first too. */
void widen_record(struct widener *w, const struct record *record) {
    bool goes_in_turn = w->shapes->context.lanes_are_iterations && !w->instance->fixed_lanes;
    unsigned size = chunk_size(w, record), total = record->fields * w->gang.lanes;
    ARRAY_OF(struct chunk {
        struct writer writer;
        LLVMValueRef value;
    })
    waiting = {0};
    for (unsigned row = 0; row < w->gang.rows; row++)
        for (unsigned first = 0; first < total; first += size) {
            struct writer writer = {w, record, row, size, first};
            push(w->arena, waiting, {writer, build_chunk(&writer)});
            bool is_last = row + 1 == w->gang.rows && first + size == total;
            if (!is_last && !(goes_in_turn && (first + size) % record->fields == 0)) continue;
            for_each (chunk, waiting) store_chunk(&chunk->writer, chunk->value);
            waiting.count = 0;
        }
}

void find_records(struct widener *w, LLVMBasicBlockRef block) {
    if (w->gang.lanes == 1) return;
    record_list records = plan_records(w->shapes, w->arena, block, w->mask.rows[0]);
    for_each (record, records) {
        for_each (inst, record->absorbed) define(w, *inst);
        for (unsigned i = 0; i < record->fields; i++)
            if (record->stores[i] != record->last_store) define(w, record->stores[i]);
        map_set(&w->records, record->last_store, record);
    }
}
