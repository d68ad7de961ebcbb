/* Look-ups in a small constant table, done with permutes instead of memory. They are safe whatever
 * the lanes that are off hold. */
#include "target/permute.h"
#include "widen/memory.h"

enum { MOST_ENTRIES = 256, MOST_WORD_REGISTERS = 4, LEAST_BYTE_LANES = 16 };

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

static LLVMValueRef look_up_words(struct unit *unit, const struct table *table,
                                  LLVMValueRef indices) {
    unsigned size = word_permute_size(unit), span = table->count <= size ? size : 2 * size;
    LLVMValueRef result = NULL, entries[MOST_ENTRIES];
    for (unsigned start = 0; start < table->count; start += span) {
        for (unsigned i = 0; i < span; i++)
            entries[i] = LLVMConstBitCast(table->entries[MIN(start + i, table->count - 1)],
                                          int_type(unit, 32));
        LLVMValueRef found = build_word_permute(unit, LLVMConstVector(entries, span), indices);
        LLVMValueRef is_here = LLVMBuildICmp(unit->builder, LLVMIntSGE, indices,
                                             const_int(LLVMTypeOf(indices), start), "");
        result = result ? LLVMBuildSelect(unit->builder, is_here, found, result, "") : found;
    }
    return result;
}

static LLVMValueRef look_up_bytes(struct unit *unit, const struct table *table,
                                  LLVMValueRef indices) {
    uint8_t bytes[MOST_ENTRIES];
    for (unsigned i = 0; i < table->count; i++)
        bytes[i] = (uint8_t)LLVMConstIntGetSExtValue(table->entries[i]);
    return build_byte_lookup(unit, bytes, table->count, indices);
}

LLVMValueRef look_up_in_registers(struct widener *w, LLVMValueRef load, struct scattered places) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    struct table table;
    int64_t bytes = (int64_t)accessed_bytes(unit, load);
    if (!places.base || places.scale % bytes || !read_table(unit, load, &table)) return NULL;
    bool uses_words = suits_words(unit, load, &table);
    unsigned lanes = w->gang.lanes,
             piece = uses_words ? word_permute_size(unit)
                                : MAX(MIN(lanes, unit->isa->register_bytes), LEAST_BYTE_LANES);
    /* A long chain of permutes pays only for a register full of lanes. */
    if (!uses_words && (!table.fits_bytes || !has_byte_permute(unit) || table.count > 16 * lanes))
        return NULL;

    LLVMTypeRef index_type = int_type(unit, uses_words ? 32 : 8),
                type = LLVMVectorType(index_type, lanes), wide = int_type(unit, 64);
    LLVMValueRef start = LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, places.base, wide, ""),
                                      LLVMBuildPtrToInt(builder, table.global, wide, ""), "");
    start = LLVMBuildTrunc(builder, LLVMBuildSDiv(builder, start, const_i64(unit, bytes), ""),
                           index_type, "");
    LLVMValueRef indices =
        LLVMBuildMul(builder, LLVMBuildTruncOrBitCast(builder, places.index, type, ""),
                     const_int(type, places.scale / bytes), "");
    indices = LLVMBuildAdd(builder, indices, build_splat(unit, start, lanes), "");

    LLVMValueRef pieces[MAX_LANES];
    unsigned count = 0;
    for (unsigned first = 0; first < lanes; first += piece)
        pieces[count++] = (uses_words ? look_up_words : look_up_bytes)(
            unit, &table,
            LLVMBuildFreeze(builder, build_slice(unit, indices, piece, (int)first, 1), ""));
    LLVMValueRef found = build_slice(unit, build_concatenation(unit, pieces, count), lanes, 0, 1);
    type = shaped_like(found, LLVMTypeOf(load));
    return uses_words ? LLVMBuildBitCast(builder, found, type, "")
                      : LLVMBuildIntCast2(builder, found, type, table.is_signed, "");
}
