/* A foreach whose body has become a function, and what its iterations share. */
#ifndef LOCKSTEP_FOREACH_H
#define LOCKSTEP_FOREACH_H

#include "analysis/shapes.h"

/* A body's first parameters. Two for each carried local follow: a pointer to its value, and one to
 * its stamp. The values that the body takes from the code around it come last. */
enum { BODY_X, BODY_Y, BODY_X0, BODY_X1, BODY_Y0, BODY_Y1, BODY_CARRIED };

enum carried_kind {
    /* The lanes share one copy of these two. */
    CARRIED_PER_STEP,
    CARRIED_RUNNING_SUM,
    /* Each lane has a copy of these, and the copies are merged after the loop. */
    CARRIED_REDUCTION,
    CARRIED_EXTREME,
    CARRIED_ALL,
    CARRIED_ANY,
    CARRIED_PARITY,
    /* Only ever assigned one constant. */
    CARRIED_FLAG,
    CARRIED_LAST,
    /* Assigned whenever an extreme is. */
    CARRIED_COMPANION,
};

/* An outer local that the loop changes. The body loads it first and stores it last. */
struct carried {
    enum carried_kind kind;
    const char *name;
    LLVMTypeRef type;
    /* The number of the parameter that points to its value. */
    unsigned parameter;

    /* For a reduction or an extreme. */
    enum combiner combiner;
    /* A flag's constant. A parity's copies start with a true value that shows them to be untouched.
     */
    LLVMValueRef flag_value;
    /* An extreme's ties go to the later iteration; a NaN gives way to whatever follows it. */
    bool prefers_later, drops_nan;
    /* A stamp is the number, from 1, of the iteration that last assigned the value. An extreme
     * uses that of one of its companions, and they point to it. */
    bool has_stamp;
    const struct carried *partner;
    /* If not 0, it is only ever assigned the index, so converted. Then its stamp is enough, and the
     * body leaves it alone. */
    LLVMOpcode index_cast;
};

static inline bool has_copy_per_lane(const struct carried *carried) {
    return carried->kind >= CARRIED_REDUCTION;
}

struct parameter_pair {
    unsigned a, b;
};

/* The parameters that a collision test takes after the body's own, all of 64 bits. The ranges
 * include their last index. */
enum {
    TEST_X_FIRST,
    TEST_X_LAST,
    TEST_Y_FIRST,
    TEST_Y_LAST,
    TEST_LANES,
    TEST_ROWS,
    TEST_PARAMETERS
};

/* Marks on the additions of a reduction: see widen/summands.c. */
#define SUMS_PRODUCTS "lockstep.sums_products"
#define SUMS_BYTES "lockstep.sums_bytes"

/* A constant, or else one of the body's parameters. */
struct row_term {
    LLVMValueRef constant;
    int parameter;
};

/* The interior body takes (index + offset) / length as BODY_X1. It is right only while that sum is
 * a signed number from 0 up, and the length is above 0. */
struct flat_rows {
    bool exist;
    struct row_term offset, length;
};

struct foreach {
    LLVMValueRef call, body;
    /* The body as it was written, which takes plain pointers to the carried locals. */
    LLVMValueRef serial_body;
    unsigned flags;
    ARRAY_OF(struct carried) carried;
    struct parameter *parameters;
    LLVMTypeRef stamp_type;

    /* The built-ins that the source's body reaches. */
    builtin_set builtins;
    /* It cannot run in lanes; the report says why, and at which line if that is not 0. */
    bool is_serial;
    const char *why_serial;
    unsigned serial_line;
    /* Its iterations take the threads, and the loops inside it take the lanes. */
    bool leaves_lanes_to_inner;
    /* Rows may run side by side, rather than in order. */
    bool can_tile;
    /* In an inner loop, a lane may update what another has updated in an earlier round, or a total
     * that others add to while it is off. */
    bool lanes_meet_in_inner_loops;
    /* Nothing tells in which order its iterations run, or how far apart. */
    bool has_free_order;
    /* Some accesses carry alias scopes, which hold within one iteration. */
    bool has_scopes;
    /* By parameter: it points to an outer array that the loop reads and writes, or to one that is
     * only copied to and from the iterations' own. */
    bool *is_outer_array, *is_copied;
    /* Pairs of parameters through which an iteration must not reach the same bytes. */
    ARRAY_OF(struct parameter_pair) distinct_pointers;
    /* Locals that must not start as a NaN. */
    ARRAY_OF(const struct carried *) numbers;
    /* Null, or functions that tell whether lanes would collide: see collisions.c. */
    LLVMValueRef loop_test, step_test;
    /* See reruns.c. */
    LLVMValueRef rerun_test;
    /* See widen/refill.c. Steps go over to this body, if there is one, once the loop that `walk`
     * heads in the usual body has taken more than `patience` rounds. */
    struct {
        LLVMValueRef body;
        LLVMBasicBlockRef walk;
        int64_t patience;
        /* It takes a number of iterations as BODY_Y, and runs them all. */
        bool hands_out_iterations;
    } refill;
    /* Null, or a simpler body for steps away from the edges, and the test that a step is not one.
     */
    LLVMValueRef interior_body, edge_test;
    struct flat_rows flat_rows;
    /* The interior body takes its step's first index as BODY_X1, and each step is tested. */
    bool keeps_to_blocks;
    /* Null, or the body from before its shared memory was ordered. */
    LLVMValueRef unordered_body;
};

static inline bool is_parallel(const struct foreach *loop) {
    return loop->flags & FOREACH_PARALLEL;
}
static inline bool is_2d(const struct foreach *loop) { return loop->flags & FOREACH_2D; }
static inline bool loop_observes_lanes(const struct foreach *loop) {
    return loop->builtins & lane_observers();
}
/* Then the body may be changed in ways that only keep what each iteration does by itself. */
static inline bool runs_in_unobserved_lanes(const struct foreach *loop) {
    return !loop->is_serial && !loop->leaves_lanes_to_inner && !loop_observes_lanes(loop);
}
static inline void run_serially(struct foreach *loop, LLVMValueRef blamed, const char *why) {
    loop->is_serial = true;
    loop->why_serial = why;
    loop->serial_line = LLVMGetDebugLocLine(blamed);
}
static inline LLVMValueRef body_parameter(const struct foreach *loop, unsigned number) {
    return LLVMGetParam(loop->body, number);
}

/* A foreach that is still in place. `latch` is null if the body never ends, and an index (x, then
 * y) is null if it is unused. */
struct foreach_blocks {
    LLVMBasicBlockRef before, header, body, latch, exit;
    block_list inside;
    LLVMValueRef index[2];
};

/* outline.c. `marker` is a call of BUILTIN_FOREACH. */
value_list outermost_foreach_markers(struct unit *unit, LLVMValueRef function);
/* Gives each of the loop's edges a block of its own. */
struct foreach_blocks isolate_foreach(struct unit *unit, LLVMValueRef marker);
struct foreach *outline_foreach(struct unit *unit, LLVMValueRef marker);
/* An index or a bound as 64 bits, by its axis's signedness. */
LLVMValueRef build_extended(struct unit *unit, unsigned flags, bool is_y, LLVMValueRef value);
/* The number of iterations along an axis that is not empty. */
LLVMValueRef build_extent(struct unit *unit, unsigned flags, bool is_y, LLVMValueRef low,
                          LLVMValueRef high);

/* serial.c: turns a foreach that is still in place into a plain loop, with its counters in locals.
 */
void serialise_foreach(struct unit *unit, LLVMValueRef marker);
void serialise_foreach_loops(struct unit *unit, LLVMValueRef function);

/* prepare.c: checks the body and rewrites it to run in lanes. `outer` describes its caller. */
void prepare_foreach(struct unit *unit, struct foreach *loop, const struct shapes *outer);
/* The rows of a gang lie one below the other, or one after the other. */
enum layout { ONE_ROW, ROWS_AS_TILE, ROWS_IN_LINE };
struct shapes *analyse_body(struct unit *unit, struct arena *arena, const struct foreach *loop,
                            enum layout layout);

/* The same for the body that whole steps run. */
struct shapes *analyse_whole_body(struct unit *unit, struct arena *arena,
                                  const struct foreach *loop, enum layout layout);

/* tickets.c. The same shapes, unless lanes will load some value that seems uniform in turn. */
const struct shapes *with_tickets_varying(const struct shapes *shapes);

/* Its steps. */
void close_tests_of_carried(struct unit *unit, const struct foreach *loop);
void close_tests_of_memory(struct unit *unit, const struct foreach *loop);
void restore_products_in_memory(struct unit *unit, const struct foreach *loop);
void classify_carried(struct unit *unit, struct foreach *loop);
void add_stamps(struct unit *unit, struct foreach *loop);
void rewrite_running_sums(struct unit *unit, struct foreach *loop);
bool privatise_arrays(struct unit *unit, struct foreach *loop, const struct shapes *outer);
bool may_optimise_inner_loops(const struct foreach *loop);
void optimise_inner_loops(struct unit *unit, const struct foreach *loop);
void cancel_quotients(struct unit *unit, const struct foreach *loop);
void write_shifts_as_strides(struct unit *unit, const struct foreach *loop);
void restore_clamps(struct unit *unit, LLVMValueRef function);
void bound_uniform_operands(const struct shapes *shapes);
/* Takes the body's shapes for one row, and returns them as they are afterwards. */
const struct shapes *join_stores(const struct shapes *shapes, const struct foreach *loop,
                                 bool is_ordered);
void drop_signs_of_quotients(struct unit *unit, const struct foreach *loop);
/* Takes the shapes of a tile, and returns whether it has changed a loop. */
bool count_rounds_from_zero(const struct shapes *shapes);
void narrow_arithmetic(struct unit *unit, const struct foreach *loop);
void unroll_row_walks(struct unit *unit, const struct foreach *loop);
void split_chosen_loads(struct unit *unit, const struct foreach *loop);
bool keep_to_one_row(struct unit *unit, struct foreach *inner);
/* Whether blocks.c may find something to do. */
bool may_have_blocks(const struct shapes *shapes, const struct foreach *loop);
void specialise_interior(struct unit *unit, struct foreach *loop);
/* Keeps C's meaning for memory that lanes share. `loop` is null for a function that is no body.
 * Returns whether the function has changed. */
bool order_shared_memory(const struct shapes *shapes, struct foreach *loop);

/* uniform.c: reports what breaks a __uniform declaration, and drops the marks of accesses. */
bool check_uniform_variables(const struct shapes *shapes);
void drop_uniform_marks(LLVMValueRef function);
/* Notes that say why a value or a branch varies. */
void trace_variation(const struct shapes *shapes, LLVMValueRef value);
/* The variable's name in the source, if the value's name tells it. */
const char *variable_name(struct arena *arena, LLVMValueRef value);

#endif
