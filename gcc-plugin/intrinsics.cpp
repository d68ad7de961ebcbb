#include "intrinsics.h"
#include "atomics.h"
#include "constants.h"
#include "operands.h"
#include "operations.h"
#include "processor.h"
#include "types.h"

namespace lockstep {
namespace {

/* A call that is being translated. Each of its functions gives the call's result, with an empty
 * type if there is none. */
struct builtin_call {
    writer &out;
    gcall *call;

    tree type_of(unsigned i) const { return TREE_TYPE(gimple_call_arg(call, i)); }
    value argument(unsigned i) const { return read(out, gimple_call_arg(call, i)); }
    value argument_as(unsigned i, tree type) const {
        return convert(out, argument(i), type_of(i), type);
    }
    HOST_WIDE_INT constant(unsigned i, HOST_WIDE_INT otherwise) const {
        bool is_given =
            i < gimple_call_num_args(call) && tree_fits_shwi_p(gimple_call_arg(call, i));
        return is_given ? tree_to_shwi(gimple_call_arg(call, i)) : otherwise;
    }
    tree result_type() const { return gimple_call_return_type(call); }
    value as_result(const value &number, tree type) const {
        return convert(out, number, type, result_type());
    }

    value count_bits(const char *name, const value &bits, std::optional<bool> zero_is_poison) const;
    value first_set_bit() const;
    value redundant_sign_bits() const;
    value sign_bit() const;
    value call_math(const char *name, tree type, const value &x) const;
    value round_to_integer(const char *name) const;
    value unit_circle_point() const;
    value change_memory(const char *name, bool returns_end) const;
    value allocate(HOST_WIDE_INT alignment) const;
    value checked_arithmetic(const char *opcode) const;
    std::optional<value> bit_function(built_in_function code) const;
    std::optional<value> float_function(built_in_function code) const;
    std::optional<value> other_function(built_in_function code) const;
    std::optional<value> internal_function() const;
};

value builtin_call::count_bits(const char *name, const value &bits,
                               std::optional<bool> zero_is_poison) const {
    std::vector<value> arguments = {bits};
    if (zero_is_poison) arguments.push_back({"i1", cat(*zero_is_poison)});
    return as_result(out.intrinsic(bits.type, cat(name, ".", bits.type), arguments), type_of(0));
}

value builtin_call::first_set_bit() const {
    value bits = argument(0), is_zero = out.emit("i1", "icmp eq ", bits, ", 0");
    value position = out.emit("i32", "add ", count_bits("cttz", bits, true), ", 1");
    return out.emit("i32", "select ", is_zero, ", i32 0, ", position);
}

value builtin_call::redundant_sign_bits() const {
    value bits = argument(0);
    value sign = out.emit(bits.type, "ashr ", bits, ", ", TYPE_PRECISION(type_of(0)) - 1);
    value magnitude = out.emit(bits.type, "xor ", bits, ", ", sign.text);
    return out.emit("i32", "sub ", count_bits("ctlz", magnitude, false), ", 1");
}

value builtin_call::sign_bit() const {
    string type = cat("i", TYPE_PRECISION(type_of(0)));
    value bits = out.emit(type, "bitcast ", argument(0), " to ", type);
    return as_result(out.emit("i1", "icmp slt ", bits, ", 0"), boolean_type_node);
}

value builtin_call::call_math(const char *name, tree type, const value &x) const {
    return out.intrinsic(x.type, cat(name, ".", mangled(type)), {x}, float_flags());
}

/* Under -ffast-math, GCC folds (int)floor(x) and its like into one call. */
value builtin_call::round_to_integer(const char *name) const {
    return as_result(call_math(name, type_of(0), argument(0)), type_of(0));
}

/* GCC folds sincos into this. */
value builtin_call::unit_circle_point() const {
    value angle = argument(0), point = call_math("cos", type_of(0), angle);
    point.imaginary = call_math("sin", type_of(0), angle).text;
    return point;
}

/* The forms that _FORTIFY_SOURCE picks have one more argument, which is not checked. */
value builtin_call::change_memory(const char *name, bool returns_end) const {
    value to = argument(0), size = argument_as(2, sizetype);
    value from = POINTER_TYPE_P(type_of(1)) ? argument(1) : argument_as(1, char_type_node);
    out.intrinsic("void", name, {to, from, size, {"i1", "0"}});
    return returns_end ? out.emit("ptr", "getelementptr inbounds i8, ", to, ", ", size) : to;
}

value builtin_call::allocate(HOST_WIDE_INT alignment) const {
    return out.emit("ptr", "alloca i8, ", argument(0), ", align ", alignment / BITS_PER_UNIT);
}

/* The result is a complex integer: the wrapped value, and whether it differs from the exact one. */
value builtin_call::checked_arithmetic(const char *opcode) const {
    tree type = TREE_TYPE(result_type());
    value wrapped, overflows;
    auto fits = [&](unsigned i) {
        tree operand = gimple_call_arg(call, i);
        return TREE_CODE(operand) == INTEGER_CST ? int_fits_type_p(operand, type)
                                                 : useless_type_conversion_p(type, type_of(i));
    };
    if (fits(0) && fits(1)) {
        string name = cat(is_signed(type) ? "s" : "u", opcode, ".with.overflow.", mangled(type));
        value pair = out.intrinsic(cat("{ ", register_type(type), ", i1 }"), name,
                                   {argument_as(0, type), argument_as(1, type)});
        wrapped = out.emit(register_type(type), "extractvalue ", pair, ", 0");
        overflows = out.emit("i1", "extractvalue ", pair, ", 1");
    } else {
        unsigned a = TYPE_PRECISION(type_of(0)), b = TYPE_PRECISION(type_of(1));
        unsigned needed = strcmp(opcode, "mul") == 0 ? a + b + 1 : std::max(a, b) + 2;
        unsigned bits = ROUND_UP(std::max(needed, TYPE_PRECISION(type) + 1U), 32);
        string wide = cat("i", bits);
        auto widen = [&](const value &narrow, tree from) {
            return out.emit(wide, is_signed(from) ? "sext " : "zext ", narrow, " to ", wide);
        };
        value x = widen(argument(0), type_of(0)), y = widen(argument(1), type_of(1));
        value exact = out.emit(wide, opcode, " ", x, ", ", y.text);
        wrapped = out.emit(register_type(type), "trunc ", exact, " to ", register_type(type));
        overflows = out.emit("i1", "icmp ne ", exact, ", ", widen(wrapped, type).text);
    }
    wrapped.imaginary = convert(out, overflows, boolean_type_node, type).text;
    return wrapped;
}

std::optional<value> builtin_call::bit_function(built_in_function code) const {
    // clang-format off
    switch (code) {
    CASE_INT_FN(BUILT_IN_POPCOUNT): return count_bits("ctpop", argument(0), std::nullopt);
    CASE_INT_FN(BUILT_IN_CLZ): return count_bits("ctlz", argument(0), true);
    CASE_INT_FN(BUILT_IN_CTZ): return count_bits("cttz", argument(0), true);
    CASE_INT_FN(BUILT_IN_FFS): return first_set_bit();
    CASE_INT_FN(BUILT_IN_CLRSB): return redundant_sign_bits();
    CASE_INT_FN(BUILT_IN_PARITY):
        return out.emit("i32", "and ", count_bits("ctpop", argument(0), std::nullopt), ", 1");
    case BUILT_IN_BSWAP16: case BUILT_IN_BSWAP32: case BUILT_IN_BSWAP64: case BUILT_IN_BSWAP128:
        return out.intrinsic(register_type(result_type()), "bswap." + mangled(result_type()),
                             {argument_as(0, result_type())});
    default: return std::nullopt;
    }
    // clang-format on
}

std::optional<value> builtin_call::float_function(built_in_function code) const {
    // clang-format off
    switch (code) {
    CASE_FLT_FN(BUILT_IN_SIGNBIT): return sign_bit();
    CASE_FLT_FN(BUILT_IN_CEXPI): return unit_circle_point();
    CASE_FLT_FN(BUILT_IN_IFLOOR): CASE_FLT_FN(BUILT_IN_LFLOOR): CASE_FLT_FN(BUILT_IN_LLFLOOR):
        return round_to_integer("floor");
    CASE_FLT_FN(BUILT_IN_ICEIL): CASE_FLT_FN(BUILT_IN_LCEIL): CASE_FLT_FN(BUILT_IN_LLCEIL):
        return round_to_integer("ceil");
    CASE_FLT_FN(BUILT_IN_IROUND): return round_to_integer("round");
    CASE_FLT_FN(BUILT_IN_IRINT): return round_to_integer("rint");
    CASE_FLT_FN(BUILT_IN_POWI):
        return out.intrinsic(register_type(type_of(0)), cat("powi.", mangled(type_of(0)), ".i32"),
                             {argument(0), argument(1)});
    default: return std::nullopt;
    }
    // clang-format on
}

std::optional<value> builtin_call::other_function(built_in_function code) const {
    switch (code) {
    case BUILT_IN_MEMCPY:
    case BUILT_IN_MEMCPY_CHK: return change_memory("memcpy.p0.p0.i64", false);
    case BUILT_IN_MEMPCPY:
    case BUILT_IN_MEMPCPY_CHK: return change_memory("memcpy.p0.p0.i64", true);
    case BUILT_IN_MEMMOVE:
    case BUILT_IN_MEMMOVE_CHK: return change_memory("memmove.p0.p0.i64", false);
    case BUILT_IN_MEMSET:
    case BUILT_IN_MEMSET_CHK: return change_memory("memset.p0.i64", false);
    case BUILT_IN_ALLOCA: return allocate(BIGGEST_ALIGNMENT);
    case BUILT_IN_ALLOCA_WITH_ALIGN:
    case BUILT_IN_ALLOCA_WITH_ALIGN_AND_MAX: return allocate(constant(1, BIGGEST_ALIGNMENT));
    case BUILT_IN_STACK_SAVE: return out.intrinsic("ptr", "stacksave.p0", {});
    case BUILT_IN_STACK_RESTORE: return out.intrinsic("void", "stackrestore.p0", {argument(0)});
    case BUILT_IN_EXPECT: return out.intrinsic("i64", "expect.i64", {argument(0), argument(1)});
    case BUILT_IN_EXPECT_WITH_PROBABILITY:
    case BUILT_IN_ASSUME_ALIGNED: return argument(0);
    case BUILT_IN_CONSTANT_P: return zero_of(result_type());
    case BUILT_IN_OBJECT_SIZE:
    case BUILT_IN_DYNAMIC_OBJECT_SIZE: return value{"i64", constant(1, 0) < 2 ? "-1" : "0"};
    /* Its block has no successor, which says the same. */
    case BUILT_IN_UNREACHABLE: return value{};
    case BUILT_IN_TRAP: return out.intrinsic("void", "trap", {});
    case BUILT_IN_PREFETCH:
        return out.intrinsic("void", "prefetch.p0",
                             {argument(0),
                              {"i32", cat(constant(1, 0) & 1)},
                              {"i32", cat(constant(2, 3) & 3)},
                              {"i32", "1"}});
    default: return std::nullopt;
    }
}

const char *checked_opcode(internal_fn code) {
    return code == IFN_ADD_OVERFLOW   ? "add"
           : code == IFN_SUB_OVERFLOW ? "sub"
           : code == IFN_MUL_OVERFLOW ? "mul"
                                      : nullptr;
}

bool returns_first_argument(internal_fn code) {
    return code == IFN_BUILTIN_EXPECT || code == IFN_ANNOTATE || code == IFN_VEC_CONVERT;
}

std::optional<value> builtin_call::internal_function() const {
    if (!gimple_call_lhs(call)) return value{};
    if (const char *opcode = checked_opcode(gimple_call_internal_fn(call)))
        return checked_arithmetic(opcode);
    return argument_as(0, result_type());
}

bool updates_atomic_float() {
    for (cgraph_edge *edge = cgraph_node::get(cfun->decl)->callees; edge; edge = edge->next_callee)
        if (fndecl_built_in_p(edge->callee->decl, BUILT_IN_ATOMIC_FERAISEEXCEPT)) return true;
    return false;
}

} // namespace

bool is_dropped_call(const gcall *call) {
    if (gimple_call_internal_p(call)) {
        string name = internal_fn_name(gimple_call_internal_fn(call));
        return starts_with(name, "UBSAN_") || starts_with(name, "ASAN_") ||
               starts_with(name, "TSAN_") || name == "DEFERRED_INIT";
    }
    tree callee = gimple_call_fndecl(call);
    if (!callee || !fndecl_built_in_p(callee)) return false;
    /* SPMD code does not keep floating-point exception flags. */
    if (fndecl_built_in_p(callee, BUILT_IN_MD))
        return manages_float_environment(callee) && updates_atomic_float();
    if (!fndecl_built_in_p(callee, BUILT_IN_NORMAL)) return false;
    built_in_function code = DECL_FUNCTION_CODE(callee);
    return code == BUILT_IN_ATOMIC_FERAISEEXCEPT ||
           (code > BEGIN_SANITIZER_BUILTINS && code < END_SANITIZER_BUILTINS &&
            !gimple_call_noreturn_p(call));
}

bool is_known_internal_call(const gcall *call) {
    internal_fn code = gimple_call_internal_fn(call);
    return is_dropped_call(call) || checked_opcode(code) || returns_first_argument(code);
}

bool translate_builtin(writer &out, gcall *call) {
    if (is_dropped_call(call)) return true;
    builtin_call builtin = {out, call};
    std::optional<value> result;
    if (gimple_call_internal_p(call)) {
        result = builtin.internal_function();
    } else if (gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
               !out.module.selected.copied_callee(call)) {
        built_in_function code = DECL_FUNCTION_CODE(gimple_call_fndecl(call));
        result = builtin.bit_function(code);
        if (!result) result = builtin.float_function(code);
        if (!result) result = builtin.other_function(code);
        if (!result) result = translate_atomic(out, call);
    }
    if (result && gimple_call_lhs(call)) assign(out, gimple_call_lhs(call), *result);
    return result.has_value();
}

} // namespace lockstep
