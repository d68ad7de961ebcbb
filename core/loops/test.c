#include "loops/test.h"
#include "support/edit.h"

static void start_test(struct test *test, struct unit *unit, LLVMValueRef body) {
    unsigned count = LLVMCountParams(body);
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count + TEST_PARAMETERS);
    LLVMGetParamTypes(LLVMGlobalGetValueType(body), types);
    for (unsigned i = 0; i < TEST_PARAMETERS; i++) types[count + i] = int_type(unit, 64);
    test->function = add_function_like(
        unit, body, "test",
        LLVMFunctionType(int_type(unit, 1), types, count + TEST_PARAMETERS, false));
    test->verdict = const_bool(unit, false);
    remove_string_attribute(test->function, "lockstep-body");
    append_block(unit, test->function, "");
}

void resume_test(struct test *test, struct sharing *sharing) {
    LLVMValueRef body = sharing->loop->body;
    if (!test->function) start_test(test, sharing->unit, body);
    if (test->sharing != sharing) {
        test->sharing = sharing;
        test->copies = (struct map){.arena = sharing->arena};
        for (unsigned i = 0; i < LLVMCountParams(body); i++)
            map_set(&test->copies, LLVMGetParam(body, i), LLVMGetParam(test->function, i));
    }
    build_at_end(sharing->unit, LLVMGetEntryBasicBlock(test->function));
    LLVMSetCurrentDebugLocation2(sharing->unit->builder, NULL);
}

LLVMValueRef close_test(struct test *test) {
    if (!test->function) return NULL;
    build_at_end(test->sharing->unit, LLVMGetEntryBasicBlock(test->function));
    LLVMBuildRet(test->sharing->unit->builder, test->verdict);
    return test->function;
}

void fail_if(struct test *test, LLVMValueRef condition) {
    test->verdict = binary(test, LLVMOr, test->verdict, condition);
}

LLVMValueRef given(const struct test *test, unsigned parameter) {
    return LLVMGetParam(test->function,
                        LLVMCountParams(test->function) - TEST_PARAMETERS + parameter);
}

LLVMValueRef number(const struct test *test, int64_t value) {
    return const_i64(test->sharing->unit, value);
}

LLVMValueRef binary(const struct test *test, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildBinOp(test->sharing->unit->builder, opcode, a, b, "");
}

LLVMValueRef less(const struct test *test, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(test->sharing->unit->builder, LLVMIntSLT, a, b, "");
}

LLVMValueRef choose(const struct test *test, LLVMValueRef condition, LLVMValueRef a,
                    LLVMValueRef b) {
    return LLVMBuildSelect(test->sharing->unit->builder, condition, a, b, "");
}

LLVMValueRef magnitude(const struct test *test, LLVMValueRef value) {
    return build_combine(test->sharing->unit, COMBINE_MAX, value,
                         binary(test, LLVMSub, number(test, 0), value));
}

struct interval between(const struct test *test, LLVMValueRef a, LLVMValueRef b) {
    struct unit *unit = test->sharing->unit;
    return a == b ? (struct interval){a, a}
                  : (struct interval){build_combine(unit, COMBINE_MIN, a, b),
                                      build_combine(unit, COMBINE_MAX, a, b)};
}

LLVMValueRef overlaps(const struct test *test, struct interval range, struct interval bounds) {
    return binary(test, LLVMAnd, less(test, bounds.low, range.high),
                  less(test, range.low, bounds.high));
}

static LLVMValueRef as_number(struct test *test, struct factor factor) {
    struct unit *unit = test->sharing->unit;
    LLVMValueRef value = build_invariant(test->sharing, &test->copies, factor.value);
    if (kind_of(value) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(unit->builder, value, int_type(unit, 64), "");
    return LLVMBuildIntCast2(unit->builder, value, int_type(unit, 64), !factor.is_unsigned, "");
}

bool is_bounded_counter(struct sharing *sharing, LLVMValueRef value, struct induction *counter) {
    if (builtin_of(value) == BUILTIN_INDEX) {
        LLVMValueRef marker = LLVMGetCondition(LLVMGetBasicBlockTerminator(block_of(value)));
        unsigned low = LLVMIsNull(operand(value, 0)) ? 3 : 1;
        *counter = (struct induction){
            .first = operand(marker, low), .limit = operand(marker, low + 1), .limit_offset = -1};
    } else if (!read_induction(sharing->shapes->cfg, value, counter)) {
        return false;
    }
    return is_invariant(sharing, counter->first) && is_invariant(sharing, counter->limit);
}

struct interval range_of(struct test *test, struct factor factor) {
    struct sharing *sharing = test->sharing;
    if (factor.value == body_parameter(sharing->loop, BODY_X))
        return (struct interval){given(test, TEST_X_FIRST), given(test, TEST_X_LAST)};
    if (factor.value == body_parameter(sharing->loop, BODY_Y))
        return (struct interval){given(test, TEST_Y_FIRST), given(test, TEST_Y_LAST)};
    struct induction counter;
    if (is_invariant(sharing, factor.value) ||
        !is_bounded_counter(sharing, factor.value, &counter)) {
        LLVMValueRef value = as_number(test, factor);
        return (struct interval){value, value};
    }
    LLVMValueRef limit = as_number(test, (struct factor){counter.limit, factor.is_unsigned});
    return (struct interval){as_number(test, (struct factor){counter.first, factor.is_unsigned}),
                             binary(test, LLVMAdd, limit, number(test, counter.limit_offset))};
}

struct interval add_range(struct test *test, struct interval sum, polynomial terms, int64_t sign) {
    for_each (term, terms) {
        LLVMValueRef low = binary(test, LLVMMul, number(test, term->scale), number(test, sign)),
                     high = low;
        for (unsigned i = 0; i < term->count; i++) {
            struct interval factor = range_of(test, term->factors[i]);
            bool is_point = low == high && factor.low == factor.high;
            low = binary(test, LLVMMul, low, factor.low);
            high = is_point ? low : binary(test, LLVMMul, high, factor.high);
        }
        struct interval range = between(test, low, high);
        sum = (struct interval){binary(test, LLVMAdd, sum.low, range.low),
                                binary(test, LLVMAdd, sum.high, range.high)};
    }
    return sum;
}
