/* Kernels. Each takes two ways from one prepared body: to GPU code, and to SPMD code for the CPU.
 * The function of the source's name becomes a stub that hands both to the runtime. */
#ifndef LOCKSTEP_KERNEL_H
#define LOCKSTEP_KERNEL_H

#include "front/builtins.h"

#include "../../runtime/descriptor.h"

enum {
    /* On every device. On a GPU, a gang's lanes are the bits of an i32. */
    KERNEL_GANG = 32,
    MOST_WRITTEN_BARRIERS = 256,
};

/* One parameter's place in the block of arguments that the stub packs. */
struct argument {
    uint64_t offset, bytes;
    unsigned alignment;
    /* The parameter points to the bytes, which the prepared body only reads. */
    bool is_indirect;
};

/* A type may ask for more alignment than the block has. */
static inline unsigned packed_alignment(const struct argument *argument) {
    return MIN(argument->alignment, ARGUMENT_ALIGNMENT);
}

static inline uint64_t round_up(uint64_t number, uint64_t unit) {
    return (number + unit - 1) / unit * unit;
}

typedef ARRAY_OF(struct bundle) bundle_list;

struct kernel {
    /* The function that callers know, and that messages blame. */
    LLVMValueRef stub;
    /* One work-item, with the stub's parameters. prepare.c says what form it has. */
    LLVMValueRef body;
    struct argument *arguments;
    uint64_t argument_bytes;
    bool has_barrier, observes_lanes;

    /* Its __groupshared allocas, and their offsets in the group's memory. */
    value_list shared;
    uint64_t *shared_offsets, shared_bytes;

    /* The rest is for the descriptor. */
    const char *gpu_symbol;
    /* How a GPU may bundle it; and in a kernel that does so, what it assumes. */
    bundle_list bundles;
    const unsigned *multiples;
    /* Its bundle has one member, which loads far ahead along its own row. */
    bool is_lone_member;
    LLVMValueRef run_groups;
    uint64_t saved_bytes, saved_item_bytes;
};

/* Whether no work-item ever waits for another. */
static inline bool has_free_threads(const struct kernel *kernel) {
    return !kernel->has_barrier && !kernel->observes_lanes;
}

typedef ARRAY_OF(struct kernel) kernel_list;
typedef ARRAY_OF(struct gpu_image) image_list;

void compile_kernels(struct unit *unit);

/* For after the vectoriser, which runs an atomic for one lane after another: makes those on a
 * group's memory plain, since one thread runs the whole group. */
void lower_group_atomics(struct unit *unit);

/* The steps of that pass, in order. */
void lay_out_arguments(struct unit *unit, struct kernel *kernel);
void prepare_bodies(struct unit *unit, kernel_list kernels);
void refuse_divergent_barriers(struct unit *unit, const struct kernel *kernel);
void build_group_runner(struct unit *unit, struct kernel *kernel);
void build_stubs(struct unit *unit, kernel_list kernels, image_list images);

/* Gives a body in SSA form, with its __groupshared variables pinned, the form of a prepared one. */
void finish_body(struct unit *unit, struct kernel *kernel);
void inline_into_bodies(struct unit *unit, kernel_list kernels);
/* Adds a note for each call through which `inst` was inlined. */
void note_inlined_calls(struct unit *unit, LLVMValueRef inst);

/* Besides the __groupshared ones. */
bool has_locals_in_memory(const struct kernel *kernel);
uint64_t fixed_alloca_bytes(const struct unit *unit, LLVMValueRef local);
/* Whether it loads from a fixed place in an indirect argument, which may be done at any time. */
bool is_argument_load(const struct unit *unit, LLVMValueRef value);
/* In a prepared body, a barrier has a block to itself. */
bool is_barrier_block(LLVMBasicBlockRef block);
void isolate_barrier(struct unit *unit, LLVMValueRef barrier);
LLVMValueRef add_barrier(struct unit *unit);
LLVMValueRef ask_position(struct unit *unit, enum builtin builtin, unsigned dimension);
/* Removes the built-ins that kept the __groupshared variables in memory. */
void remove_pins(const struct kernel *kernel);
/* Math is still a call here, and is inlined later. */
bool is_math_call(LLVMValueRef inst);

/* What an atomic update's address is an offset from; null for other instructions. */
LLVMValueRef updated_object(LLVMValueRef inst);
/* Leaves a call that is marked for inlining. */
void make_non_atomic(struct unit *unit, LLVMValueRef update);

#endif
