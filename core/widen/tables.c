/* Look-ups in a small table, done with permutes instead of a gather. They are safe whatever the
 * lanes that are off hold. */
#include "analysis/ranges.h"
#include "target/permute.h"
#include "widen/memory.h"

enum { MOST_ENTRIES = 256, MOST_WORD_REGISTERS = 4, LEAST_BYTE_LANES = 16, MOST_PIECES = 16 };

struct table {
    LLVMValueRef global, entries[MOST_ENTRIES];
    unsigned count;
    bool fits_bytes, is_signed;
};

static bool add_entries(struct table *table, LLVMValueRef constant, LLVMTypeRef element) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (type == element) {
        if (table->count == MOST_ENTRIES ||
            (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)))
            return false;
        table->entries[table->count++] = constant;
        return true;
    }
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind) return false;
    uint64_t count =
        kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : LLVMCountStructElementTypes(type);
    for (unsigned i = 0; i < count; i++)
        if (!add_entries(table, LLVMGetAggregateElement(constant, i), element)) return false;
    return true;
}

static bool read_table(const struct unit *unit, LLVMValueRef load, struct table *table) {
    LLVMValueRef global = LLVMIsAGlobalVariable(underlying_pointer(address_of(load)));
    LLVMTypeRef type = LLVMTypeOf(load);
    if (!global || !LLVMIsGlobalConstant(global) || !LLVMGetInitializer(global) ||
        LLVMGetLinkage(global) == LLVMWeakAnyLinkage || !is_packable(unit, type))
        return false;
    table->global = global;
    table->count = 0;
    if (!add_entries(table, LLVMGetInitializer(global), type) ||
        table->count * size_of(unit, type) != size_of(unit, LLVMGlobalGetValueType(global)) ||
        LLVMGetAlignment(load) < size_of(unit, type))
        return false;
    int64_t low = 0, high = 0, entry;
    table->fits_bytes = !is_floating(type);
    for (unsigned i = 0; table->fits_bytes && i < table->count; i++) {
        is_const_int(table->entries[i], &entry);
        low = MIN(low, entry);
        high = MAX(high, entry);
    }
    table->is_signed = low < 0;
    table->fits_bytes &= low >= INT8_MIN && high <= (table->is_signed ? INT8_MAX : UINT8_MAX);
    return table->count;
}

static bool suits_words(const struct unit *unit, LLVMValueRef load, const struct table *table) {
    return size_of(unit, LLVMTypeOf(load)) == 4 &&
           table->count <= MOST_WORD_REGISTERS * word_permute_size(unit);
}

unsigned lanes_for_table(const struct unit *unit, LLVMValueRef load) {
    struct table table;
    if (!read_table(unit, load, &table)) return 0;
    if (suits_words(unit, load, &table)) return word_permute_size(unit);
    return table.fits_bytes && has_byte_permute(unit) ? unit->isa->register_bytes : 0;
}

/* A table in vectors of words or of bytes. */
struct held_table {
    bool has_words;
    /* The lanes of one look-up, and the entries of one piece. */
    unsigned lanes, span, count;
    LLVMValueRef pieces[MOST_PIECES];
};

static struct held_table plan_pieces(const struct widener *w, bool has_words, unsigned entries) {
    struct held_table held = {.has_words = has_words};
    held.lanes = has_words
                     ? word_permute_size(w->unit)
                     : MAX(MIN(w->gang.lanes, w->unit->isa->register_bytes), LEAST_BYTE_LANES);
    held.span = has_words ? held.lanes << (entries > held.lanes)
                          : byte_lookup_piece(w->unit, entries, held.lanes);
    held.count = (entries + held.span - 1) / held.span;
    return held;
}

static LLVMValueRef look_up_words(struct unit *unit, const struct held_table *held,
                                  LLVMValueRef indices) {
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < held->count; i++) {
        LLVMValueRef found = build_word_permute(unit, held->pieces[i], indices);
        LLVMValueRef is_here =
            LLVMBuildICmp(unit->builder, LLVMIntSGE, indices,
                          const_int(LLVMTypeOf(indices), (int64_t)i * held->span), "");
        result = result ? LLVMBuildSelect(unit->builder, is_here, found, result, "") : found;
    }
    return result;
}

static LLVMTypeRef entry_type(const struct unit *unit, const struct held_table *held) {
    return int_type(unit, held->has_words ? 32 : 8);
}

/* Each lane gets the entry at `start` + `step` times its index. */
static LLVMValueRef look_up(struct unit *unit, const struct held_table *held, LLVMValueRef index,
                            int64_t step, LLVMValueRef start) {
    LLVMBuilderRef builder = unit->builder;
    unsigned lanes = lanes_of(index), count = 0;
    LLVMTypeRef type = shaped_like(index, entry_type(unit, held));
    index = LLVMBuildMul(builder, LLVMBuildTruncOrBitCast(builder, index, type, ""),
                         const_int(type, step), "");
    start = LLVMBuildTrunc(builder, start, entry_type(unit, held), "");
    index = LLVMBuildAdd(builder, index, build_splat(unit, start, lanes), "");
    LLVMValueRef parts[MAX_LANES];
    for (unsigned first = 0; first < lanes; first += held->lanes) {
        LLVMValueRef part =
            LLVMBuildFreeze(builder, build_slice(unit, index, held->lanes, (int)first, 1), "");
        parts[count++] = held->has_words ? look_up_words(unit, held, part)
                                         : build_byte_lookup(unit, held->pieces, held->count, part);
    }
    return build_slice(unit, build_concatenation(unit, parts, count), lanes, 0, 1);
}

static void fill_pieces(const struct unit *unit, struct held_table *held,
                        const struct table *table) {
    LLVMValueRef entries[MOST_ENTRIES];
    LLVMTypeRef type = entry_type(unit, held);
    for (unsigned piece = 0; piece < held->count; piece++) {
        for (unsigned i = 0; i < held->span; i++) {
            LLVMValueRef entry = table->entries[MIN(piece * held->span + i, table->count - 1)];
            entries[i] = held->has_words ? LLVMConstBitCast(entry, type)
                                         : const_int(type, LLVMConstIntGetSExtValue(entry));
        }
        held->pieces[piece] = LLVMConstVector(entries, held->span);
    }
}

/* A long chain of permutes pays only for a register full of lanes. */
static bool suits_bytes(const struct unit *unit, unsigned entries, unsigned lanes) {
    return has_byte_permute(unit) && entries <= 16 * lanes;
}

LLVMValueRef look_up_in_registers(struct widener *w, LLVMValueRef load, struct scattered places) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    struct table table;
    int64_t bytes = (int64_t)accessed_bytes(unit, load);
    if (!places.base || places.scale % bytes || !read_table(unit, load, &table)) return NULL;
    bool uses_words = suits_words(unit, load, &table);
    if (!uses_words && !(table.fits_bytes && suits_bytes(unit, table.count, w->gang.lanes)))
        return NULL;
    struct held_table held = plan_pieces(w, uses_words, table.count);
    fill_pieces(unit, &held, &table);
    LLVMTypeRef wide = int_type(unit, 64);
    LLVMValueRef start = LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, places.base, wide, ""),
                                      LLVMBuildPtrToInt(builder, table.global, wide, ""), "");
    LLVMValueRef found = look_up(unit, &held, places.index, places.scale / bytes,
                                 LLVMBuildSDiv(builder, start, const_i64(unit, bytes), ""));
    LLVMTypeRef type = shaped_like(found, LLVMTypeOf(load));
    return uses_words ? LLVMBuildBitCast(builder, found, type, "")
                      : LLVMBuildIntCast2(builder, found, type, table.is_signed, "");
}

/* The entries that an index can reach, of which the first has the index `low`. */
struct reach {
    int64_t low;
    unsigned entries;
};

static struct reach reach_of(const struct shapes *shapes, LLVMValueRef load) {
    const struct reach too_far = {0};
    if (!is_gather(shapes, load)) return too_far;
    struct scattered places = split_address(shapes, address_of(load));
    LLVMValueRef index = places.index_source;
    int64_t bytes = (int64_t)accessed_bytes(shapes->unit, load);
    struct range range;
    if (!index || (bytes != 1 && bytes != 4) || places.scale <= 0 || places.scale > MOST_ENTRIES ||
        places.scale % bytes ||
        !has_short_range(shapes->arena, index, places.is_unsigned, MOST_ENTRIES, &range))
        return too_far;
    int64_t entries = (range.high - range.low) * (places.scale / bytes) + 1,
            most = bytes == 4 ? 2 * word_permute_size(shapes->unit)
                              : MOST_ENTRIES * has_byte_permute(shapes->unit);
    return entries > most ? too_far : (struct reach){range.low, (unsigned)entries};
}

unsigned lanes_for_short_range(const struct shapes *shapes, LLVMValueRef load) {
    if (!reach_of(shapes, load).entries) return 0;
    return shapes->unit->isa->register_bytes / accessed_bytes(shapes->unit, load);
}

static LLVMValueRef load_short_range(struct widener *w, LLVMValueRef load, struct reach reach,
                                     unsigned row) {
    struct unit *unit = w->unit;
    int64_t bytes = (int64_t)accessed_bytes(unit, load);
    struct scattered places = read_scattered(w, address_of(load), row);
    struct transfer transfer = transfer_for(w, load, mask_for(w, shape_of(w->shapes, load), row));
    struct held_table held = plan_pieces(w, bytes == 4, reach.entries);
    struct transfer piece = {
        .element = entry_type(unit, &held), .lanes = held.span, .alignment = 1};
    LLVMTypeRef type = LLVMVectorType(transfer.element, transfer.lanes);
    LLVMValueRef start = build_offset(unit, places.base, const_i64(unit, reach.low * places.scale)),
                 result = build_local(unit, type, "row");
    int64_t piece_bytes = bytes * held.span, step = places.scale / bytes;
    struct conditional is_safe =
        begin_within_page(unit, transfer.mask, start, (uint64_t)piece_bytes * held.count);
    for (unsigned i = 0; i < held.count; i++)
        held.pieces[i] = load_past_object(
            unit, &piece, build_offset(unit, start, const_i64(unit, piece_bytes * i)));
    LLVMValueRef found =
        look_up(unit, &held, places.index, step, const_i64(unit, -reach.low * step));
    write_variable(unit, result, LLVMBuildBitCast(unit->builder, found, type, ""));
    begin_else(unit, &is_safe);
    write_variable(unit, result, gather(unit, &transfer, places));
    end_if(unit, is_safe);
    return read_variable(unit, result);
}

bool widen_short_range_load(struct widener *w, LLVMValueRef load) {
    struct reach reach = reach_of(w->shapes, load);
    /* Unlike a constant table, this one is loaded for each row. */
    if (!reach.entries || reach.entries > 8 * w->gang.lanes || w->gang.lanes < 4) return false;
    struct wide wide = define(w, load);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++)
        wide.rows[row].vector = load_short_range(w, load, reach, row);
    return true;
}
