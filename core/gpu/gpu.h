/* The GPU way: from prepared kernel bodies to code for each architecture of the `gpu` option. */
#ifndef LOCKSTEP_GPU_H
#define LOCKSTEP_GPU_H

#include "gpu/target.h"

/* Works on copies of the module. Sets each kernel's `gpu_symbol`. */
image_list compile_for_gpus(struct unit *unit, kernel_list kernels);

/* The passes over a GPU's copy of the module, in order. `body` is the kernel's in this copy. */
void check_sizes_for_gpu(struct unit *unit, const struct gpu_target *target,
                         const struct kernel *kernel);
void place_shared_variables(struct unit *unit, const struct gpu_target *target,
                            const struct kernel *kernel, LLVMValueRef body);
void add_entry(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
               LLVMValueRef body);
void keep_only_entries(struct unit *unit, const struct gpu_target *target);
void lower_library_calls(struct unit *unit, const struct gpu_target *target);
/* `root` is the body or the entry. */
void check_for_gpu(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
                   LLVMValueRef root);
/* Maps each block that has a built-in which acts across lanes to the lanes that run it together. */
struct map rejoin_lanes(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_lane_builtins(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_gpu_builtins(struct unit *unit, const struct gpu_target *target);
/* Returns whether it asked for a loop to be unrolled. */
bool prepare_gpu_loops(struct unit *unit, const struct kernel *kernel, LLVMValueRef body);
void combine_atomics(struct unit *unit, const struct gpu_target *target);

static inline bool is_gpu_entry(const struct gpu_target *target, LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == target->kernel_convention;
}
/* Whether other lanes take part in it. */
bool acts_across_lanes(LLVMValueRef inst);
/* For a gang whose lanes are all active. `lane` is this one's number. */
LLVMValueRef reduce_full_gang(struct unit *unit, const struct gpu_target *target, LLVMValueRef lane,
                              enum combiner combiner, LLVMValueRef total);

#endif
