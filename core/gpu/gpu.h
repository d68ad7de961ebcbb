/* The GPU way: from prepared kernel bodies to code for each architecture of the `gpu` option. */
#ifndef LOCKSTEP_GPU_H
#define LOCKSTEP_GPU_H

#include "front/builtins.h"
#include "kernel/kernel.h"

/* Works on copies of the module. Sets each kernel's `gpu_symbol`. */
image_list compile_for_gpus(struct unit *unit, kernel_list kernels);

/* The lanes of a gang are the bits of an i32. */
enum { GPU_GANG = 32 };

/* All that differs between one maker's GPUs and another's. */
struct gpu_target {
    /* Of its architectures' names. */
    const char *prefix;
    const char *triple;
    enum image_kind image_kind;
    const char *dump_extension;
    LLVMCallConv kernel_convention;
    unsigned shared_space;
    /* The scope of atomics among all of a grid's work-items. */
    const char *device_scope;
    uint64_t most_argument_bytes, most_shared_bytes;

    void (*initialise)(void);
    /* Null for an architecture that is not supported. */
    const char *(*features_of)(const char *architecture);
    const char *architectures;

    /* Intrinsics of type i32 (). A position's name ends with the letter of its dimension. */
    const char *readers[BUILTIN_COUNT];
    /* Builds a barrier, rsqrt or rcp. */
    LLVMValueRef (*build_simple)(struct unit *unit, enum builtin builtin, LLVMValueRef operand);

    /* Each of these waits for the `lanes` that have not returned. */
    LLVMValueRef (*build_ballot)(struct unit *unit, LLVMValueRef lanes, LLVMValueRef condition);
    LLVMValueRef (*build_shuffle)(struct unit *unit, LLVMValueRef lanes, LLVMValueRef word,
                                  LLVMValueRef source);
    /* Those that happen to be running together. */
    LLVMValueRef (*build_present_lanes)(struct unit *unit);
    /* Lets them see each other's stores. */
    void (*build_lane_fence)(struct unit *unit, LLVMValueRef lanes);

    /* `values` holds printf's further arguments, each aligned to its size. */
    LLVMValueRef (*build_print)(struct unit *unit, LLVMValueRef format, LLVMValueRef values);
    /* Takes the arguments of __assert_fail. */
    void (*build_failed_assertion)(struct unit *unit, LLVMValueRef call);
    /* Lets an entry have as many registers as the largest group leaves it. */
    void (*allow_more_registers)(LLVMValueRef entry);
    /* Its own intrinsics, and the functions that its driver supplies. */
    bool (*provides)(const char *function);
};

extern const struct gpu_target nvptx_target;

/* The passes over a GPU's copy of the module, in order. */
void lower_library_calls(struct unit *unit, const struct gpu_target *target);
/* `root` is the kernel's body or entry in this copy. */
void check_for_gpu(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
                   LLVMValueRef root);
/* Maps each block that has a built-in which acts across lanes to the lanes that run it together. */
struct map rejoin_lanes(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_lane_builtins(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_gpu_builtins(struct unit *unit, const struct gpu_target *target);
/* Returns whether it asked for a loop to be unrolled. */
bool prepare_gpu_loops(struct unit *unit, const struct kernel *kernel, LLVMValueRef body);
void combine_atomics(struct unit *unit, const struct gpu_target *target);

/* Whether other lanes take part in it. */
bool acts_across_lanes(LLVMValueRef inst);

#endif
