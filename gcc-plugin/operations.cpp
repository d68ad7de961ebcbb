#include "operations.h"
#include "callees.h"
#include "constants.h"
#include "operands.h"
#include "types.h"

namespace lockstep {
namespace {

/* Null where the operation does not exist for a kind of operand. */
struct opcodes {
    tree_code code;
    const char *for_signed, *for_unsigned, *for_floating;
};

constexpr opcodes instructions[] = {
    {PLUS_EXPR, "add", "add", "fadd"},
    {MINUS_EXPR, "sub", "sub", "fsub"},
    {MULT_EXPR, "mul", "mul", "fmul"},
    {RDIV_EXPR, nullptr, nullptr, "fdiv"},
    {TRUNC_DIV_EXPR, "sdiv", "udiv", nullptr},
    {EXACT_DIV_EXPR, "sdiv exact", "udiv exact", nullptr},
    {TRUNC_MOD_EXPR, "srem", "urem", nullptr},
    {LSHIFT_EXPR, "shl", "shl", nullptr},
    {RSHIFT_EXPR, "ashr", "lshr", nullptr},
    {BIT_AND_EXPR, "and", "and", nullptr},
    {BIT_IOR_EXPR, "or", "or", nullptr},
    {BIT_XOR_EXPR, "xor", "xor", nullptr},
};

/* GCC makes floating minima and maxima only where NaNs are ruled out. */
constexpr opcodes intrinsics[] = {
    {MIN_EXPR, "smin", "umin", "minnum"},
    {MAX_EXPR, "smax", "umax", "maxnum"},
    {LROTATE_EXPR, "fshl", "fshl", nullptr},
    {RROTATE_EXPR, "fshr", "fshr", nullptr},
};

constexpr opcodes predicates[] = {
    {EQ_EXPR, "eq", "eq", "oeq"},
    {NE_EXPR, "ne", "ne", "une"},
    {LT_EXPR, "slt", "ult", "olt"},
    {LE_EXPR, "sle", "ule", "ole"},
    {GT_EXPR, "sgt", "ugt", "ogt"},
    {GE_EXPR, "sge", "uge", "oge"},
    {UNEQ_EXPR, nullptr, nullptr, "ueq"},
    {LTGT_EXPR, nullptr, nullptr, "one"},
    {UNLT_EXPR, nullptr, nullptr, "ult"},
    {UNLE_EXPR, nullptr, nullptr, "ule"},
    {UNGT_EXPR, nullptr, nullptr, "ugt"},
    {UNGE_EXPR, nullptr, nullptr, "uge"},
    {ORDERED_EXPR, nullptr, nullptr, "ord"},
    {UNORDERED_EXPR, nullptr, nullptr, "uno"},
};

template <size_t count>
const char *look_up(const opcodes (&table)[count], tree_code code, tree type) {
    for (const opcodes &row : table)
        if (row.code == code)
            return is_floating(type) ? row.for_floating
                   : is_signed(type) ? row.for_signed
                                     : row.for_unsigned;
    return nullptr;
}

bool never_wraps(tree type) { return is_signed(type) && TYPE_OVERFLOW_UNDEFINED(element_of(type)); }

value binary(writer &out, tree_code code, tree type, const value &a, const value &b) {
    if (POINTER_TYPE_P(type)) {
        value bits = binary(out, code, sizetype, convert(out, a, type, sizetype),
                            convert(out, b, type, sizetype));
        return convert(out, bits, sizetype, type);
    }
    string flags = is_floating(type) ? float_flags() : "";
    if (const char *name = look_up(intrinsics, code, type)) {
        bool rotates = code == LROTATE_EXPR || code == RROTATE_EXPR;
        return out.intrinsic(a.type, cat(name, ".", mangled(type)),
                             rotates ? std::vector{a, a, b} : std::vector{a, b}, flags);
    }
    const char *opcode = look_up(instructions, code, type);
    if (!opcode) return {};
    if (never_wraps(type) && (code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR))
        flags = " nsw";
    return out.emit(a.type, opcode, flags, " ", a, ", ", b.text);
}

value negate(writer &out, tree type, const value &a) {
    if (is_floating(type)) return out.emit(a.type, "fneg", float_flags(), " ", a);
    return binary(out, MINUS_EXPR, type, zero_of(type), a);
}

value compare(writer &out, tree_code code, tree type, const value &a, const value &b) {
    if (TREE_CODE(type) == COMPLEX_TYPE) {
        value real = compare(out, code, TREE_TYPE(type), real_part(a), real_part(b));
        value imaginary = compare(out, code, TREE_TYPE(type), imaginary_part(a), imaginary_part(b));
        return out.emit("i1", code == EQ_EXPR ? "and " : "or ", real, ", ", imaginary.text);
    }
    return out.emit(shaped_like(type, "i1"), is_floating(type) ? "fcmp" + float_flags() : "icmp",
                    " ", look_up(predicates, code, type), " ", a, ", ", b.text);
}

value comparison(writer &out, const operation &wanted) {
    tree type = TREE_TYPE(wanted.operands[0]);
    value truth = compare(out, wanted.code, type, wanted.values[0], wanted.values[1]);
    if (VECTOR_TYPE_P(wanted.type)) return truth;
    if (VECTOR_TYPE_P(type)) {
        string name = cat("vector.reduce.", wanted.code == EQ_EXPR ? "and" : "or", ".v",
                          TYPE_VECTOR_SUBPARTS(type).to_constant(), "i1");
        truth = out.intrinsic("i1", name, {truth});
    }
    return convert(out, truth, boolean_type_node, wanted.type);
}

/* A count has a type of its own, and may be a scalar beside a vector. */
value shift_count(writer &out, const value &count, tree from, tree to) {
    if (VECTOR_TYPE_P(from) || !VECTOR_TYPE_P(to)) return convert(out, count, from, to);
    string type = register_type(to);
    value element = convert(out, count, from, TREE_TYPE(to));
    value first = out.emit(type, "insertelement ", type, " poison, ", element, ", i32 0");
    return out.emit(type, "shufflevector ", first, ", ", type, " poison, ", shaped_like(to, "i32"),
                    " zeroinitializer");
}

value permute(writer &out, const operation &wanted) {
    tree mask_element = TREE_TYPE(TREE_TYPE(wanted.operands[2]));
    unsigned count = TYPE_VECTOR_SUBPARTS(wanted.type).to_constant();
    string index_type = register_type(mask_element),
           element = register_type(TREE_TYPE(wanted.type));
    value result = {register_type(wanted.type), "poison"};
    for (unsigned i = 0; i < count; i++) {
        value index = out.emit(index_type, "extractelement ", wanted.values[2], ", i32 ", i);
        value half = out.emit(index_type, "and ", index, ", ", count);
        value is_first = out.emit("i1", "icmp eq ", half, ", 0");
        value source = out.emit(result.type, "select ", is_first, ", ", wanted.values[0], ", ",
                                wanted.values[1]);
        index = out.emit(index_type, "and ", index, ", ", count - 1);
        value picked = out.emit(element, "extractelement ", source, ", ", index);
        result = out.emit(result.type, "insertelement ", result, ", ", picked, ", i32 ", i);
    }
    return result;
}

value complex_product(writer &out, tree part, const value &a, const value &b) {
    auto times = [&](const value &x, const value &y) { return binary(out, MULT_EXPR, part, x, y); };
    value ac = times(real_part(a), real_part(b)), bd = times(imaginary_part(a), imaginary_part(b));
    value ad = times(real_part(a), imaginary_part(b)), bc = times(imaginary_part(a), real_part(b));
    value product = binary(out, MINUS_EXPR, part, ac, bd);
    product.imaginary = binary(out, PLUS_EXPR, part, ad, bc).text;
    return product;
}

value conjugate(writer &out, tree part, const value &a) {
    return {a.type, a.text, negate(out, part, imaginary_part(a)).text};
}

/* The textbook formula, which overflows early: GCC uses it only under -fcx-limited-range. */
value complex_quotient(writer &out, tree part, const value &a, const value &b) {
    value mirrored = conjugate(out, part, b), top = complex_product(out, part, a, mirrored);
    value norm = real_part(complex_product(out, part, b, mirrored));
    value quotient = binary(out, RDIV_EXPR, part, real_part(top), norm);
    quotient.imaginary = binary(out, RDIV_EXPR, part, imaginary_part(top), norm).text;
    return quotient;
}

value compute_complex(writer &out, const operation &wanted) {
    tree part = TREE_TYPE(wanted.type);
    const value &a = wanted.values.front(), &b = wanted.values.back();
    switch (wanted.code) {
    case COMPLEX_EXPR: return {a.type, a.text, b.text};
    case CONJ_EXPR: return conjugate(out, part, a);
    case MULT_EXPR: return complex_product(out, part, a, b);
    case RDIV_EXPR: return flag_complex_method ? value{} : complex_quotient(out, part, a, b);
    case PAREN_EXPR:
    CASE_CONVERT:
        return a.type == register_type(part) ? a : value{};
    case NEGATE_EXPR:
    case PLUS_EXPR:
    case MINUS_EXPR: break;
    default: return {};
    }
    value result = compute(out, {wanted.code, part, wanted.operands, {real_part(a), real_part(b)}});
    result.imaginary =
        compute(out, {wanted.code, part, wanted.operands, {imaginary_part(a), imaginary_part(b)}})
            .text;
    return result;
}

/* A product of infinities can come out as NaN + NaN i, which C asks to be mended. */
void assign_mended_product(writer &out, gassign *statement, const value &product) {
    tree target = gimple_assign_lhs(statement), type = TREE_TYPE(target), part = TREE_TYPE(type);
    place result = new_temporary(out, type);
    store(out, result, type, product);
    string mend = out.new_label(), done = out.new_label();
    value real = compare(out, UNORDERED_EXPR, part, real_part(product), real_part(product));
    value imaginary =
        compare(out, UNORDERED_EXPR, part, imaginary_part(product), imaginary_part(product));
    out.act("br ", out.emit("i1", "and ", real, ", ", imaginary.text), ", label %", mend,
            ", label %", done);
    out.start_block(mend);
    call_thunk(out, statement, result.address);
    out.act("br label %", done);
    out.start_block(done);
    assign_from(out, target, result);
}

bool may_be_offset(const operation &made) {
    auto is_size = [](tree type) {
        return INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == POINTER_SIZE;
    };
    return is_size(made.type) && is_size(TREE_TYPE(made.operands[0])) &&
           (made.code == PLUS_EXPR || made.code == MINUS_EXPR || made.code == MULT_EXPR ||
            made.code == NEGATE_EXPR || CONVERT_EXPR_CODE_P(made.code));
}

const char *conversion(tree from, tree to) {
    bool widens = TYPE_PRECISION(element_of(from)) < TYPE_PRECISION(element_of(to));
    if (is_floating(from) && is_floating(to)) return widens ? "fpext" : "fptrunc";
    if (is_floating(from)) return is_signed(to) ? "fptosi" : "fptoui";
    if (is_floating(to)) return is_signed(from) ? "sitofp" : "uitofp";
    if (POINTER_TYPE_P(from)) return "ptrtoint";
    if (POINTER_TYPE_P(to)) return "inttoptr";
    if (!widens) return "trunc";
    return is_signed(from) ? "sext" : "zext";
}

} // namespace

string float_flags() {
    return cat(flag_associative_math ? " reassoc" : "", flag_finite_math_only ? " nnan ninf" : "",
               flag_signed_zeros ? "" : " nsz", flag_reciprocal_math ? " arcp" : "",
               flag_fp_contract_mode == FP_CONTRACT_FAST ? " contract" : "",
               flag_unsafe_math_optimizations ? " afn" : "");
}

value convert(writer &out, const value &operand, tree from, tree to) {
    string type = register_type(to);
    if (operand.type == type) return operand;
    if (POINTER_TYPE_P(to) && TYPE_PRECISION(from) != POINTER_SIZE)
        return convert(out, convert(out, operand, from, sizetype), sizetype, to);
    return out.emit(type, conversion(from, to), " ", operand, " to ", type);
}

value compute(writer &out, operation wanted) {
    if (wanted.values.empty())
        for (tree operand : wanted.operands) wanted.values.push_back(read(out, operand));
    tree type = wanted.type, first_type = TREE_TYPE(wanted.operands[0]);
    const value &a = wanted.values.front(), &b = wanted.values.back();
    if (TREE_CODE_CLASS(wanted.code) == tcc_comparison) return comparison(out, wanted);
    if (TREE_CODE(type) == COMPLEX_TYPE) return compute_complex(out, wanted);
    switch (wanted.code) {
    CASE_CONVERT:
    case PAREN_EXPR:
    case FLOAT_EXPR:
    case FIX_TRUNC_EXPR: return convert(out, a, first_type, type);
    case NEGATE_EXPR: return negate(out, type, a);
    case BIT_NOT_EXPR:
        return out.emit(a.type, "xor ", a,
                        VECTOR_TYPE_P(type)
                            ? cat(", ", constant_value(build_all_ones_cst(type)).text)
                            : ", -1");
    case ABS_EXPR:
    case ABSU_EXPR:
        if (is_floating(type)) return out.intrinsic(a.type, "fabs." + mangled(type), {a});
        if (!is_signed(first_type)) return a;
        return out.intrinsic(a.type, "abs." + mangled(type), {a, {"i1", cat(never_wraps(type))}});
    case POINTER_PLUS_EXPR: return offset_pointer(out, a, TREE_TYPE(type), wanted.operands[1], b);
    case POINTER_DIFF_EXPR: {
        value from = convert(out, a, first_type, type), to = convert(out, b, first_type, type);
        return out.emit(from.type, "sub ", from, ", ", to.text);
    }
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
    case LROTATE_EXPR:
    case RROTATE_EXPR:
        return binary(out, wanted.code, type, a,
                      shift_count(out, b, TREE_TYPE(wanted.operands[1]), type));
    case COND_EXPR:
    case VEC_COND_EXPR: return out.emit(b.type, "select ", a, ", ", wanted.values[1], ", ", b);
    case VEC_PERM_EXPR: return permute(out, wanted);
    default: return binary(out, wanted.code, type, a, b);
    }
}

void translate_assignment(writer &out, gassign *statement) {
    tree target = gimple_assign_lhs(statement), type = TREE_TYPE(target);
    if (gimple_clobber_p(statement)) return;
    if (AGGREGATE_TYPE_P(type))
        return copy_to(out, place_of(out, target), type, gimple_assign_rhs1(statement));
    if (gimple_assign_single_p(statement))
        return assign(out, target, read(out, gimple_assign_rhs1(statement)));

    operation wanted = {gimple_assign_rhs_code(statement), type, {}};
    for (unsigned i = 1; i < gimple_num_ops(statement); i++) {
        wanted.operands.push_back(gimple_op(statement, i));
        wanted.values.push_back(read(out, gimple_op(statement, i)));
    }
    value result = compute(out, wanted);
    if (result.type.empty()) return translate_through_thunk(out, statement);
    if (wanted.code == MULT_EXPR && COMPLEX_FLOAT_TYPE_P(type) && flag_complex_method == 2)
        return assign_mended_product(out, statement, result);
    if (TREE_CODE(target) == SSA_NAME && may_be_offset(wanted)) out.offsets.emplace(target, wanted);
    assign(out, target, result);
}

} // namespace lockstep
