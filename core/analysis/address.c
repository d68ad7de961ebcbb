#include "analysis/address.h"
#include "analysis/effects.h"
#include "support/edit.h"

/* An expression is a graph, which can be exponentially smaller than its tree. */
enum { MAX_STEPS = 96, MAX_TERMS = 16 };

/* An instruction or a constant expression. */
static bool is_element_address(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

struct offsets offsets_of(const struct unit *unit, struct arena *arena,
                          LLVMValueRef element_address) {
    struct offsets offsets = {0};
    uint64_t constant = 0;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element_address);
    for (unsigned i = 1; i < operand_count(element_address); i++) {
        LLVMValueRef index = operand(element_address, i);
        int64_t number = 0;
        bool is_constant = is_const_int(index, &number);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            constant += LLVMOffsetOfElement(unit->layout, type, (unsigned)number);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
            continue;
        }
        if (i > 1) type = LLVMGetElementType(type);
        uint64_t scale = LLVMABISizeOfType(unit->layout, type);
        if (is_constant)
            constant += scale * (uint64_t)number;
        else
            push(arena, offsets.indices, {index, (int64_t)scale});
    }
    offsets.constant = (int64_t)constant;
    return offsets;
}

LLVMValueRef underlying_pointer(LLVMValueRef pointer) {
    while (is_element_address(pointer)) pointer = operand(pointer, 0);
    return pointer;
}

LLVMValueRef origin_of(struct arena *arena, LLVMValueRef pointer) {
    struct map seen = {.arena = arena};
    value_list pending = {0};
    LLVMValueRef origin = NULL;
    push(arena, pending, pointer);
    while (pending.count) {
        LLVMValueRef next = underlying_pointer(pending.at[--pending.count]);
        if (!map_add(&seen, next) || LLVMIsUndef(next)) continue;
        if (is_choice(next)) {
            for (unsigned i = first_alternative(next); i < operand_count(next); i++)
                push(arena, pending, operand(next, i));
        } else {
            if (origin) return NULL;
            origin = next;
        }
    }
    return origin;
}

uint64_t alloca_bytes(const struct unit *unit, LLVMValueRef local) {
    int64_t count;
    if (!is_const_int(operand(local, 0), &count)) return 0;
    uint64_t bytes = LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(local)) * (uint64_t)count;
    uint64_t alignment = LLVMGetAlignment(local);
    return (MAX(bytes, 1) + alignment - 1) / alignment * alignment;
}

static bool resembles(LLVMValueRef a, LLVMValueRef b, unsigned *steps);

/* One copy of an expression may have had a stored value put in place of its load. */
static bool may_reload(LLVMValueRef load, LLVMValueRef value, unsigned *steps) {
    if (!LLVMIsALoadInst(load) || LLVMIsConstant(value)) return false;
    for_each_user (user, value)
        if (LLVMIsAStoreInst(user) && operand(user, 0) == value &&
            resembles(address_of(user), address_of(load), steps))
            return true;
    return false;
}

static bool resembles(LLVMValueRef a, LLVMValueRef b, unsigned *steps) {
    if (a == b || ++*steps > MAX_STEPS || may_reload(a, b, steps) || may_reload(b, a, steps))
        return true;
    if (!LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) || LLVMTypeOf(a) != LLVMTypeOf(b))
        return false;
    if (LLVMIsAPHINode(a) || LLVMIsAPHINode(b)) return is_choice(a) && is_choice(b);
    if (opcode_of(a) != opcode_of(b) || operand_count(a) != operand_count(b)) return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (!resembles(operand(a, i), operand(b, i), steps)) return false;
    return true;
}

bool may_be_twins(LLVMValueRef a, LLVMValueRef b) { return resembles(a, b, &(unsigned){0}); }

static bool stays(const struct cfg *cfg, const struct loop *loop, LLVMValueRef value,
                  unsigned *steps) {
    if (!loop || !is_computed_in(cfg, loop, value)) return true;
    if (++*steps > MAX_STEPS || has_side_effects(value) || builtin_of(value)) return false;
    if (LLVMIsAPHINode(value)) {
        const struct node *join = node_of(cfg, value), *fork = join->dominator;
        if (only_source(value)) return stays(cfg, loop, only_source(value), steps);
        if (is_header(join) || fork->successors.count != 2 ||
            !stays(cfg, loop, branch_condition(fork), steps))
            return false;
    }
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!stays(cfg, loop, operand(value, i), steps)) return false;
    return true;
}

bool is_steady(const struct cfg *cfg, const struct loop *loop, LLVMValueRef value) {
    return stays(cfg, loop, value, &(unsigned){0});
}

static LLVMValueRef before_exits(const struct address_reader *reader, LLVMValueRef value) {
    const struct cfg *cfg = reader->cfg;
    for (LLVMValueRef source; cfg && (source = only_source(value)); value = source) {
        const struct loop *left = node_of_block(cfg, LLVMGetIncomingBlock(value, 0))->loop;
        while (left && left->parent && !loop_holds(left->parent, node_of(cfg, value)))
            left = left->parent;
        if (!is_steady(cfg, left, source)) break;
    }
    return value;
}

static LLVMValueRef representative(struct address_reader *reader, LLVMValueRef value) {
    if (!reader->is_lenient || !LLVMIsAInstruction(value)) return value;
    reader->representatives.arena = reader->arena;
    LLVMValueRef model = model_of(reader->arena, &reader->numbering, value),
                 first = map_get(&reader->representatives, model);
    if (!first)
        map_set(&reader->representatives, model, first = value);
    else if (first != value)
        push(reader->arena, reader->stand_ins, {first, value});
    return first;
}

static unsigned occurrences(const struct term *term, struct factor factor) {
    unsigned count = 0;
    for (unsigned i = 0; i < term->count; i++)
        count += term->factors[i].value == factor.value &&
                 term->factors[i].is_unsigned == factor.is_unsigned;
    return count;
}

static struct term *find_like(polynomial sum, const struct term *term) {
    for_each (other, sum) {
        bool is_like = other->count == term->count;
        for (unsigned i = 0; is_like && i < term->count; i++)
            is_like = occurrences(other, term->factors[i]) == occurrences(term, term->factors[i]);
        if (is_like) return other;
    }
    return NULL;
}

void add_term(struct arena *arena, polynomial *sum, struct term term, int64_t scale) {
    term.scale = (int64_t)((uint64_t)term.scale * (uint64_t)scale);
    struct term *like = find_like(*sum, &term);
    if (!like) {
        if (term.scale) push(arena, *sum, term);
        return;
    }
    like->scale = (int64_t)((uint64_t)like->scale + (uint64_t)term.scale);
    if (!like->scale) *like = sum->at[--sum->count];
}

void add_sum(struct arena *arena, polynomial *total, polynomial sum, int64_t scale) {
    for_each (term, sum) add_term(arena, total, *term, scale);
}

bool same_terms(polynomial a, polynomial b) {
    if (a.count != b.count) return false;
    for_each (term, a) {
        const struct term *like = find_like(b, term);
        if (!like || like->scale != term->scale) return false;
    }
    return true;
}

bool constant_distance(struct address from, struct address to, int64_t *bytes) {
    *bytes = (int64_t)((uint64_t)to.offset - (uint64_t)from.offset);
    return from.base == to.base && *bytes == (int32_t)*bytes && same_terms(from.terms, to.terms);
}

struct expansion {
    struct address_reader *reader;
    unsigned steps;
    bool is_cut_short;
};

static bool take_step(struct expansion *expansion) {
    if (expansion->steps++ < MAX_STEPS) return true;
    expansion->is_cut_short = true;
    return false;
}

static void expand(struct expansion *expansion, LLVMValueRef value, bool is_unsigned, int64_t scale,
                   polynomial *sum);

bool add_product(struct arena *arena, polynomial *sum, polynomial left, polynomial right,
                 int64_t scale) {
    if (left.count * right.count > MAX_TERMS) return false;
    for_each (a, left)
        for_each (b, right)
            if (a->count + b->count > MAX_FACTORS) return false;
    for_each (a, left)
        for_each (b, right) {
            struct term product = *a;
            product.scale = (int64_t)((uint64_t)a->scale * (uint64_t)b->scale);
            for (unsigned i = 0; i < b->count; i++)
                product.factors[product.count++] = b->factors[i];
            add_term(arena, sum, product, scale);
        }
    return true;
}

static bool expand_product(struct expansion *expansion, LLVMValueRef inst, bool is_unsigned,
                           int64_t scale, polynomial *sum) {
    polynomial left = {0}, right = {0};
    expand(expansion, operand(inst, 0), is_unsigned, 1, &left);
    expand(expansion, operand(inst, 1), is_unsigned, 1, &right);
    bool fits = add_product(expansion->reader->arena, sum, left, right, scale);
    expansion->is_cut_short |= !fits;
    return fits;
}

static bool cannot_wrap(const struct address_reader *reader, LLVMValueRef inst, bool is_unsigned) {
    return bits_of(inst) >= (reader->is_lenient ? 32 : 64) ||
           (is_unsigned ? LLVMGetNUW(inst) : LLVMGetNSW(inst));
}

/* As in "2 * i | 1". */
static bool fills_zero_bits(LLVMValueRef inst) {
    LLVMValueRef product = operand(inst, 0);
    LLVMOpcode opcode = opcode_of(product);
    int64_t low_bits, factor;
    if ((opcode != LLVMMul && opcode != LLVMShl) || !is_const_int(operand(inst, 1), &low_bits) ||
        !is_const_int(operand(product, 1), &factor))
        return false;
    uint64_t multiple = opcode == LLVMShl ? 1ull << (factor & 63) : (uint64_t)factor;
    return (uint64_t)low_bits < (multiple & -multiple);
}

static bool expand_operation(struct expansion *expansion, LLVMValueRef inst, bool is_unsigned,
                             int64_t scale, polynomial *sum) {
    LLVMOpcode opcode = opcode_of(inst);
    int64_t constant;
    switch (opcode) {
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
        if (opcode == LLVMTrunc ? !expansion->reader->is_lenient || bits_of(inst) < 32 ||
                                      bits_of(operand(inst, 0)) > 64
                                : opcode == LLVMSExt && is_unsigned)
            return false;
        expand(expansion, operand(inst, 0), opcode == LLVMZExt, scale, sum);
        return true;
    case LLVMAdd:
    case LLVMSub:
        if (!cannot_wrap(expansion->reader, inst, is_unsigned)) return false;
        expand(expansion, operand(inst, 0), is_unsigned, scale, sum);
        expand(expansion, operand(inst, 1), is_unsigned,
               opcode == LLVMAdd ? scale : (int64_t)(0 - (uint64_t)scale), sum);
        return true;
    case LLVMOr:
        if (!expansion->reader->is_lenient || !fills_zero_bits(inst)) return false;
        expand(expansion, operand(inst, 0), is_unsigned, scale, sum);
        expand(expansion, operand(inst, 1), is_unsigned, scale, sum);
        return true;
    case LLVMXor:
        /* GCC writes "-x - 1" as "~x". */
        if (is_unsigned || !is_const_int(operand(inst, 1), &constant) || constant != -1)
            return false;
        expand(expansion, operand(inst, 0), false, (int64_t)(0 - (uint64_t)scale), sum);
        expand(expansion, operand(inst, 1), false, scale, sum);
        return true;
    case LLVMShl:
        if (!cannot_wrap(expansion->reader, inst, is_unsigned) ||
            !is_const_int(operand(inst, 1), &constant))
            return false;
        expand(expansion, operand(inst, 0), is_unsigned,
               (int64_t)((uint64_t)scale << (constant & 63)), sum);
        return true;
    case LLVMMul:
        return cannot_wrap(expansion->reader, inst, is_unsigned) &&
               expand_product(expansion, inst, is_unsigned, scale, sum);
    default: return false;
    }
}

static void expand(struct expansion *expansion, LLVMValueRef value, bool is_unsigned, int64_t scale,
                   polynomial *sum) {
    struct address_reader *reader = expansion->reader;
    value = before_exits(reader, value);
    if (bits_of(value) >= (reader->is_lenient ? 32 : 64)) is_unsigned = false;
    struct term term = {.scale = 1};
    if (is_const_int(value, &term.scale)) {
        if (is_unsigned) term.scale = (int64_t)LLVMConstIntGetZExtValue(value);
    } else if (bits_of(value) <= 64 && take_step(expansion) &&
               expand_operation(expansion, value, is_unsigned, scale, sum)) {
        return;
    } else {
        term.factors[term.count++] = (struct factor){representative(reader, value), is_unsigned};
    }
    add_term(reader->arena, sum, term, scale);
}

polynomial read_polynomial(struct address_reader *reader, LLVMValueRef value) {
    polynomial sum = {0};
    expand(&(struct expansion){reader, 0, false}, value, false, 1, &sum);
    return sum;
}

struct address read_address(struct address_reader *reader, LLVMValueRef pointer) {
    struct expansion expansion = {reader, 0, false};
    struct address address = {0};
    for (pointer = before_exits(reader, pointer);
         is_element_address(pointer) && take_step(&expansion);
         pointer = before_exits(reader, operand(pointer, 0))) {
        struct offsets offsets = offsets_of(reader->unit, reader->arena, pointer);
        add_term(reader->arena, &address.terms, (struct term){.scale = 1}, offsets.constant);
        for_each (scaled, offsets.indices)
            expand(&expansion, scaled->index, false, scaled->scale, &address.terms);
    }
    const struct term *constant = find_like(address.terms, &(struct term){0});
    if (constant) {
        address.offset = constant->scale;
        add_term(reader->arena, &address.terms, *constant, -1);
    }
    address.base = representative(reader, pointer);
    address.is_cut_short = expansion.is_cut_short;
    return address;
}

LLVMValueRef build_polynomial(struct unit *unit, polynomial sum, int64_t constant) {
    LLVMValueRef total = const_i64(unit, constant);
    for_each (term, sum) {
        LLVMValueRef product = const_i64(unit, term->scale);
        for (const struct factor *each = term->factors; each < term->factors + term->count;
             each++) {
            LLVMValueRef wide = LLVMBuildIntCast2(unit->builder, each->value, int_type(unit, 64),
                                                  !each->is_unsigned, "");
            product = LLVMBuildMul(unit->builder, wide, product, "");
        }
        total = LLVMBuildAdd(unit->builder, product, total, "");
    }
    return total;
}
