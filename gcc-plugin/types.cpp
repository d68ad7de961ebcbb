#include "types.h"

namespace lockstep {
namespace {

/* Larger structs are described as bytes, which bounds the text of a nested type. */
constexpr HOST_WIDE_INT largest_described_struct = 4096;

const char *floating_type(tree type) {
    const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
    if (format == &ieee_half_format) return "half";
    if (format == &ieee_single_format) return "float";
    if (format == &ieee_double_format) return "double";
    if (format == &ieee_extended_intel_128_format) return "x86_fp80";
    if (format == &ieee_quad_format) return "fp128";
    return nullptr;
}

string bytes_type(HOST_WIDE_INT size) { return cat("[", size, " x i8]"); }

/* Packed, with its padding spelled out. Bit-fields count as padding, and a union is its first
 * member. The members' types guide SROA, which would otherwise split a struct into integers. */
string record_type(tree type, HOST_WIDE_INT size) {
    string members;
    HOST_WIDE_INT end = 0;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
        if (TREE_CODE(field) != FIELD_DECL || DECL_BIT_FIELD_TYPE(field)) continue;
        HOST_WIDE_INT start = int_byte_position(field);
        HOST_WIDE_INT length = int_size_in_bytes(TREE_TYPE(field));
        if (start < end || length <= 0) continue;
        if (start > end) append_item(members, bytes_type(start - end));
        append_item(members, memory_type(TREE_TYPE(field)));
        end = start + length;
    }
    if (size > end) append_item(members, bytes_type(size - end));
    return cat("<{ ", members, " }>");
}

} // namespace

bool is_scalar(tree type) {
    return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type);
}

bool is_representable(tree type) {
    tree element = element_of(type);
    if (SCALAR_FLOAT_TYPE_P(element)) return floating_type(element);
    return !FIXED_POINT_TYPE_P(element);
}

tree element_of(tree type) {
    return VECTOR_TYPE_P(type) || TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type;
}

bool is_floating(tree type) { return SCALAR_FLOAT_TYPE_P(element_of(type)); }

bool is_signed(tree type) {
    return INTEGRAL_TYPE_P(element_of(type)) && !TYPE_UNSIGNED(element_of(type));
}

string shaped_like(tree type, const string &element) {
    if (!VECTOR_TYPE_P(type)) return element;
    return cat("<", TYPE_VECTOR_SUBPARTS(type).to_constant(), " x ", element, ">");
}

string register_type(tree type) {
    tree element = element_of(type);
    if (VOID_TYPE_P(type)) return "void";
    if (POINTER_TYPE_P(type)) return "ptr";
    if (VECTOR_BOOLEAN_TYPE_P(type)) return shaped_like(type, "i1");
    if (is_floating(type)) return shaped_like(type, floating_type(element));
    return shaped_like(type, cat("i", TYPE_PRECISION(element)));
}

string memory_type(tree type) {
    HOST_WIDE_INT size = std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0);
    if (!size || !is_representable(type)) return bytes_type(size);
    if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
        tree element = TREE_TYPE(type);
        return cat("[", size / int_size_in_bytes(element), " x ", memory_type(element), "]");
    }
    if (RECORD_OR_UNION_TYPE_P(type))
        return size <= largest_described_struct ? record_type(type, size) : bytes_type(size);
    return INTEGRAL_TYPE_P(type) ? cat("i", size * BITS_PER_UNIT) : register_type(type);
}

string mangled(tree type) {
    string element = cat(is_floating(type) ? "f" : "i", TYPE_PRECISION(element_of(type)));
    if (!VECTOR_TYPE_P(type)) return element;
    return cat("v", TYPE_VECTOR_SUBPARTS(type).to_constant(), element);
}

} // namespace lockstep
