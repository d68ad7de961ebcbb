/* AMD GPUs, through code objects. A wavefront's lanes run in step and rejoin as soon as they can,
 * so none need wait for another. Where a wavefront has 64 lanes, it holds two gangs. */
#include "gpu/amdgpu.h"

#include <llvm-c/Target.h>

static void initialise(void) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
}

#define WIDE "+wavefrontsize64"
#define NARROW "+wavefrontsize32"

static const struct gpu_architecture architectures[] = {
    {"gfx908", WIDE},    {"gfx90a", WIDE},    {"gfx942", WIDE},    {"gfx950", WIDE},
    {"gfx1030", NARROW}, {"gfx1100", NARROW}, {"gfx1101", NARROW}, {"gfx1102", NARROW},
    {"gfx1200", NARROW}, {"gfx1201", NARROW}, {NULL, NULL}};

static bool has_two_gangs(const struct unit *unit) { return strcmp(unit->features, WIDE) == 0; }

LLVMValueRef load_hidden_argument(struct unit *unit, LLVMTypeRef type, unsigned offset) {
    LLVMValueRef hidden = build_intrinsic(unit, "llvm.amdgcn.implicitarg.ptr", NULL, 0, NULL, 0);
    LLVMValueRef value = LLVMBuildLoad2(unit->builder, type,
                                        build_offset(unit, hidden, const_i64(unit, offset)), "");
    set_flag_metadata(unit, value, metadata_kind(unit, "invariant.load"));
    return value;
}

static LLVMValueRef build_position(struct unit *unit, enum builtin builtin, unsigned dimension) {
    LLVMTypeRef word = int_type(unit, 32);
    if (builtin == BUILTIN_GROUP_COUNT)
        return load_hidden_argument(unit, word, HIDDEN_GROUP_COUNTS + 4 * dimension);
    if (builtin == BUILTIN_LOCAL_SIZE)
        return LLVMBuildZExt(
            unit->builder,
            load_hidden_argument(unit, int_type(unit, 16), HIDDEN_GROUP_SIZES + 2 * dimension),
            word, "");
    const char *name =
        arena_printf(unit->arena, "llvm.amdgcn.%s.id.%c",
                     builtin == BUILTIN_LOCAL_ID ? "workitem" : "workgroup", 'x' + dimension);
    return build_intrinsic(unit, name, NULL, 0, NULL, 0);
}

/* These count the lanes below this one. */
static LLVMValueRef place_in_wavefront(struct unit *unit) {
    LLVMValueRef all = const_i32(unit, -1);
    LLVMValueRef low =
        build_intrinsic(unit, "llvm.amdgcn.mbcnt.lo", NULL, 0, VALUES(all, const_i32(unit, 0)));
    return has_two_gangs(unit)
               ? build_intrinsic(unit, "llvm.amdgcn.mbcnt.hi", NULL, 0, VALUES(all, low))
               : low;
}

/* The place of the gang's lane 0. */
static LLVMValueRef start_of_gang(struct unit *unit) {
    if (!has_two_gangs(unit)) return const_i32(unit, 0);
    return LLVMBuildAnd(unit->builder, place_in_wavefront(unit), const_i32(unit, KERNEL_GANG), "");
}

static LLVMValueRef wrap_round(struct unit *unit, LLVMValueRef lane) {
    return LLVMBuildAnd(unit->builder, lane, const_i32(unit, KERNEL_GANG - 1), "");
}

static LLVMValueRef build_lane(struct unit *unit) {
    return wrap_round(unit, place_in_wavefront(unit));
}

/* With this leeway the back end takes its estimates, and scales subnormal operands for them. */
static LLVMValueRef allow_estimate(struct unit *unit, LLVMValueRef result) {
    enum { ULPS = 1 };
    if (!LLVMIsAInstruction(result)) return result;
    LLVMMetadataRef error =
        LLVMValueAsMetadata(const_real(LLVMFloatTypeInContext(unit->context), ULPS));
    set_list_metadata(unit, result, "fpmath", &error, 1);
    LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
    return result;
}

static LLVMValueRef build_rcp(struct unit *unit, LLVMValueRef x) {
    return allow_estimate(unit, LLVMBuildFDiv(unit->builder, const_real(LLVMTypeOf(x), 1), x, ""));
}

static LLVMValueRef build_rsqrt(struct unit *unit, LLVMValueRef x) {
    return build_rcp(unit, allow_estimate(unit, build_intrinsic(unit, "llvm.sqrt",
                                                                TYPES(LLVMTypeOf(x)), &x, 1)));
}

/* The barriers themselves order no memory. */
static void build_between_fences(struct unit *unit, const char *barrier, const char *scope) {
    LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingRelease, scope_named(unit, scope), "");
    build_intrinsic(unit, barrier, NULL, 0, NULL, 0);
    LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquire, scope_named(unit, scope), "");
}

static void build_barrier(struct unit *unit) {
    build_between_fences(unit, "llvm.amdgcn.s.barrier", "workgroup");
}

static void build_lane_fence(struct unit *unit, LLVMValueRef lanes) {
    (void)lanes;
    build_between_fences(unit, "llvm.amdgcn.wave.barrier", "wavefront");
}

static LLVMValueRef build_ballot(struct unit *unit, LLVMValueRef lanes, LLVMValueRef condition) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = int_type(unit, has_two_gangs(unit) ? 2 * KERNEL_GANG : KERNEL_GANG);
    LLVMValueRef votes = build_intrinsic(unit, "llvm.amdgcn.ballot", TYPES(type), &condition, 1);
    votes = LLVMBuildLShr(builder, votes,
                          LLVMBuildZExtOrBitCast(builder, start_of_gang(unit), type, ""), "");
    return LLVMBuildAnd(builder, LLVMBuildTruncOrBitCast(builder, votes, LLVMTypeOf(lanes), ""),
                        lanes, "");
}

static LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef lanes, LLVMValueRef word,
                                  LLVMValueRef source) {
    (void)lanes;
    LLVMValueRef place =
        LLVMBuildOr(unit->builder, start_of_gang(unit), wrap_round(unit, source), "");
    LLVMValueRef byte = LLVMBuildShl(unit->builder, place, const_i32(unit, 2), "");
    return build_intrinsic(unit, "llvm.amdgcn.ds.bpermute", NULL, 0, VALUES(byte, word));
}

static LLVMValueRef build_present_lanes(struct unit *unit) {
    return build_ballot(unit, const_i32(unit, -1), const_bool(unit, true));
}

static LLVMValueRef fault_flag(struct unit *unit) {
    LLVMValueRef flag = LLVMGetNamedGlobal(unit->module, AMD_FAULT_SYMBOL);
    if (flag) return flag;
    flag =
        LLVMAddGlobalInAddressSpace(unit->module, int_type(unit, 32), AMD_FAULT_SYMBOL, AMD_GLOBAL);
    LLVMSetInitializer(flag, const_i32(unit, 0));
    LLVMSetVisibility(flag, LLVMProtectedVisibility);
    LLVMSetExternallyInitialized(flag, true);
    return flag;
}

/* At a real trap HIP would abort the program, and print nothing of what the kernel has. */
static void replace_trap(struct unit *unit, LLVMValueRef trap) {
    build_before(unit, trap);
    LLVMSetVolatile(LLVMBuildStore(unit->builder, const_i32(unit, 1), fault_flag(unit)), true);
    build_intrinsic(unit, "llvm.amdgcn.endpgm", NULL, 0, NULL, 0);
    LLVMInstructionEraseFromParent(trap);
}

static void adapt_module(struct unit *unit) {
    static const char key[] = "amdhsa_code_object_version";
    LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorError, key, strlen(key),
                      LLVMValueAsMetadata(const_i32(unit, AMD_OBJECT_VERSION)));
    use_amd_spaces(unit);
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (calls_intrinsic(inst, "llvm.trap")) replace_trap(unit, inst);
}

static bool provides(const char *function) { return starts_with(function, "llvm.amdgcn."); }

const struct gpu_target amdgpu_target = {
    .architectures = architectures,
    .triple = "amdgcn-amd-amdhsa",
    .initialise = initialise,
    .image_kind = IMAGE_AMD_OBJECT,
    .number_base = 16,
    .dump_extension = "hsaco",

    .kernel_convention = LLVMAMDGPUKERNELCallConv,
    .bytes_attribute = "byref",
    .argument_space = AMD_CONSTANT,
    .buffer_space = AMD_GLOBAL,
    .shared_space = AMD_SHARED,
    .device_scope = "agent",
    .most_argument_bytes = 4096,
    .most_shared_bytes = 64 << 10,

    .build_position = build_position,
    .build_lane = build_lane,
    .build_rsqrt = build_rsqrt,
    .build_rcp = build_rcp,
    .build_barrier = build_barrier,
    .build_ballot = build_ballot,
    .build_shuffle = build_shuffle,
    .build_present_lanes = build_present_lanes,
    .build_lane_fence = build_lane_fence,
    .build_print = build_amd_print,
    .build_failed_assertion = build_amd_failed_assertion,
    .fix_layouts = fix_amd_layouts,
    .adapt_module = adapt_module,
    .provides = provides,
    .link = link_with_lld,
};
