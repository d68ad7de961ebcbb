/* Gathers or scatters that lie close together, such as a struct's fields or the next few elements
 * of each lane's row. Each lane moves them as one chunk of up to 16 bytes, and the chunks are
 * transposed. */
#include "widen/memory.h"

#include <stdlib.h>

enum { WORD = 4 };

struct chunk {
    int64_t start, bytes;
    /* The loads that it holds, from the first that is left. */
    unsigned count;
};

bool follows_neighbour(const struct shapes *shapes, LLVMValueRef load) {
    enum { FARTHEST = 48, MOST_COMPARED = 3 };
    struct arena scratch = {0};
    struct address_reader reader = {shapes->unit, &scratch, .is_lenient = false};
    LLVMValueRef inst = load, pointer = underlying_pointer(address_of(load));
    bool found = false;
    for (unsigned step = 0, compared = 0; !found && step < FARTHEST && compared < MOST_COMPARED;
         step++) {
        inst = LLVMGetPreviousInstruction(inst);
        if (!inst || has_side_effects(inst)) break;
        if (!LLVMIsALoadInst(inst) || underlying_pointer(address_of(inst)) != pointer) continue;
        compared++;
        struct address own = read_address(&reader, address_of(load)),
                       other = read_address(&reader, address_of(inst));
        found = constant_distance(own, other, &(int64_t){0}) &&
                own.offset / CHUNK_BYTES == other.offset / CHUNK_BYTES;
    }
    arena_free(&scratch);
    return found;
}

static int by_offset(const void *a, const void *b) {
    const struct neighbour *first = a, *second = b;
    if (first->offset != second->offset) return first->offset < second->offset ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

void sort_neighbours(neighbour_list loads) {
    qsort(loads.at, loads.count, sizeof *loads.at, by_offset);
}

static int64_t end_of(const struct neighbour *load) { return load->offset + load->bytes; }

/* A chunk is taken apart into words, or into halves if it starts with a load of 8 bytes. */
static struct chunk fill_chunk(neighbour_list left, int64_t start, int64_t bytes) {
    struct chunk chunk = {start, bytes, 0};
    int64_t piece = left.at->bytes == 8 ? 8 : WORD;
    for_each (load, left) {
        if (end_of(load) > start + bytes || (load->bytes == 8) != (piece == 8) ||
            (load->offset - start) % piece + load->bytes > piece)
            break;
        chunk.count++;
    }
    return chunk;
}

/* What lies between two of the loads can be read, but nothing outside them all. */
static struct chunk choose_chunk(neighbour_list left, int64_t low, int64_t high, int64_t largest) {
    struct chunk best = {left.at->offset, left.at->bytes, 1};
    for (int64_t bytes = 2 * best.bytes; bytes <= MIN(largest, high - low); bytes *= 2) {
        struct chunk chunk = fill_chunk(left, MIN(left.at->offset, high - bytes), bytes);
        if (chunk.count > best.count) best = chunk;
    }
    return best;
}

/* Leaves a vector in `pieces` for each word or half of the chunk. */
static void gather_chunk(struct unit *unit, struct transfer transfer, struct scattered places,
                         int64_t bytes, int64_t piece, LLVMValueRef *pieces) {
    if (bytes == CHUNK_BYTES) {
        transfer.element = piece == 8 ? LLVMDoubleTypeInContext(unit->context)
                                      : LLVMFloatTypeInContext(unit->context);
        gather_transposed(unit, &transfer, places, pieces);
        return;
    }
    transfer.element =
        bytes == 8 ? LLVMDoubleTypeInContext(unit->context) : int_type(unit, 8 * bytes);
    pieces[0] = gather(unit, &transfer, places);
    if (bytes < 8) return;
    /* The bytes of a lane that is off may be poison, but each lane's stay its own. */
    LLVMValueRef pairs = LLVMBuildBitCast(
        unit->builder, pieces[0],
        LLVMVectorType(LLVMFloatTypeInContext(unit->context), 2 * transfer.lanes), "");
    for (int i = 0; i < 2; i++) pieces[i] = build_slice(unit, pairs, transfer.lanes, i, 2);
}

static LLVMValueRef take_from(struct unit *unit, LLVMValueRef piece, int64_t offset,
                              const struct neighbour *load) {
    piece = reinterpret(unit, piece,
                        int_type(unit, 8 * size_of(unit, element_type(LLVMTypeOf(piece)))));
    if (offset)
        piece = LLVMBuildLShr(unit->builder, piece, const_int(LLVMTypeOf(piece), 8 * offset), "");
    piece = reinterpret(unit, piece, int_type(unit, 8 * load->bytes));
    return reinterpret(unit, piece, LLVMTypeOf(load->inst));
}

static struct scattered moved_by(struct unit *unit, struct scattered places, int64_t bytes) {
    LLVMValueRef *pointer = places.base ? &places.base : &places.index;
    if (bytes) *pointer = build_offset(unit, *pointer, const_i64(unit, bytes));
    return places;
}

void gather_neighbours(struct widener *w, neighbour_list loads, struct scattered places,
                       LLVMValueRef mask, LLVMValueRef *results) {
    struct unit *unit = w->unit;
    int64_t low = loads.at->offset, high = low;
    for_each (load, loads) high = MAX(high, end_of(load));
    while (loads.count) {
        struct transfer transfer = transfer_for(w, loads.at->inst, mask);
        struct chunk chunk =
            choose_chunk(loads, low, high, can_move_chunks(&transfer) ? CHUNK_BYTES : 8);
        struct scattered start = moved_by(unit, places, chunk.start);
        if (chunk.bytes == loads.at->bytes) {
            results[loads.at->number] = gather(unit, &transfer, start);
        } else {
            LLVMValueRef pieces[CHUNK_BYTES / WORD];
            int64_t piece = MAX(loads.at->bytes, WORD);
            transfer.source = NULL;
            transfer.alignment = 1;
            gather_chunk(unit, transfer, start, chunk.bytes, piece, pieces);
            for (const struct neighbour *load = loads.at; load < loads.at + chunk.count; load++)
                results[load->number] =
                    take_from(unit, pieces[(load->offset - chunk.start) / piece],
                              (load->offset - chunk.start) % piece, load);
        }
        loads.at += chunk.count;
        loads.count -= chunk.count;
    }
}

/* The longest chunk that the first stores fill without a gap. */
static struct chunk choose_full_chunk(neighbour_list left, int64_t largest) {
    struct chunk best = {left.at->offset, left.at->bytes, 1};
    for (int64_t bytes = 2 * best.bytes; bytes <= largest; bytes *= 2) {
        struct chunk chunk = fill_chunk(left, best.start, bytes);
        int64_t filled = 0;
        for (unsigned i = 0; i < chunk.count; i++) filled += left.at[i].bytes;
        if (filled == bytes) best = chunk;
    }
    return best;
}

static void scatter_chunk(struct widener *w, struct transfer transfer, struct scattered places,
                          const struct neighbour *stores, struct chunk chunk, unsigned row) {
    struct unit *unit = w->unit;
    int64_t piece = MIN(MAX(stores->bytes, WORD), chunk.bytes);
    LLVMValueRef pieces[CHUNK_BYTES / WORD] = {0};
    transfer.element = int_type(unit, 8 * piece);
    for (const struct neighbour *store = stores; store < stores + chunk.count; store++) {
        int64_t offset = store->offset - chunk.start;
        /* Poison in one field must not spread to the others. */
        LLVMValueRef bits =
            LLVMBuildFreeze(unit->builder, vector_of(w, operand(store->inst, 0), row), "");
        bits = reinterpret(unit, reinterpret(unit, bits, int_type(unit, 8 * store->bytes)),
                           transfer.element);
        bits = LLVMBuildShl(unit->builder, bits, const_int(LLVMTypeOf(bits), 8 * (offset % piece)),
                            "");
        LLVMValueRef *whole = &pieces[offset / piece];
        *whole = *whole ? LLVMBuildOr(unit->builder, *whole, bits, "") : bits;
    }
    if (chunk.bytes == CHUNK_BYTES) {
        scatter_transposed(unit, &transfer, places, pieces);
        return;
    }
    if (chunk.bytes > piece) {
        int indices[2 * MAX_LANES];
        for (unsigned i = 0; i < 2 * transfer.lanes; i++)
            indices[i] = (int)(i % 2 * transfer.lanes + i / 2);
        transfer.element = LLVMDoubleTypeInContext(unit->context);
        pieces[0] = LLVMBuildBitCast(
            unit->builder, build_permute(unit, pieces[0], pieces[1], indices, 2 * transfer.lanes),
            LLVMVectorType(transfer.element, transfer.lanes), "");
    }
    scatter(unit, &transfer, places, pieces[0]);
}

static bool overlaps_any(neighbour_list stores, struct neighbour store) {
    for_each (other, stores)
        if (other->offset < end_of(&store) && store.offset < end_of(other)) return true;
    return false;
}

/* Merged, they act lane by lane rather than store by store. Code that observes lanes could tell. */
static neighbour_list adjacent_stores(struct widener *w, LLVMValueRef first) {
    enum { MOST_STORES = 64 };
    struct address_reader reader = {w->unit, w->arena, .is_lenient = false};
    struct address start = read_address(&reader, address_of(first));
    struct shape shape = shape_of(w->shapes, address_of(first));
    int64_t room = shape.kind == SHAPE_LINEAR ? llabs(shape.stride)
                   : w->instance->fixed_lanes ? 0
                                              : INT32_MAX,
            low = 0, high = 0;
    neighbour_list stores = {0};
    for (LLVMValueRef inst = first; LLVMIsAStoreInst(inst) && stores.count < MOST_STORES;
         inst = LLVMGetNextInstruction(inst)) {
        struct neighbour store = {inst, 0, (int64_t)accessed_bytes(w->unit, inst), stores.count};
        if (!is_scattered(w->shapes, inst) || is_grouped(w, inst) || map_get(&w->wides, inst) ||
            !constant_distance(start, read_address(&reader, address_of(inst)), &store.offset) ||
            overlaps_any(stores, store))
            break;
        low = MIN(low, store.offset), high = MAX(high, end_of(&store));
        if (high - low > room) break;
        push(w->arena, stores, store);
    }
    return stores;
}

bool widen_neighbouring_stores(struct widener *w, LLVMValueRef first) {
    if (!LLVMIsAStoreInst(first) || !is_scattered(w->shapes, first)) return false;
    neighbour_list stores = adjacent_stores(w, first);
    if (stores.count < 2) return false;
    sort_neighbours(stores);
    for_each (store, stores) define(w, store->inst);
    for (unsigned row = 0; row < w->gang.rows; row++) {
        struct transfer transfer = transfer_for(w, first, w->mask.rows[row]);
        transfer.source = NULL;
        transfer.alignment = 1;
        struct scattered places = in_even_steps(w, read_scattered(w, address_of(first), row), row);
        for (neighbour_list left = stores; left.count;) {
            struct chunk chunk =
                choose_full_chunk(left, can_move_chunks(&transfer) ? CHUNK_BYTES : 8);
            scatter_chunk(w, transfer, moved_by(w->unit, places, chunk.start), left.at, chunk, row);
            left.at += chunk.count;
            left.count -= chunk.count;
        }
    }
    return true;
}
