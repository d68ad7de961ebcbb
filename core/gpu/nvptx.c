/* NVIDIA GPUs, through PTX. */
#include "gpu/gpu.h"

#include <llvm-c/Target.h>
#include <string.h>

static void initialise(void) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

/* Before sm_70, lanes cannot wait for each other. Variable-length arrays need PTX 7.3; for later
 * GPUs, LLVM picks the version that first knew them. */
#define OLDER_GPUS "sm_70, sm_72, sm_75, sm_80, sm_86, "
#define NEWER_GPUS "sm_87, sm_89, sm_90, sm_100, sm_103, sm_110, sm_120, sm_121"

static bool is_listed(const char *list, const char *name) {
    const char *found = strstr(list, name);
    return found && (found[strlen(name)] == ',' || !found[strlen(name)]);
}

static const char *features_of(const char *architecture) {
    return is_listed(OLDER_GPUS, architecture)   ? "+ptx73"
           : is_listed(NEWER_GPUS, architecture) ? ""
                                                 : NULL;
}

static LLVMValueRef build_simple(struct unit *unit, enum builtin builtin, LLVMValueRef x) {
    if (builtin == BUILTIN_RSQRT)
        return build_intrinsic(unit, "llvm.nvvm.rsqrt.approx.f", NULL, 0, &x, 1);
    if (builtin == BUILTIN_RCP)
        return build_intrinsic(unit, "llvm.nvvm.div.full", NULL, 0,
                               VALUES(const_real(LLVMTypeOf(x), 1), x));
    /* The aligned form would need all of a warp's lanes to arrive together. */
    return build_intrinsic(unit, "llvm.nvvm.barrier.cta.sync.all", NULL, 0,
                           VALUES(const_i32(unit, 0)));
}

static LLVMValueRef build_ballot(struct unit *unit, LLVMValueRef lanes, LLVMValueRef condition) {
    return build_intrinsic(unit, "llvm.nvvm.vote.ballot.sync", NULL, 0, VALUES(lanes, condition));
}

static LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef lanes, LLVMValueRef word,
                                  LLVMValueRef source) {
    /* Only the source's low five bits count, so lane numbers wrap round. */
    return build_intrinsic(unit, "llvm.nvvm.shfl.sync.idx.i32", NULL, 0,
                           VALUES(lanes, word, source, const_i32(unit, GPU_GANG - 1)));
}

static LLVMValueRef build_present_lanes(struct unit *unit) {
    return build_intrinsic(unit, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
}

static void build_lane_fence(struct unit *unit, LLVMValueRef lanes) {
    build_intrinsic(unit, "llvm.nvvm.bar.warp.sync", NULL, 0, &lanes, 1);
}

static LLVMValueRef build_print(struct unit *unit, LLVMValueRef format, LLVMValueRef values) {
    return build_named_call(unit, "vprintf", int_type(unit, 32), VALUES(format, values));
}

static void build_failed_assertion(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef character_size = const_i64(unit, 1);
    build_named_call(unit, "__assertfail", void_type(unit),
                     VALUES(operand(call, 0), operand(call, 1), operand(call, 2), operand(call, 3),
                            character_size));
}

/* Otherwise the driver keeps to 32, by waiting for each load before it starts the next. */
static void allow_more_registers(LLVMValueRef entry) {
    set_string_attribute(entry, "nvvm.maxntid", "1024");
    set_string_attribute(entry, "nvvm.minctasm", "1");
}

static bool provides(const char *function) {
    return starts_with(function, "llvm.nvvm.") || strcmp(function, "vprintf") == 0 ||
           strcmp(function, "__assertfail") == 0;
}

const struct gpu_target nvptx_target = {
    .prefix = "sm_",
    .triple = "nvptx64-nvidia-cuda",
    .image_kind = IMAGE_PTX,
    .dump_extension = "ptx",
    .kernel_convention = LLVMPTXKernelCallConv,
    .shared_space = 3,
    .device_scope = "device",
    .most_argument_bytes = 4096,
    .most_shared_bytes = 48 << 10,
    .initialise = initialise,
    .features_of = features_of,
    .architectures = OLDER_GPUS NEWER_GPUS,
    .readers =
        {
            [BUILTIN_LANE] = "llvm.nvvm.read.ptx.sreg.laneid",
            [BUILTIN_LOCAL_ID] = "llvm.nvvm.read.ptx.sreg.tid.",
            [BUILTIN_GROUP_ID] = "llvm.nvvm.read.ptx.sreg.ctaid.",
            [BUILTIN_LOCAL_SIZE] = "llvm.nvvm.read.ptx.sreg.ntid.",
            [BUILTIN_GROUP_COUNT] = "llvm.nvvm.read.ptx.sreg.nctaid.",
        },
    .build_simple = build_simple,
    .build_ballot = build_ballot,
    .build_shuffle = build_shuffle,
    .build_present_lanes = build_present_lanes,
    .build_lane_fence = build_lane_fence,
    .build_print = build_print,
    .build_failed_assertion = build_failed_assertion,
    .allow_more_registers = allow_more_registers,
    .provides = provides,
};
