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
void lower_estimates(struct unit *unit, const struct estimates *estimates);
/* `root` is the body or the entry. */
void check_for_gpu(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
                   LLVMValueRef root);
/* Maps each block that has a built-in which acts across lanes to the lanes that run it together. */
struct map rejoin_lanes(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_lane_builtins(struct unit *unit, const struct gpu_target *target, LLVMValueRef body);
void lower_gpu_builtins(struct unit *unit, const struct gpu_target *target);
/* Returns whether the entry should have more registers than usual. */
bool prepare_gpu_loops(struct unit *unit, const struct kernel *kernel, LLVMValueRef body);
/* Adds the buffer that it writes to, if any. Returns false if no load may move above it. */
bool note_write(struct arena *arena, value_list *written, LLVMValueRef inst);
/* Whether it is a load from a buffer that those writes cannot have changed. */
bool reads_other_buffer(LLVMValueRef inst, value_list written);
void start_loads_early(struct unit *unit, LLVMValueRef entry);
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
