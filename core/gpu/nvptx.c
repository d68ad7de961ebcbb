/* NVIDIA GPUs, through PTX. */
#include "gpu/formats.h"
#include "gpu/target.h"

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
static const struct gpu_architecture architectures[] = {
    {"sm_70", "+ptx73"}, {"sm_72", "+ptx73"}, {"sm_75", "+ptx73"}, {"sm_80", "+ptx73"},
    {"sm_86", "+ptx73"}, {"sm_87", ""},       {"sm_89", ""},       {"sm_90", ""},
    {"sm_100", ""},      {"sm_103", ""},      {"sm_110", ""},      {"sm_120", ""},
    {"sm_121", ""},      {NULL, NULL}};

static LLVMValueRef build_position(struct unit *unit, enum builtin builtin, unsigned dimension) {
    static const char *const registers[] = {[BUILTIN_LOCAL_ID] = "tid",
                                            [BUILTIN_GROUP_ID] = "ctaid",
                                            [BUILTIN_LOCAL_SIZE] = "ntid",
                                            [BUILTIN_GROUP_COUNT] = "nctaid"};
    const char *name = arena_printf(unit->arena, "llvm.nvvm.read.ptx.sreg.%s.%c",
                                    registers[builtin], 'x' + dimension);
    return build_intrinsic(unit, name, NULL, 0, NULL, 0);
}

static LLVMValueRef build_lane(struct unit *unit) {
    return build_intrinsic(unit, "llvm.nvvm.read.ptx.sreg.laneid", NULL, 0, NULL, 0);
}

static LLVMValueRef build_rsqrt(struct unit *unit, LLVMValueRef x) {
    return build_intrinsic(unit, "llvm.nvvm.rsqrt.approx.f", NULL, 0, &x, 1);
}

static LLVMValueRef build_rcp(struct unit *unit, LLVMValueRef x) {
    return build_intrinsic(unit, "llvm.nvvm.div.full", NULL, 0,
                           VALUES(const_real(LLVMTypeOf(x), 1), x));
}

/* The aligned form would need all of a warp's lanes to arrive together. */
static void build_barrier(struct unit *unit) {
    build_intrinsic(unit, "llvm.nvvm.barrier.cta.sync.all", NULL, 0, VALUES(const_i32(unit, 0)));
}

static LLVMValueRef build_ballot(struct unit *unit, LLVMValueRef lanes, LLVMValueRef condition) {
    return build_intrinsic(unit, "llvm.nvvm.vote.ballot.sync", NULL, 0, VALUES(lanes, condition));
}

static LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef lanes, LLVMValueRef word,
                                  LLVMValueRef source) {
    /* Only the source's low five bits count, so lane numbers wrap round. */
    return build_intrinsic(unit, "llvm.nvvm.shfl.sync.idx.i32", NULL, 0,
                           VALUES(lanes, word, source, const_i32(unit, KERNEL_GANG - 1)));
}

static LLVMValueRef build_present_lanes(struct unit *unit) {
    return build_intrinsic(unit, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
}

static void build_lane_fence(struct unit *unit, LLVMValueRef lanes) {
    build_intrinsic(unit, "llvm.nvvm.bar.warp.sync", NULL, 0, &lanes, 1);
}

static void build_failed_assertion(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef character_size = const_i64(unit, 1);
    build_named_call(unit, "__assertfail", void_type(unit),
                     VALUES(operand(call, 0), operand(call, 1), operand(call, 2), operand(call, 3),
                            character_size));
}

/* LLVM's NVPTX back end makes every atomicrmw relaxed, whatever it asks for. */
static void order_by_fences(struct unit *unit, LLVMValueRef update, unsigned scope) {
    LLVMAtomicOrdering asked = LLVMGetOrdering(update);
    if (asked == LLVMAtomicOrderingMonotonic) return;
    LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
    build_before(unit, update);
    if (asked != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(unit->builder, asked, scope, "");
    build_before(unit, LLVMGetNextInstruction(update));
    if (asked != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquire, scope, "");
}

static void adapt_module(struct unit *unit) {
    unsigned scope = scope_named(unit, nvptx_target.device_scope);
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (LLVMIsAAtomicRMWInst(inst)) order_by_fences(unit, inst, scope);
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
    .architectures = architectures,
    .triple = "nvptx64-nvidia-cuda",
    .initialise = initialise,
    .image_kind = IMAGE_PTX,
    .number_base = 10,
    .dump_extension = "ptx",

    .kernel_convention = LLVMPTXKernelCallConv,
    .bytes_attribute = "byval",
    .shared_space = 3,
    .device_scope = "device",
    .most_argument_bytes = 4096,
    .most_shared_bytes = 48 << 10,

    .build_position = build_position,
    .build_lane = build_lane,
    .build_rsqrt = build_rsqrt,
    .build_rcp = build_rcp,
    .estimates = &(const struct estimates){NVVM_EX2_FTZ, "llvm.nvvm.rcp.approx.ftz.f",
                                           "llvm.nvvm.rsqrt.approx.ftz.f"},
    .build_barrier = build_barrier,
    .build_ballot = build_ballot,
    .build_shuffle = build_shuffle,
    .build_present_lanes = build_present_lanes,
    .build_lane_fence = build_lane_fence,
    .build_print = build_nvptx_print,
    .build_failed_assertion = build_failed_assertion,
    .allow_more_registers = allow_more_registers,
    .adapt_module = adapt_module,
    .provides = provides,
};
