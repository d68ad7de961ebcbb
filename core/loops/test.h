/* Building a test: a function that takes a body's arguments and a range of its iterations, and says
 * whether something assumed of them fails. Its arithmetic is signed and of 64 bits. */
#ifndef LOCKSTEP_TEST_H
#define LOCKSTEP_TEST_H

#include "analysis/induction.h"
#include "loops/invariants.h"

/* Zero is a test that has not been started. */
struct test {
    struct sharing *sharing;
    LLVMValueRef function, verdict;
    /* From the body's values to the test's. */
    struct map copies;
    /* It holds only for steps of one row. */
    bool needs_one_row;
};

struct interval {
    LLVMValueRef low, high;
};

/* Puts the builder at the test's end, for values of the body that `sharing` describes. */
void resume_test(struct test *test, struct sharing *sharing);
/* Returns the function, or null if the test was never started. */
LLVMValueRef close_test(struct test *test);
void fail_if(struct test *test, LLVMValueRef condition);

/* One of the TEST_ parameters. */
LLVMValueRef given(const struct test *test, unsigned parameter);
LLVMValueRef number(const struct test *test, int64_t value);
LLVMValueRef binary(const struct test *test, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef less(const struct test *test, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef choose(const struct test *test, LLVMValueRef condition, LLVMValueRef a,
                    LLVMValueRef b);
LLVMValueRef magnitude(const struct test *test, LLVMValueRef value);
struct interval between(const struct test *test, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef overlaps(const struct test *test, struct interval range, struct interval bounds);

/* Whether it counts an inner loop whose bounds are invariant. */
bool is_bounded_counter(struct sharing *sharing, LLVMValueRef value, struct induction *counter);
/* The first and last value of an index, a bounded counter or an invariant. */
struct interval range_of(struct test *test, struct factor factor);
/* Adds `sign` times the terms' range to `sum`. Of each term, at most one factor has a range. */
struct interval add_range(struct test *test, struct interval sum, polynomial terms, int64_t sign);
static inline struct interval point(LLVMValueRef value) { return (struct interval){value, value}; }

/* intervals.c. The others take only values for which the first holds. */
bool has_interval(struct sharing *sharing, LLVMValueRef value);
/* The test fails if the value may wrap round. */
struct interval exact_interval(struct test *test, LLVMValueRef value, bool is_unsigned);
/* These two build in the body. */
LLVMValueRef build_in_64_bits(struct sharing *sharing, LLVMValueRef value);
LLVMValueRef build_at_index(struct sharing *sharing, LLVMValueRef value, LLVMValueRef index);

/* blocks.c. The first returns whether it has changed the body, and the second whether that pays. */
bool keep_to_one_block(struct sharing *sharing, struct test *test, LLVMValueRef ordered_body);
bool order_block(struct sharing *sharing, struct test *test, const struct shapes *before);

/* reruns.c. Null, or a test that fails unless iterations may run twice. */
LLVMValueRef build_rerun_test(struct sharing *sharing);

/* apart.c */
void keep_pointers_apart(struct sharing *sharing, struct test *loop_test);
/* Fails if an iteration may read through the first what it writes through the second. */
void test_distinct_pointers(struct sharing *sharing, struct test *test, struct parameter_pair pair);

#endif
