/* What the compiler leaves in an object for each kernel, and the calls that it makes. Objects
 * outlive compilers: docs/kernel-internals.md says how this may change. */
#ifndef LOCKSTEP_RUNTIME_DESCRIPTOR_H
#define LOCKSTEP_RUNTIME_DESCRIPTOR_H

#include <stdint.h>

enum {
    DESCRIPTOR_VERSION = 1,
    /* Of the arguments, and of ls_dynamic_shared(). */
    ARGUMENT_ALIGNMENT = 16,
    /* Of each block of memory that run_groups is given. */
    SCRATCH_ALIGNMENT = 256,
    /* A kernel with more has no bundled entry. */
    MOST_BUNDLE_ARGUMENT_BYTES = 256,
};

enum image_kind { IMAGE_PTX = 1, IMAGE_AMD_OBJECT = 2 };

/* A uint32_t in an AMD code object whose kernels can fail. One that does sets it, and ends. */
#define AMD_FAULT_SYMBOL "__lockstep_fault"

/* The code of all of a file's kernels, for one GPU architecture. */
struct gpu_image {
    uint32_t kind;
    /* For PTX, the oldest compute capability that runs it: 75 for sm_75. For a code object, the
     * only processor that does: 0x90a for gfx90a. */
    uint32_t architecture;
    /* Of the code. Loaded images are known by it, since a dlclose frees addresses for reuse. */
    uint64_t hash;
    uint64_t bytes;
    /* PTX ends with a zero, which `bytes` counts. */
    const void *code;
};

/* The groups from `first` up to `end`, of a grid of `count` groups of `size` work-items. */
struct group_box {
    int32_t size[3], count[3], first[3], end[3];
};

/* Returns null, or the reason why a group could not go on. */
typedef const char *group_runner(const void *arguments, const struct group_box *box, void *shared,
                                 void *dynamic_shared, void *saved);

/* A further GPU entry, each of whose groups does the work of several. After the kernel's arguments,
 * it takes the grid's numbers of groups in x and y, as two int32_t. */
struct bundled_entry {
    const char *symbol;
    /* The bits that must be clear in each byte of the arguments. */
    const unsigned char *clear_bits;
    /* How many groups become one, in x and y. */
    int32_t groups[2];
    /* With fewer threads for each multiprocessor, the next entry or the plain one is faster. */
    int32_t fewest_threads;
};

struct kernel_descriptor {
    uint32_t version;
    /* Of this struct, as its writer knew it. */
    uint32_t bytes;
    const char *name;

    group_runner *run_groups;
    /* `shared` holds the __groupshared variables. */
    uint64_t shared_bytes;
    /* `saved` holds what lives across barriers: a fixed part, and more for each work-item. */
    uint64_t saved_bytes, saved_item_bytes;

    /* Ends with a null. */
    const struct gpu_image *const *images;
    const char *gpu_symbol;
    uint64_t argument_bytes;

    /* The best first. Each may be null, or lie past `bytes`. */
    const struct bundled_entry *bundled[3];
};

/* A kernel's entry calls this, to carry out the thread's pending ls_launch. */
__attribute__((visibility("default"))) void
__lockstep_launch(const struct kernel_descriptor *kernel, const void *arguments);

/* An object's constructor calls this for each of its images. */
__attribute__((visibility("default"))) void __lockstep_announce(const struct gpu_image *image);

/* Aborts. Stands for the body of a function that needs a kernel, where ordinary code calls it. */
__attribute__((visibility("default"), noreturn)) void __lockstep_outside_kernel(const char *name);

#endif
