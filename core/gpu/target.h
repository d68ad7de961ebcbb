/* All that differs between one maker's GPUs and another's. */
#ifndef LOCKSTEP_GPU_TARGET_H
#define LOCKSTEP_GPU_TARGET_H

#include "front/builtins.h"
#include "kernel/kernel.h"

#include <string.h>

struct gpu_architecture {
    const char *name, *features;
};

/* Text or a binary file. A zero follows it. */
struct code {
    char *at;
    size_t bytes;
};

static inline struct code new_code(struct arena *arena, size_t bytes) {
    return (struct code){arena_alloc(arena, bytes + 1), bytes};
}

/* Intrinsics on one float, which take a subnormal number for zero. */
struct estimates {
    const char *exp2, *rcp, *rsqrt;
};

struct gpu_target {
    /* Ends with a null name. */
    const struct gpu_architecture *architectures;
    const char *triple;
    void (*initialise)(void);
    enum image_kind image_kind;
    /* Of the digits in an architecture's name. */
    int number_base;
    const char *dump_extension;

    LLVMCallConv kernel_convention;
    /* Marks an entry's parameter that points to the argument's bytes. */
    const char *bytes_attribute;
    /* Of those bytes; of what an entry's pointers lead to; of __groupshared variables. With 0, the
     * back end finds the space. */
    unsigned argument_space, buffer_space, shared_space;
    /* The scope of atomics among all of a grid's work-items. */
    const char *device_scope;
    uint64_t most_argument_bytes, most_shared_bytes;

    /* Any but the global id. */
    LLVMValueRef (*build_position)(struct unit *unit, enum builtin builtin, unsigned dimension);
    LLVMValueRef (*build_lane)(struct unit *unit);
    LLVMValueRef (*build_rsqrt)(struct unit *unit, LLVMValueRef x);
    LLVMValueRef (*build_rcp)(struct unit *unit, LLVMValueRef x);
    /* Null unless the math that uses them has been checked on the hardware. */
    const struct estimates *estimates;
    void (*build_barrier)(struct unit *unit);

    /* All of the `lanes` that have not returned take part in each of these. */
    LLVMValueRef (*build_ballot)(struct unit *unit, LLVMValueRef lanes, LLVMValueRef condition);
    LLVMValueRef (*build_shuffle)(struct unit *unit, LLVMValueRef lanes, LLVMValueRef word,
                                  LLVMValueRef source);
    /* Lets them see each other's stores. */
    void (*build_lane_fence)(struct unit *unit, LLVMValueRef lanes);
    /* Those that happen to be running together. */
    LLVMValueRef (*build_present_lanes)(struct unit *unit);

    /* Each builds before `call`. The second reads the arguments of __assert_fail from it. */
    LLVMValueRef (*build_print)(struct unit *unit, LLVMValueRef call, LLVMValueRef format,
                                value_list values);
    void (*build_failed_assertion)(struct unit *unit, LLVMValueRef call);

    /* Null, or makes the module mean the same under the target's layout as under the host's. */
    void (*fix_layouts)(struct unit *unit);
    /* Rewrites what its back end cannot take, or gets wrong. */
    void (*adapt_module)(struct unit *unit);
    /* Null, or lets an entry have as many registers as the largest group leaves it. */
    void (*allow_more_registers)(LLVMValueRef entry);
    /* Its own intrinsics, and the functions that its driver supplies. */
    bool (*provides)(const char *function);
    /* Turns an object file into what the driver loads. Null if that is assembly. */
    struct code (*link)(struct unit *unit, struct code object, LLVMValueRef blamed);
};

extern const struct gpu_target nvptx_target, amdgpu_target;

static inline unsigned scope_named(const struct unit *unit, const char *name) {
    return LLVMGetSyncScopeID(unit->context, name, strlen(name));
}

#endif
