#include "constants.h"
#include "types.h"

namespace lockstep {
namespace {

constexpr HOST_WIDE_INT largest_initializer = 16 << 20, pointer_bytes = 8;

string hex_number(std::string_view little_endian) {
    string text = "u0x";
    for (size_t i = little_endian.size(); i--;) text += hex_byte(little_endian[i]);
    return text;
}

string bytes_of(tree constant) {
    string bytes(int_size_in_bytes(TREE_TYPE(constant)), '\0');
    native_encode_expr(constant, reinterpret_cast<unsigned char *>(bytes.data()),
                       static_cast<int>(bytes.size()));
    return bytes;
}

/* A number as it lies in memory. LLVM folds the cast as it reads it, so every bit is kept. */
string number_from(tree type, std::string_view bytes) {
    if (!is_floating(type)) return hex_number(bytes);
    unsigned bits = TYPE_PRECISION(type);
    return cat("bitcast (i", bits, " ", hex_number(bytes.substr(0, bits / BITS_PER_UNIT)), " to ",
               register_type(type), ")");
}

string scalar_text(tree constant) {
    tree type = TREE_TYPE(constant);
    if (is_floating(type) || TYPE_PRECISION(type) > HOST_BITS_PER_WIDE_INT)
        return number_from(type, bytes_of(constant));
    string number = cat(wi::to_wide(constant).to_shwi());
    if (!POINTER_TYPE_P(type)) return number;
    return integer_zerop(constant) ? "null" : cat("inttoptr (i64 ", number, " to ptr)");
}

/* An object's bytes, and the addresses that the linker puts among them. */
class image {
  public:
    image(module_writer &module, HOST_WIDE_INT size) : module(module), bytes(size, '\0') {}

    bool put(tree initial, HOST_WIDE_INT offset, HOST_WIDE_INT room);
    string as_numbers(tree type) const;
    string as_pieces() const;

    std::map<HOST_WIDE_INT, string> addresses;

  private:
    bool put_elements(tree constructor, HOST_WIDE_INT offset);
    bool put_fields(tree constructor, HOST_WIDE_INT offset);
    std::optional<string> address_in(tree expression);

    module_writer &module;
    string bytes;
};

std::optional<string> image::address_in(tree expression) {
    poly_int64 offset = 0, inner = 0;
    STRIP_NOPS(expression);
    while (TREE_CODE(expression) == POINTER_PLUS_EXPR || TREE_CODE(expression) == PLUS_EXPR) {
        if (!cst_and_fits_in_hwi(TREE_OPERAND(expression, 1))) return std::nullopt;
        offset += int_cst_value(TREE_OPERAND(expression, 1));
        expression = TREE_OPERAND(expression, 0);
        STRIP_NOPS(expression);
    }
    if (TREE_CODE(expression) != ADDR_EXPR) return std::nullopt;
    tree base = get_addr_base_and_unit_offset(TREE_OPERAND(expression, 0), &inner);
    if (base && TREE_CODE(base) == COMPOUND_LITERAL_EXPR) base = COMPOUND_LITERAL_EXPR_DECL(base);
    if (!base || !(VAR_OR_FUNCTION_DECL_P(base) || TREE_CODE(base) == STRING_CST))
        return std::nullopt;
    return cat("ptr getelementptr (i8, ptr ", module.address_of(base), ", i64 ",
               (offset + inner).to_constant(), ")");
}

bool image::put_elements(tree constructor, HOST_WIDE_INT offset) {
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(TREE_TYPE(constructor))), next = 0;
    for (const constructor_elt &element : CONSTRUCTOR_ELTS(constructor)) {
        tree index = element.index;
        bool is_range = index && TREE_CODE(index) == RANGE_EXPR;
        if (index) next = int_cst_value(is_range ? TREE_OPERAND(index, 0) : index);
        HOST_WIDE_INT last = is_range ? int_cst_value(TREE_OPERAND(index, 1)) : next;
        for (; next <= last; next++)
            if (!put(element.value, offset + next * size, size)) return false;
    }
    return true;
}

bool image::put_fields(tree constructor, HOST_WIDE_INT offset) {
    if (TYPE_REVERSE_STORAGE_ORDER(TREE_TYPE(constructor))) return false;
    for (const constructor_elt &element : CONSTRUCTOR_ELTS(constructor)) {
        tree field = element.index;
        if (!field) return false;
        if (!DECL_BIT_FIELD_TYPE(field)) {
            HOST_WIDE_INT room = int_size_in_bytes(TREE_TYPE(field));
            if (!put(element.value, offset + int_byte_position(field),
                     room < 0 ? largest_initializer : room))
                return false;
            continue;
        }
        if (TREE_CODE(element.value) != INTEGER_CST) return false;
        size_t position = offset * BITS_PER_UNIT + int_bit_position(field);
        for (unsigned bit = 0; bit < tree_to_uhwi(DECL_SIZE(field)); bit++, position++)
            if (wi::extract_uhwi(wi::to_widest(element.value), bit, 1))
                bytes[position / BITS_PER_UNIT] |= static_cast<char>(1 << position % BITS_PER_UNIT);
    }
    return true;
}

bool image::put(tree initial, HOST_WIDE_INT offset, HOST_WIDE_INT room) {
    STRIP_NOPS(initial);
    if (TREE_CODE(initial) == CONSTRUCTOR)
        return RECORD_OR_UNION_TYPE_P(TREE_TYPE(initial)) ? put_fields(initial, offset)
                                                          : put_elements(initial, offset);
    room = std::min(room, static_cast<HOST_WIDE_INT>(bytes.size()) - offset);
    if (offset < 0 || room <= 0) return room == 0;
    if (CONSTANT_CLASS_P(initial)) {
        string own = TREE_CODE(initial) == STRING_CST
                         ? string(TREE_STRING_POINTER(initial), TREE_STRING_LENGTH(initial))
                         : bytes_of(initial);
        own.copy(&bytes[offset], room);
        return true;
    }
    std::optional<string> address = address_in(initial);
    if (!address || room != pointer_bytes) return false;
    addresses[offset] = *address;
    return true;
}

string image::as_numbers(tree type) const {
    size_t size = int_size_in_bytes(type);
    string element = memory_type(type), list;
    for (size_t offset = 0; offset < bytes.size(); offset += size)
        append_item(list, cat(element, " ", number_from(type, bytes.substr(offset, size))));
    return cat("[", bytes.size() / size, " x ", element, "] [", list, "]");
}

string image::as_pieces() const {
    string types, pieces;
    size_t done = 0;
    auto add_bytes_before = [&](size_t end) {
        if (end == done) return;
        string type = cat("[", end - done, " x i8]");
        append_item(types, type);
        append_item(pieces, cat(type, " c", in_quotes(bytes.substr(done, end - done))));
    };
    for (const auto &[offset, address] : addresses) {
        add_bytes_before(offset);
        append_item(types, "ptr");
        append_item(pieces, address);
        done = offset + pointer_bytes;
    }
    add_bytes_before(bytes.size());
    return addresses.empty() && !bytes.empty() ? pieces
                                               : cat("<{ ", types, " }> <{ ", pieces, " }>");
}

} // namespace

value constant_value(tree constant) {
    tree type = TREE_TYPE(constant);
    string ir_type = register_type(type);
    if (TREE_CODE(constant) == COMPLEX_CST)
        return {ir_type, scalar_text(TREE_REALPART(constant)),
                scalar_text(TREE_IMAGPART(constant))};
    if (TREE_CODE(constant) != VECTOR_CST) return {ir_type, scalar_text(constant)};
    string elements;
    for (unsigned i = 0; i < VECTOR_CST_NELTS(constant).to_constant(); i++) {
        tree element = VECTOR_CST_ELT(constant, i);
        append_item(elements, VECTOR_BOOLEAN_TYPE_P(type) ? cat("i1 ", !integer_zerop(element))
                                                          : cat(constant_value(element)));
    }
    return {ir_type, cat("<", elements, ">")};
}

value zero_of(tree type) { return constant_value(build_zero_cst(type)); }

std::optional<string> encode_initializer(module_writer &module, tree decl, tree initial) {
    /* With a flexible array member, the variable is larger than its type. */
    tree size = DECL_SIZE_UNIT(decl) ? DECL_SIZE_UNIT(decl) : TYPE_SIZE_UNIT(TREE_TYPE(decl));
    if (!tree_fits_shwi_p(size) || tree_to_shwi(size) > largest_initializer) return std::nullopt;
    image contents(module, tree_to_shwi(size));
    if (initial && !contents.put(initial, 0, tree_to_shwi(size))) return std::nullopt;
    tree element = strip_array_types(TREE_TYPE(decl));
    bool has_numbers = is_scalar(element) && is_representable(element) &&
                       !POINTER_TYPE_P(element) && int_size_in_bytes(element) > 1 &&
                       contents.addresses.empty();
    return has_numbers ? contents.as_numbers(element) : contents.as_pieces();
}

} // namespace lockstep
