/* Gives each kernel the body that both ways start from:
 * - callees are inlined, unless they are recursive, large or marked noinline;
 * - locals are SSA values where they can be, and loops are reducible and in LCSSA form;
 * - a foreach is a plain loop;
 * - each position built-in has a constant dimension, from 0 to 2;
 * - each __groupshared variable is one alloca, and each barrier is alone in its block. */
#include "front/builtins.h"
#include "kernel/kernel.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/edit.h"

#include <string.h>

#define TRIED "lockstep-tried"

/* Past the first two, only what must be inlined still is. Sizes are in instructions. */
enum { DEEP_CALL = 16, LARGE_BODY = 8000, LARGEST_BODY = 200000 };

/* What a function and all its callees do. */
struct reach {
    bool is_recursive;
    /* A built-in that only means something within the kernel's own body. */
    LLVMValueRef builtin;
    unsigned size;
};

static LLVMValueRef defined_callee(LLVMValueRef inst) {
    LLVMValueRef callee = callee_of(inst);
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static const struct reach *reach_of(struct unit *unit, struct map *known, LLVMValueRef function) {
    struct reach *reach = map_get(known, function);
    if (reach) return reach;
    map_set(known, function, reach = new_array(unit->arena, struct reach, 1));
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    value_list functions = {0};
    push(&scratch, functions, function);
    for (unsigned i = 0; i < functions.count; i++)
        for_each_instruction (inst, functions.at[i]) {
            const struct builtin_traits *traits = &builtin_traits[builtin_of(inst)];
            if (traits->needs_kernel || traits->observes_lanes) reach->builtin = inst;
            reach->size += i == 0;
            LLVMValueRef callee = defined_callee(inst);
            if (callee == function)
                reach->is_recursive = true;
            else if (callee && map_add(&seen, callee))
                push(&scratch, functions, callee);
        }
    arena_free(&scratch);
    return reach;
}

static void refuse_call(struct unit *unit, const struct kernel *kernel, LLVMValueRef call,
                        const char *reason) {
    report_error(unit, call, "a kernel cannot call '%s': %s", source_name(callee_of(call)), reason);
    note_inlined_calls(unit, call);
    report_note(unit, kernel->stub, "in the kernel '%s'", source_name(kernel->stub));
}

/* Returns whether it marked any. */
static bool mark_calls(struct unit *unit, const struct kernel *kernel, unsigned depth) {
    struct map known = {.arena = unit->arena};
    unsigned size = count_instructions(kernel->body);
    bool marked = false;
    for_each_instruction (call, kernel->body) {
        LLVMValueRef callee = defined_callee(call);
        if (!callee || unit->error_count) continue;
        const struct reach *reach = reach_of(unit, &known, callee);
        /* A call that is still marked is one that LLVM would not inline. */
        bool was_tried =
            LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, TRIED, strlen(TRIED));
        bool can_inline = !reach->is_recursive && !was_tried && size + reach->size <= LARGEST_BODY;
        if (string_attribute(callee, "lockstep-kernel")) {
            refuse_call(unit, kernel, call, "it is a kernel too, and only ls_launch starts one");
        } else if (reach->builtin && !can_inline) {
            refuse_call(unit, kernel, call,
                        "it uses positions, barriers, shared memory or lanes, so it must be "
                        "inlined, but it is recursive or too large");
            report_note(unit, reach->builtin, "the use is here");
        } else if (reach->builtin || (can_inline && size <= LARGE_BODY && depth < DEEP_CALL &&
                                      !has_attribute(callee, "noinline"))) {
            mark_for_inlining(unit, call);
            LLVMAddCallSiteAttribute(
                call, LLVMAttributeFunctionIndex,
                LLVMCreateStringAttribute(unit->context, TRIED, strlen(TRIED), "", 0));
            size += reach->size;
            marked = true;
        }
    }
    return marked;
}

static void inline_into_bodies(struct unit *unit, kernel_list kernels) {
    for (unsigned depth = 0;; depth++) {
        bool marked = false;
        for_each (kernel, kernels) marked |= mark_calls(unit, kernel, depth);
        if (!marked || unit->error_count) return;
        inline_marked_calls(unit);
    }
}

/* Inlining copies a variable for each call, but a group has one. The copies are known by the name
 * that their built-in points to, so each declaration gets a name of its own. */
static void give_own_name(struct unit *unit, LLVMValueRef pin) {
    LLVMValueRef text = LLVMGetInitializer(operand(pin, 1));
    LLVMValueRef name = LLVMAddGlobal(unit->module, LLVMTypeOf(text), "groupshared");
    LLVMSetInitializer(name, text);
    LLVMSetLinkage(name, LLVMPrivateLinkage);
    LLVMSetOperand(pin, 1, name);
    if (!is_fixed_alloca(operand(pin, 0)))
        report_error(unit, pin,
                     "the __groupshared variable '%s' must be a local of fixed size; "
                     "ls_dynamic_shared() gives memory of a size that the launch sets",
                     variable_named_by(pin));
    else if (LLVMGetAlignment(operand(pin, 0)) > SCRATCH_ALIGNMENT)
        report_error(unit, pin, "a __groupshared variable can be aligned to at most %d bytes",
                     SCRATCH_ALIGNMENT);
}

uint64_t fixed_alloca_bytes(const struct unit *unit, LLVMValueRef local) {
    return LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(local)) *
           LLVMConstIntGetZExtValue(operand(local, 0));
}

static void merge_shared_variables(struct unit *unit, struct kernel *kernel) {
    struct map first_copy = {.arena = unit->arena};
    value_list pins = {0};
    for_each_instruction (inst, kernel->body) {
        /* Lives are told anew for what is left of the locals. */
        if (calls_intrinsic(inst, "llvm.lifetime"))
            LLVMInstructionEraseFromParent(inst);
        else if (builtin_of(inst) == BUILTIN_GROUPSHARED_LOCAL)
            push(unit->arena, pins, inst);
    }
    for_each (pin, pins) {
        LLVMValueRef local = operand(*pin, 0), first = map_get(&first_copy, operand(*pin, 1));
        if (first) {
            LLVMInstructionEraseFromParent(*pin);
            if (first != local) replace_instruction(local, first);
            continue;
        }
        map_set(&first_copy, operand(*pin, 1), local);
        /* With its address given away from the start, LLVM assumes nothing of its contents. */
        move_before(unit, *pin, LLVMGetNextInstruction(local));
        push(unit->arena, kernel->shared, local);
    }
}

static bool is_only_read(LLVMValueRef pointer) {
    for_each_user (user, pointer) {
        bool is_source = calls_intrinsic(user, "llvm.memcpy") && operand(user, 0) != pointer;
        if (opcode_of(user) == LLVMGetElementPtr ? !is_only_read(user)
                                                 : !is_source && !LLVMIsALoadInst(user))
            return false;
    }
    return true;
}

static void mark_argument_loads(struct unit *unit, LLVMValueRef pointer) {
    LLVMValueRef empty =
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0));
    for_each_user (user, pointer) {
        bool is_fixed = opcode_of(user) == LLVMGetElementPtr;
        for (unsigned i = 1; is_fixed && i < operand_count(user); i++)
            is_fixed = LLVMIsConstant(operand(user, i));
        if (is_fixed)
            mark_argument_loads(unit, user);
        else if (LLVMIsALoadInst(user) && !LLVMGetVolatile(user) &&
                 LLVMGetOrdering(user) == LLVMAtomicOrderingNotAtomic)
            LLVMSetMetadata(user, metadata_kind(unit, "invariant.load"), empty);
    }
}

bool is_argument_load(const struct unit *unit, LLVMValueRef value) {
    return LLVMIsALoadInst(value) && LLVMGetMetadata(value, metadata_kind(unit, "invariant.load"));
}

/* All work-items share the packed arguments, so one that writes to its struct needs a copy. */
static void protect_arguments(struct unit *unit, const struct kernel *kernel) {
    for (unsigned i = 0; i < LLVMCountParams(kernel->body); i++) {
        const struct argument *argument = &kernel->arguments[i];
        LLVMValueRef parameter = LLVMGetParam(kernel->body, i);
        if (!argument->is_indirect) continue;
        if (is_only_read(parameter) && argument->alignment <= ARGUMENT_ALIGNMENT) continue;
        build_before(unit, first_instruction(kernel->body));
        LLVMValueRef copy =
            build_local(unit, LLVMArrayType2(int_type(unit, 8), argument->bytes), "argument");
        LLVMSetAlignment(copy, argument->alignment);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(unit->builder, copy, argument->alignment, parameter,
                        packed_alignment(argument), const_i64(unit, (int64_t)argument->bytes));
    }
}

static bool is_position(enum builtin builtin) {
    return builtin >= BUILTIN_GLOBAL_ID && builtin <= BUILTIN_GROUP_COUNT;
}

static void fix_dimension(struct unit *unit, LLVMValueRef call) {
    enum builtin builtin = builtin_of(call);
    LLVMValueRef dimension = operand(call, 0);
    int64_t known;
    if (is_const_int(dimension, &known) && known >= 0 && known < 3) return;
    build_before(unit, call);
    LLVMValueRef value =
        const_i32(unit, builtin == BUILTIN_LOCAL_SIZE || builtin == BUILTIN_GROUP_COUNT);
    for (int d = 0; d < 3; d++)
        value = LLVMBuildSelect(
            unit->builder,
            LLVMBuildICmp(unit->builder, LLVMIntEQ, dimension, const_i32(unit, d), ""),
            build_builtin(unit, builtin, LLVMTypeOf(call), VALUES(const_i32(unit, d))), value, "");
    replace_instruction(call, value);
}

static bool is_pair(LLVMValueRef value, LLVMOpcode opcode, enum builtin builtin, LLVMValueRef *one,
                    LLVMValueRef *other) {
    if (opcode_of(value) != opcode) return false;
    unsigned side = builtin_of(operand(value, 1)) == builtin;
    *one = operand(value, side);
    *other = operand(value, !side);
    return builtin_of(*one) == builtin;
}

/* Code that came from CUDA spells ls_global_id out. */
static void recognise_global_id(struct unit *unit, LLVMValueRef sum) {
    LLVMValueRef local, product, group, size;
    if (!is_pair(sum, LLVMAdd, BUILTIN_LOCAL_ID, &local, &product) ||
        !is_pair(product, LLVMMul, BUILTIN_GROUP_ID, &group, &size) ||
        builtin_of(size) != BUILTIN_LOCAL_SIZE)
        return;
    LLVMValueRef dimension = operand(local, 0);
    if (operand(group, 0) != dimension || operand(size, 0) != dimension) return;
    build_before(unit, sum);
    replace_instruction(sum,
                        build_builtin(unit, BUILTIN_GLOBAL_ID, LLVMTypeOf(sum), &dimension, 1));
}

static bool uses_builtin(LLVMValueRef function, enum builtin builtin) {
    for_each_instruction (inst, function)
        if (builtin_of(inst) == builtin) return true;
    return false;
}

/* Every local of a work-item is its own. A copy for each is as good as one for the gang too, unless
 * lanes write to it in turns. */
static void drop_needless_markers(struct unit *unit, LLVMValueRef body) {
    bool has_turns = uses_builtin(body, BUILTIN_TURN);
    for_each_instruction (inst, body) {
        enum builtin builtin = builtin_of(inst);
        /* A callee's `restrict` says nothing of what other work-items do meanwhile. */
        if (builtin == BUILTIN_BARRIER)
            LLVMSetMetadata(inst, metadata_kind(unit, "noalias"), NULL);
        else if (builtin == BUILTIN_UNIFORM_READ)
            drop_marker(inst);
        else if (builtin == BUILTIN_VARYING_LOCAL ||
                 (builtin == BUILTIN_UNIFORM_LOCAL && !has_turns))
            LLVMInstructionEraseFromParent(inst);
    }
}

unsigned count_allocas(LLVMValueRef function) {
    unsigned count = 0;
    for_each_instruction (inst, function) count += opcode_of(inst) == LLVMAlloca;
    return count;
}

static void simplify(struct unit *unit, const struct kernel *kernel) {
    LLVMValueRef body = kernel->body;
    tidy_function(unit, body);
    /* Unrolling turns a small array into values, which cross barriers and lanes far more cheaply.
     */
    for (int depth = 0; depth < 2 && count_allocas(body) > kernel->shared.count; depth++) {
        run_function_passes(unit, body, "loop(loop-unroll-full)");
        tidy_function(unit, body);
    }
    for_each_instruction (inst, body) {
        if (is_position(builtin_of(inst)))
            fix_dimension(unit, inst);
        else
            recognise_global_id(unit, inst);
    }
    run_function_passes(unit, body, "scalarizer<load-store>,instsimplify,adce,loop-simplify,lcssa");
    for (unsigned i = 0; i < LLVMCountParams(body); i++)
        if (kernel->arguments[i].is_indirect) mark_argument_loads(unit, LLVMGetParam(body, i));
}

bool is_barrier_block(LLVMBasicBlockRef block) {
    return builtin_of(LLVMGetFirstInstruction(block)) == BUILTIN_BARRIER;
}

void isolate_barrier(struct unit *unit, LLVMValueRef barrier) {
    split_before(unit, LLVMGetNextInstruction(barrier));
    split_before(unit, barrier);
}

static void isolate_barriers(struct unit *unit, struct kernel *kernel) {
    value_list barriers = {0};
    for_each_instruction (inst, kernel->body) {
        enum builtin builtin = builtin_of(inst);
        kernel->observes_lanes |= builtin_traits[builtin].observes_lanes;
        if (builtin == BUILTIN_BARRIER) push(unit->arena, barriers, inst);
        if (builtin == BUILTIN_GROUPSHARED_LOCAL) LLVMInstructionEraseFromParent(inst);
    }
    kernel->has_barrier = barriers.count;
    if (barriers.count > MOST_WRITTEN_BARRIERS)
        report_error(
            unit, kernel->stub,
            "'%s' has more than %d barriers, counting each call of a function that has one",
            source_name(kernel->stub), MOST_WRITTEN_BARRIERS);
    /* From the end, so that each instruction moves only once. */
    while (barriers.count) isolate_barrier(unit, barriers.at[--barriers.count]);
}

static void lay_out_shared_variables(struct unit *unit, struct kernel *kernel) {
    kernel->shared_offsets = new_array(unit->arena, uint64_t, kernel->shared.count);
    kernel->shared_bytes = 0;
    for (unsigned i = 0; i < kernel->shared.count; i++) {
        LLVMValueRef local = kernel->shared.at[i];
        kernel->shared_offsets[i] = round_up(kernel->shared_bytes, LLVMGetAlignment(local));
        kernel->shared_bytes = kernel->shared_offsets[i] + fixed_alloca_bytes(unit, local);
    }
}

void finish_body(struct unit *unit, struct kernel *kernel) {
    lay_out_shared_variables(unit, kernel);
    simplify(unit, kernel);
    isolate_barriers(unit, kernel);
}

void prepare_bodies(struct unit *unit, kernel_list kernels) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (builtin_of(inst) == BUILTIN_GROUPSHARED_LOCAL) give_own_name(unit, inst);
    for_each (kernel, kernels) {
        kernel->body = clone_function(unit, kernel->stub, NULL);
        /* The inliner would delete it, for want of callers. */
        remove_attribute(kernel->stub, "alwaysinline");
    }
    inline_into_bodies(unit, kernels);
    if (unit->error_count) return;
    for_each (kernel, kernels) {
        merge_shared_variables(unit, kernel);
        drop_needless_markers(unit, kernel->body);
        serialise_foreach_loops(unit, kernel->body);
        run_function_passes(unit, kernel->body, "scalarizer<load-store>,sroa");
        protect_arguments(unit, kernel);
        finish_body(unit, kernel);
    }
}
