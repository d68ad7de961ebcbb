/* The widener writes vector code for a scalar function at the builder's position. It leaves the
 * scalar function as it is, so one body can be widened for several gangs. */
#ifndef LOCKSTEP_WIDEN_H
#define LOCKSTEP_WIDEN_H

#include "analysis/address.h"
#include "loops/foreach.h"
#include "support/flow.h"
#include "support/vectors.h"

enum { MAX_ROWS = 8 };

struct gang {
    /* `lanes` in each row: a power of two. */
    unsigned lanes, rows;
};

/* A value in one row. */
struct row {
    /* A uniform value, or lane 0's of a linear one. That lane may be off, so a linear integer is
     * held in 64 bits, in which it is exact for the other lanes whatever lane 0 would overflow. */
    LLVMValueRef scalar;
    /* Of a value that is not described by its scalar. */
    LLVMValueRef vector;
    /* If a mostly linear value has a scalar: whether it is linear this time. */
    LLVMValueRef is_linear;
};

struct wide {
    struct shape shape;
    /* Just one, unless the shape differs by row. */
    struct row *rows;
};

struct mask {
    /* Null where all lanes are on. */
    LLVMValueRef rows[MAX_ROWS];
    bool may_be_empty;
    /* It is the mask that the function started with. Rows that are off then repeat one that is on.
     */
    bool is_entry;
};

/* A function made ready for a gang: see instance.c. */
struct instance {
    LLVMValueRef function;
    const struct shapes *shapes;
    /* From the call that stands for a foreach to its struct foreach. */
    struct map loops;
    /* The size of the gang, if the source fixes or can see it; else 0. */
    unsigned fixed_lanes;
    /* Each row's iterations follow those of the row before. */
    bool has_rows_in_line;
    /* The user has asked for that size, so loops that cannot see it take it too. */
    bool fixes_all_loops;
    /* If not null, a variable that gains 1 for each round of the loop that `walk` heads, and loses
     * `patience` each time that is entered. */
    LLVMValueRef excess_rounds;
    LLVMBasicBlockRef walk;
    int64_t patience;
};

/* What the wideners of one module share. */
struct workshop {
    struct unit *unit;
    ARRAY_OF(struct variant *) variants;
};

struct widener {
    struct workshop *workshop;
    struct unit *unit;
    struct arena *arena;
    const struct instance *instance;
    const struct shapes *shapes;
    struct gang gang;
    struct map wides;
    /* From an interleaved local to its memory, and from accesses to their groups. */
    struct map storage, groups;
    /* From a counter to its count for each lane: a variable for each row. */
    struct map lane_counts;
    /* From the last store of a record to that record. */
    struct map records;
    struct mask mask;
};

/* control.c. Returns the function's result, if it has one: a scalar if it is uniform. */
LLVMValueRef widen_function(struct workshop *workshop, const struct instance *instance,
                            struct gang gang, const struct wide *arguments, struct mask mask);
/* Returns that result from the function being built: a scalar if `lanes` is 0, else as its type
 * says. */
void build_return(struct unit *unit, LLVMValueRef result, unsigned lanes);
/* guards.c: by a block's order, whether to jump over it when no lane comes. */
const enum likelihood *choose_guards(const struct widener *w, bool **is_guarded);

/* Whether the lanes mostly agree on coming to the block, and masks would slow it down. */
bool wants_unmasked_way(const struct widener *w, const struct node *node);

/* What the source says of the one edge into a block. */
enum likelihood likelihood_into(struct unit *unit, const struct node *node);

/* exits.c. The first gives the counter whose last value a phi after a loop holds, or null. */
LLVMValueRef counter_behind(const struct shapes *shapes, LLVMValueRef exit_phi);
LLVMValueRef last_of_header(const struct shapes *shapes, LLVMValueRef phi);
LLVMValueRef preset_source(const struct shapes *shapes, LLVMValueRef phi);
const struct node *usual_exit(const struct shapes *shapes, const struct loop *loop);
void start_lane_counts(struct widener *w, const struct node *header);
void advance_lane_counts(struct widener *w, const struct node *header, const struct mask *mask);

/* values.c */
static inline unsigned row_count(const struct widener *w, struct shape shape) {
    return shape.differs_by_row ? w->gang.rows : 1;
}
struct wide wide_of(const struct widener *w, LLVMValueRef value);
struct wide uniform_wide(struct arena *arena, LLVMValueRef value);
/* Gives the instruction a wide value, and returns that for the caller to fill. */
struct wide define(struct widener *w, LLVMValueRef inst);
struct row row_of(const struct widener *w, LLVMValueRef value, unsigned row);
/* In the value's own type. */
LLVMValueRef scalar_of(const struct widener *w, LLVMValueRef value, unsigned row);
LLVMValueRef vector_of(const struct widener *w, LLVMValueRef value, unsigned row);
LLVMValueRef build_linear_vector(struct unit *unit, LLVMValueRef base, LLVMTypeRef type,
                                 int64_t stride, unsigned lanes);
/* The mask of a row, or of all rows together for a value that they share. Null if all lanes are on.
 */
LLVMValueRef mask_for(const struct widener *w, struct shape shape, unsigned row);
LLVMValueRef full_mask(const struct widener *w, LLVMValueRef mask);
/* `condition` may be poison in the lanes that are off. */
LLVMValueRef build_narrowed(struct unit *unit, LLVMValueRef mask, LLVMValueRef condition);
LLVMValueRef build_masked(struct unit *unit, LLVMValueRef mask, LLVMValueRef value,
                          LLVMValueRef otherwise);
LLVMValueRef build_any_row(const struct widener *w, const struct mask *mask);
/* Whether the row's scalars may stand for no active lane, and so be unfit for a load or a division.
 */
bool row_may_be_off(const struct widener *w, struct shape shape);
/* A copy of the instruction, without operands yet, that is not inserted. */
LLVMValueRef copy_instruction(struct unit *unit, LLVMValueRef inst);

/* instructions.c and what it calls on. */
void widen_instruction(struct widener *w, LLVMValueRef inst);
void widen_uniform(struct widener *w, LLVMValueRef inst);
/* linear.c: the scalar of a linear or mostly linear result. */
void widen_linear(struct widener *w, LLVMValueRef inst, struct row *result, unsigned row);
/* lanewise.c */
bool has_vector_operation(LLVMValueRef inst);
LLVMValueRef widen_operation(struct widener *w, LLVMValueRef inst, unsigned row);
bool is_lanewise_call(LLVMValueRef call);
enum { MOST_LANEWISE_OPERANDS = 3 };
/* Any further operands stay as they are. */
unsigned count_vector_operands(LLVMValueRef inst);
/* Whether it can have no-wrap flags. */
bool is_wrapping_operation(LLVMValueRef inst);
/* The same operation on these vectors. */
LLVMValueRef build_lanewise(struct unit *unit, LLVMValueRef inst, LLVMValueRef *operands,
                            unsigned lanes);
/* refill.c. Returns whether the loop has got one. */
bool add_refilling_body(struct unit *unit, struct foreach *loop);
/* summands.c */
void mark_summands(struct unit *unit, const struct foreach *loop);
bool widen_sum(struct widener *w, LLVMValueRef sum);
/* division.c */
LLVMValueRef widen_division(struct widener *w, LLVMValueRef inst, unsigned row);
/* per_lane.c */
void widen_per_lane(struct widener *w, LLVMValueRef inst);
/* A loop over a mask's lanes, in order; `mask` may be null. */
struct lane_loop {
    /* `left` has a bit for each lane that is still to come. */
    LLVMValueRef lane, left;
    struct counted_loop all;
    struct repetition some;
};
struct lane_loop begin_lanes(struct unit *unit, LLVMValueRef mask, unsigned lanes);
void end_lanes(struct unit *unit, struct lane_loop loop);
/* A wide value in memory, from where a lane can be picked at run time. */
struct spill {
    LLVMTypeRef type;
    unsigned lanes, field_count;
    /* A struct has one for each field instead. */
    LLVMValueRef memory;
    struct spill *fields;
};
struct spill build_spill(struct unit *unit, LLVMValueRef wide, LLVMTypeRef type, unsigned lanes);
struct spill new_spill(struct unit *unit, LLVMTypeRef type, unsigned lanes);
/* These two move the whole wide value if `lane` is null. */
void write_spill(struct unit *unit, const struct spill *spill, LLVMValueRef lane,
                 LLVMValueRef value);
LLVMValueRef read_spill(struct unit *unit, const struct spill *spill, LLVMValueRef lane);
/* builtins.c */
void widen_builtin(struct widener *w, LLVMValueRef call);
LLVMValueRef build_scan(struct widener *w, LLVMValueRef value, enum combiner combiner);
LLVMValueRef build_reduction(struct widener *w, LLVMValueRef value, enum combiner combiner);
/* calls.c */
bool calls_variant(const struct shapes *shapes, LLVMValueRef inst);
void widen_call(struct widener *w, LLVMValueRef call);
bool combiner_of_atomic(LLVMValueRef inst, enum combiner *combiner);
void widen_atomic(struct widener *w, LLVMValueRef inst);
/* locals.c */
/* Around a function that allocates as it runs. The first returns what the second takes. */
LLVMValueRef open_dynamic_locals(struct widener *w);
void close_dynamic_locals(struct widener *w, LLVMValueRef stack);
void widen_alloca(struct widener *w, LLVMValueRef inst);
void widen_interleaved_access(struct widener *w, LLVMValueRef access, const struct local *local);
/* sinking.c */
bool may_have_stores_to_sink(LLVMValueRef function);
void sink_stores(const struct shapes *shapes, bool lanes_are_independent);
/* packs.c: finds the records that stay whole, and passes over what only they use. */
void find_records(struct widener *w, LLVMBasicBlockRef block);
/* groups.c: finds the strided accesses that are done together. */
void find_groups(struct widener *w, LLVMBasicBlockRef block);
/* memory.c */
void widen_access(struct widener *w, LLVMValueRef access);
/* Whether it does no harm, and costs little, when no lane is active. */
bool is_cheap_when_off(const struct widener *w, LLVMValueRef access);

/* steps.c: runs a foreach. */
void widen_foreach(struct widener *w, const struct foreach *loop);
/* instance.c */
bool prepare_instance(struct unit *unit, LLVMValueRef function, struct gang_context context,
                      struct instance *instance);
/* variants.c: a function that takes vectors for the arguments that vary, and a mask last. */
LLVMValueRef variant_of(struct workshop *workshop, LLVMValueRef function,
                        struct gang_context context, unsigned lanes, const struct instance *caller);
/* The last argument is the mask. */
LLVMValueRef build_variant_call(struct unit *unit, LLVMValueRef variant, LLVMValueRef *arguments,
                                unsigned count);

/* The pipeline's pass. */
void vectorise_entries(struct unit *unit);
/* exports.c */
struct gang_context context_of_lane_function(struct unit *unit, LLVMValueRef function);
void export_lane_function(struct workshop *workshop, LLVMValueRef entry);
bool widen_imported_call(struct widener *w, LLVMValueRef call);

#endif
