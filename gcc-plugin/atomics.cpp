#include "atomics.h"
#include "operands.h"
#include "operations.h"
#include "types.h"

namespace lockstep {
namespace {

/* Each family is numbered for 1, 2, 4, 8 and 16 bytes in a row. */
constexpr int sizes_in_a_family = 4;

struct update_family {
    const char *operation;
    built_in_function gives_old, gives_new, sync_gives_old, sync_gives_new;
};

#define UPDATE_FAMILY(operation, NAME)                                                             \
    {operation, BUILT_IN_ATOMIC_FETCH_##NAME##_1, BUILT_IN_ATOMIC_##NAME##_FETCH_1,                \
     BUILT_IN_SYNC_FETCH_AND_##NAME##_1, BUILT_IN_SYNC_##NAME##_AND_FETCH_1}
constexpr update_family updates[] = {
    UPDATE_FAMILY("add", ADD), UPDATE_FAMILY("sub", SUB), UPDATE_FAMILY("and", AND),
    UPDATE_FAMILY("or", OR),   UPDATE_FAMILY("xor", XOR), UPDATE_FAMILY("nand", NAND),
};

class atomic_call {
  public:
    atomic_call(writer &out, gcall *call)
        : out(out), call(call), code(DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {}

    std::optional<value> translate();

  private:
    bool is_of(built_in_function family);
    value address() { return read(out, gimple_call_arg(call, 0)); }
    value operand(unsigned i);
    string order(unsigned i, bool loads = true, bool stores = true) const;
    string alignment() const { return cat(", align ", int_size_in_bytes(type)); }
    value update(const char *operation, const value &with, const string &ordering);
    value update_and_fetch(const string &operation);
    value store_value(const value &stored, const string &ordering);
    std::pair<value, value> compare_exchange(const value &expected, const string &orderings);
    value compare_exchange_in_memory();

    writer &out;
    gcall *call;
    built_in_function code;
    tree type = unsigned_char_type_node;
};

/* If so, the operands' type is known from then on. */
bool atomic_call::is_of(built_in_function family) {
    if (code < family || code >= family + sizes_in_a_family) return false;
    type = build_nonstandard_integer_type(BITS_PER_UNIT << (code - family), true);
    return true;
}

value atomic_call::operand(unsigned i) {
    tree argument = gimple_call_arg(call, i);
    return convert(out, read(out, argument), TREE_TYPE(argument), type);
}

/* An order that is missing, is not constant, or does not suit the access is the strongest. */
string atomic_call::order(unsigned i, bool loads, bool stores) const {
    if (i >= gimple_call_num_args(call) || !tree_fits_uhwi_p(gimple_call_arg(call, i)))
        return " seq_cst";
    memmodel model = memmodel_base(tree_to_uhwi(gimple_call_arg(call, i)));
    if (is_mm_relaxed(model)) return " monotonic";
    if (loads && (is_mm_acquire(model) || is_mm_consume(model))) return " acquire";
    if (stores && is_mm_release(model)) return " release";
    return loads && stores && is_mm_acq_rel(model) ? " acq_rel" : " seq_cst";
}

value atomic_call::update(const char *operation, const value &with, const string &ordering) {
    return out.emit(with.type, "atomicrmw ", operation, " ", address(), ", ", with, ordering,
                    alignment());
}

value atomic_call::update_and_fetch(const string &operation) {
    value with = operand(1), old = update(operation.c_str(), with, order(2));
    bool inverts = operation == "nand";
    value result = out.emit(old.type, inverts ? "and" : operation, " ", old, ", ", with.text);
    return inverts ? out.emit(old.type, "xor ", result, ", -1") : result;
}

value atomic_call::store_value(const value &stored, const string &ordering) {
    out.act("store atomic ", stored, ", ", address(), ordering, alignment());
    return {};
}

/* Gives the old value, and whether it was replaced. */
std::pair<value, value> atomic_call::compare_exchange(const value &expected,
                                                      const string &orderings) {
    value pair = out.emit(cat("{ ", expected.type, ", i1 }"), "cmpxchg ", address(), ", ", expected,
                          ", ", operand(2), orderings, alignment());
    value old = out.emit(expected.type, "extractvalue ", pair, ", 0");
    return {old, out.emit("i1", "extractvalue ", pair, ", 1")};
}

/* The expected value is written back only on failure. */
value atomic_call::compare_exchange_in_memory() {
    place expected = {read(out, gimple_call_arg(call, 1)).text, TYPE_ALIGN_UNIT(type)};
    auto [old, succeeded] =
        compare_exchange(load(out, expected, type), order(4) + order(5, true, false));
    string failed = out.new_label(), done = out.new_label();
    out.act("br ", succeeded, ", label %", done, ", label %", failed);
    out.start_block(failed);
    store(out, expected, type, old);
    out.act("br label %", done);
    out.start_block(done);
    return succeeded;
}

std::optional<value> atomic_call::translate() {
    for (const update_family &family : updates) {
        if (is_of(family.gives_old) || is_of(family.sync_gives_old))
            return update(family.operation, operand(1), order(2));
        if (is_of(family.gives_new) || is_of(family.sync_gives_new))
            return update_and_fetch(family.operation);
    }
    if (is_of(BUILT_IN_ATOMIC_LOAD_1))
        return out.emit(register_type(type), "load atomic ", register_type(type), ", ", address(),
                        order(1, true, false), alignment());
    if (is_of(BUILT_IN_ATOMIC_STORE_1)) return store_value(operand(1), order(2, false, true));
    if (is_of(BUILT_IN_ATOMIC_EXCHANGE_1) || is_of(BUILT_IN_SYNC_LOCK_TEST_AND_SET_1))
        return update("xchg", operand(1), order(2));
    if (is_of(BUILT_IN_ATOMIC_COMPARE_EXCHANGE_1)) return compare_exchange_in_memory();
    if (is_of(BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1))
        return compare_exchange(operand(1), " seq_cst seq_cst").first;
    if (is_of(BUILT_IN_SYNC_BOOL_COMPARE_AND_SWAP_1))
        return compare_exchange(operand(1), " seq_cst seq_cst").second;
    if (is_of(BUILT_IN_SYNC_LOCK_RELEASE_1) || code == BUILT_IN_ATOMIC_CLEAR)
        return store_value({register_type(type), "0"}, order(1, false, true));
    if (code == BUILT_IN_ATOMIC_TEST_AND_SET)
        return out.emit("i1", "icmp ne ", update("xchg", {"i8", "1"}, order(1)), ", 0");
    bool is_signal_fence = code == BUILT_IN_ATOMIC_SIGNAL_FENCE;
    if (!is_signal_fence && code != BUILT_IN_ATOMIC_THREAD_FENCE &&
        code != BUILT_IN_SYNC_SYNCHRONIZE)
        return std::nullopt;
    if (order(0) != " monotonic")
        out.act("fence", is_signal_fence ? " syncscope(\"singlethread\")" : "", order(0));
    return value{};
}

} // namespace

std::optional<value> translate_atomic(writer &out, gcall *call) {
    return atomic_call(out, call).translate();
}

} // namespace lockstep
