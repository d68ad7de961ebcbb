#include "operands.h"
#include "constants.h"
#include "operations.h"
#include "types.h"

namespace lockstep {
namespace {

/* Bounds the search for an index, which may try both sides of each product. */
constexpr unsigned deepest_index = 6;

value number(HOST_WIDE_INT n) { return {"i64", cat(n)}; }

unsigned common_alignment(unsigned alignment, unsigned HOST_WIDE_INT offset) {
    return static_cast<unsigned>(least_bit_hwi(alignment | offset));
}

string index_by(writer &out, const string &address, const string &element, const value &index) {
    const char *bounds = flag_wrapv_pointer ? "" : "inbounds ";
    return out.emit("ptr", "getelementptr ", bounds, element, ", ptr ", address, ", ", index).text;
}

place advance(writer &out, place at, HOST_WIDE_INT bytes) {
    if (bytes) at.address = index_by(out, at.address, "i8", number(bytes));
    at.alignment = common_alignment(at.alignment, bytes);
    return at;
}

value read_as_size(writer &out, tree operand) {
    return convert(out, read(out, operand), TREE_TYPE(operand), sizetype);
}

/* Steps over `count` units of `unit` bytes. */
place advance_by(writer &out, place at, const value &count, unsigned unit) {
    at.address = index_by(out, at.address, cat("[", unit, " x i8]"), count);
    at.alignment = common_alignment(at.alignment, unit);
    return at;
}

/* GCC turns p[i] into byte arithmetic with no sign. This undoes it: the result is `offset`
 * divided by `size`. Instructions of a failed attempt are left unused. */
std::optional<value> divide_offset(writer &out, tree offset, HOST_WIDE_INT size, unsigned depth) {
    if (TREE_CODE(offset) == INTEGER_CST) {
        if (int_cst_value(offset) % size) return std::nullopt;
        return number(int_cst_value(offset) / size);
    }
    auto found = out.offsets.find(offset);
    if (found == out.offsets.end() || depth > deepest_index) return std::nullopt;
    const operation &made = found->second;
    auto divide = [&](int i) { return divide_offset(out, made.operands[i], size, depth + 1); };
    auto combine = [&](const char *opcode, const value &a, const value &b) {
        return out.emit("i64", opcode, " ", a, ", ", b.text);
    };

    if (made.code == MULT_EXPR) {
        int scaled = 1;
        std::optional<value> factor = divide(scaled);
        if (!factor) factor = divide(--scaled);
        if (!factor) return std::nullopt;
        const value &index = made.values[1 - scaled];
        return factor->text == "1" ? index : combine("mul", index, *factor);
    }
    std::optional<value> first = divide(0);
    if (!first || CONVERT_EXPR_CODE_P(made.code)) return first;
    if (made.code == NEGATE_EXPR) return combine("sub", number(0), *first);
    std::optional<value> second = divide(1);
    if (!second) return std::nullopt;
    return combine(made.code == PLUS_EXPR ? "add" : "sub", *first, *second);
}

/* GCC writes p[i - 1] as (i + 2^62 - 1) * 4, which is right only where the product wraps round. */
bool relies_on_wrapping(const writer &out, tree offset, unsigned depth) {
    if (TREE_CODE(offset) == INTEGER_CST) return absu_hwi(int_cst_value(offset)) >> 32;
    auto found = out.offsets.find(offset);
    if (found == out.offsets.end() || depth > deepest_index) return false;
    const std::vector<tree> &operands = found->second.operands;
    return std::any_of(operands.begin(), operands.end(),
                       [&](tree operand) { return relies_on_wrapping(out, operand, depth + 1); });
}

place place_of_declaration(writer &out, tree decl) {
    if (TREE_CODE(decl) == FUNCTION_DECL) return {out.module.address_of(decl), 1};
    unsigned alignment = DECL_ALIGN_UNIT(decl);
    if (TREE_CODE(decl) == CONST_DECL || is_global_var(decl)) {
        value address = {"ptr", out.module.address_of(decl)};
        if (VAR_P(decl) && DECL_THREAD_LOCAL_P(decl))
            address = out.intrinsic("ptr", "threadlocal.address.p0", {address});
        return {address.text, alignment};
    }
    auto [entry, is_new] = out.locals.try_emplace(decl);
    if (is_new) entry->second = out.allocate(memory_type(TREE_TYPE(decl)), alignment);
    return {entry->second, alignment};
}

/* Picks the smallest aligned unit that holds the bits and stays within [low, high), or else just
 * their bytes. All are counted in bits from `at`. */
place place_of_bits(writer &out, const place &at, HOST_WIDE_INT first, HOST_WIDE_INT bits,
                    HOST_WIDE_INT low, HOST_WIDE_INT high) {
    HOST_WIDE_INT start = ROUND_DOWN(first, BITS_PER_UNIT);
    HOST_WIDE_INT end = ROUND_UP(first + bits, BITS_PER_UNIT);
    for (HOST_WIDE_INT unit = BITS_PER_UNIT; unit <= HOST_BITS_PER_WIDE_INT; unit *= 2) {
        HOST_WIDE_INT from = ROUND_DOWN(first, unit);
        if (from < low || from + unit > high || from + unit < end) continue;
        start = from;
        end = from + unit;
        break;
    }
    place found = advance(out, at, start / BITS_PER_UNIT);
    found.bits = bits;
    found.first_bit = first - start;
    found.unit_bits = end - start;
    return found;
}

place place_of_field(writer &out, tree reference) {
    tree field = TREE_OPERAND(reference, 1);
    place at = place_of(out, TREE_OPERAND(reference, 0));
    HOST_WIDE_INT first = tree_to_shwi(DECL_FIELD_BIT_OFFSET(field));
    /* After a member of variable size, the offset is an operand. */
    tree units = TREE_OPERAND(reference, 2);
    if (units)
        at =
            advance_by(out, at, read_as_size(out, units), DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT);
    else
        first = int_bit_position(field);
    if (!DECL_BIT_FIELD_TYPE(field)) return advance(out, at, first / BITS_PER_UNIT);

    /* GCC itself may rewrite all of a run of adjacent bit-fields, but nothing beyond it. */
    tree run = units ? NULL_TREE : DECL_BIT_FIELD_REPRESENTATIVE(field);
    HOST_WIDE_INT low = run ? int_bit_position(run) : 0;
    HOST_WIDE_INT high = run ? low + tree_to_shwi(DECL_SIZE(run)) : 0;
    return place_of_bits(out, at, first, tree_to_shwi(DECL_SIZE(field)), low, high);
}

/* C's arrays start at 0. */
place place_of_element(writer &out, tree reference) {
    tree element = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 0)));
    place at = place_of(out, TREE_OPERAND(reference, 0));
    value index = read_as_size(out, TREE_OPERAND(reference, 1));
    if (tree units = TREE_OPERAND(reference, 3)) {
        value count = out.emit("i64", "mul nsw ", index, ", ", read_as_size(out, units).text);
        return advance_by(out, at, count, TYPE_ALIGN_UNIT(element));
    }
    at.address = index_by(out, at.address, memory_type(element), index);
    at.alignment = common_alignment(at.alignment, int_size_in_bytes(element));
    return at;
}

place place_of_bit_range(writer &out, tree reference) {
    place at = place_of(out, TREE_OPERAND(reference, 0));
    HOST_WIDE_INT first = bit_field_offset(reference).to_constant();
    if (!INTEGRAL_TYPE_P(TREE_TYPE(reference))) return advance(out, at, first / BITS_PER_UNIT);
    return place_of_bits(out, at, first, bit_field_size(reference).to_constant(), 0, 0);
}

place find_place(writer &out, tree reference) {
    tree type = TREE_TYPE(reference);
    if (DECL_P(reference)) return place_of_declaration(out, reference);
    switch (TREE_CODE(reference)) {
    case STRING_CST: return {out.module.address_of(reference), TYPE_ALIGN_UNIT(type)};
    case COMPONENT_REF: return place_of_field(out, reference);
    case ARRAY_REF: return place_of_element(out, reference);
    case BIT_FIELD_REF: return place_of_bit_range(out, reference);
    case VIEW_CONVERT_EXPR:
    case REALPART_EXPR: return place_of(out, TREE_OPERAND(reference, 0));
    case IMAGPART_EXPR:
        return advance(out, place_of(out, TREE_OPERAND(reference, 0)), int_size_in_bytes(type));
    case MEM_REF: {
        place base = {read(out, TREE_OPERAND(reference, 0)).text, 1};
        return {advance(out, base, int_cst_value(TREE_OPERAND(reference, 1))).address,
                get_object_alignment(reference) / BITS_PER_UNIT};
    }
    default:
        place temporary = new_temporary(out, type);
        copy_to(out, temporary, type, reference);
        return temporary;
    }
}

place access_to(writer &out, tree reference) {
    place at = place_of(out, reference);
    /* Plain locals need no tag, and the bytes round a bit-field have no one type. */
    if (!DECL_P(reference) || is_global_var(reference))
        at.alias_tag = at.bits ? "" : out.module.alias_tag(reference);
    return at;
}

const char *volatility(const place &at) { return at.is_volatile ? "volatile " : ""; }

value load_plain(writer &out, const place &from, const string &type) {
    return out.emit(type, "load ", volatility(from), type, ", ptr ", from.address, ", align ",
                    from.alignment, from.alias_tag);
}

void store_plain(writer &out, const place &to, const value &stored) {
    out.act("store ", volatility(to), stored, ", ptr ", to.address, ", align ", to.alignment,
            to.alias_tag);
}

tree unsigned_of(unsigned bits) { return build_nonstandard_integer_type(bits, true); }

/* The integer type that fills the bytes of `type`. */
tree padded(tree type) {
    return build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(type)), TYPE_UNSIGNED(type));
}

value load_bits(writer &out, const place &from, tree type) {
    tree unit = unsigned_of(from.unit_bits);
    value bits = load_plain(out, from, register_type(unit));
    if (from.first_bit) bits = out.emit(bits.type, "lshr ", bits, ", ", from.first_bit);
    tree field = build_nonstandard_integer_type(from.bits, TYPE_UNSIGNED(type));
    return convert(out, convert(out, bits, unit, field), field, type);
}

void store_bits(writer &out, const place &to, tree type, const value &stored) {
    tree unit = unsigned_of(to.unit_bits), field = unsigned_of(to.bits);
    value bits = convert(out, convert(out, stored, type, field), field, unit);
    if (to.bits < to.unit_bits) {
        tree others =
            wide_int_to_tree(unit, wi::shifted_mask(to.first_bit, to.bits, true, to.unit_bits));
        value old = load_plain(out, to, bits.type);
        value kept = out.emit(bits.type, "and ", old, ", ", constant_value(others).text);
        value moved = out.emit(bits.type, "shl ", bits, ", ", to.first_bit);
        bits = out.emit(bits.type, "or ", kept, ", ", moved.text);
    }
    store_plain(out, to, bits);
}

void copy_bytes(writer &out, const place &to, const place &from, HOST_WIDE_INT size) {
    out.intrinsic("void", "memcpy.p0.p0.i64",
                  {{cat("ptr align ", to.alignment), to.address},
                   {cat("ptr align ", from.alignment), from.address},
                   number(size),
                   {"i1", cat(to.is_volatile || from.is_volatile)}});
}

value read_vector(writer &out, tree constructor) {
    tree type = TREE_TYPE(constructor);
    place at = new_temporary(out, type);
    store(out, at, type, zero_of(type));
    /* The pieces may be scalars or shorter vectors. */
    HOST_WIDE_INT offset = 0;
    for (const constructor_elt &piece : CONSTRUCTOR_ELTS(constructor)) {
        copy_to(out, advance(out, at, offset), TREE_TYPE(piece.value), piece.value);
        offset += int_size_in_bytes(TREE_TYPE(piece.value));
    }
    return load(out, at, type);
}

/* GCC's own temporaries are read back as values, so that a marker's result reaches its branch. */
bool is_temporary(tree operand) {
    return VAR_P(operand) && DECL_ARTIFICIAL(operand) && is_gimple_reg(operand);
}

} // namespace

place place_of(writer &out, tree reference) {
    place at = find_place(out, reference);
    if (DECL_P(reference) || REFERENCE_CLASS_P(reference))
        at.is_volatile |= TREE_THIS_VOLATILE(reference);
    return at;
}

place new_temporary(writer &out, tree type) {
    return {out.allocate(memory_type(type), TYPE_ALIGN_UNIT(type)), TYPE_ALIGN_UNIT(type)};
}

value load(writer &out, const place &from, tree type) {
    if (from.bits) return load_bits(out, from, type);
    if (INTEGRAL_TYPE_P(type))
        return convert(out, load_plain(out, from, memory_type(type)), padded(type), type);
    if (TREE_CODE(type) != COMPLEX_TYPE) return load_plain(out, from, register_type(type));
    tree part = TREE_TYPE(type);
    value loaded = load(out, from, part);
    loaded.imaginary = load(out, advance(out, from, int_size_in_bytes(part)), part).text;
    return loaded;
}

void store(writer &out, const place &to, tree type, const value &stored) {
    if (to.bits) {
        store_bits(out, to, type, stored);
    } else if (INTEGRAL_TYPE_P(type)) {
        store_plain(out, to, convert(out, stored, type, padded(type)));
    } else if (TREE_CODE(type) == COMPLEX_TYPE) {
        tree part = TREE_TYPE(type);
        store(out, to, part, real_part(stored));
        store(out, advance(out, to, int_size_in_bytes(part)), part, imaginary_part(stored));
    } else {
        store_plain(out, to, stored);
    }
}

value read(writer &out, tree operand) {
    if (auto known = out.ssa_names.find(operand); known != out.ssa_names.end())
        return known->second;
    if (auto known = out.temporaries.find(operand); known != out.temporaries.end())
        return known->second;
    tree type = TREE_TYPE(operand);
    if (CONSTANT_CLASS_P(operand)) return constant_value(operand);
    if (COMPARISON_CLASS_P(operand))
        return compute(
            out, {TREE_CODE(operand), type, {TREE_OPERAND(operand, 0), TREE_OPERAND(operand, 1)}});
    switch (TREE_CODE(operand)) {
    /* Its definition stood in code that cannot run, or was instrumentation. */
    case SSA_NAME: return zero_of(type);
    case ADDR_EXPR: return {"ptr", place_of(out, TREE_OPERAND(operand, 0)).address};
    case CONSTRUCTOR: return read_vector(out, operand);
    default: return load(out, access_to(out, operand), type);
    }
}

void assign(writer &out, tree target, const value &assigned) {
    if (TREE_CODE(target) == SSA_NAME) {
        out.ssa_names[target] = assigned;
        return;
    }
    store(out, access_to(out, target), TREE_TYPE(target), assigned);
    if (is_temporary(target)) out.temporaries[target] = assigned;
}

void copy_to(writer &out, const place &to, tree type, tree source) {
    if (!AGGREGATE_TYPE_P(type)) return store(out, to, type, read(out, source));
    HOST_WIDE_INT size = int_size_in_bytes(type);
    if (TREE_CODE(source) != CONSTRUCTOR) return copy_bytes(out, to, place_of(out, source), size);
    /* GIMPLE's constructors of aggregates are empty. */
    out.intrinsic("void", "memset.p0.i64",
                  {{cat("ptr align ", to.alignment), to.address},
                   {"i8", "0"},
                   number(size),
                   {"i1", cat(to.is_volatile)}});
}

void assign_from(writer &out, tree target, const place &from) {
    tree type = TREE_TYPE(target);
    if (AGGREGATE_TYPE_P(type))
        copy_bytes(out, place_of(out, target), from, int_size_in_bytes(type));
    else
        assign(out, target, load(out, from, type));
}

value offset_pointer(writer &out, const value &pointer, tree pointee, tree offset,
                     const value &bytes) {
    while (TREE_CODE(pointee) == ARRAY_TYPE && int_size_in_bytes(pointee) < 0)
        pointee = TREE_TYPE(pointee);
    HOST_WIDE_INT size = COMPLETE_TYPE_P(pointee) ? int_size_in_bytes(pointee) : 0;
    if (size > 1 && !relies_on_wrapping(out, offset, 0))
        if (std::optional<value> index = divide_offset(out, offset, size, 0))
            return {"ptr", index_by(out, pointer.text, memory_type(pointee), *index)};
    return {"ptr", index_by(out, pointer.text, "i8", bytes)};
}

} // namespace lockstep
