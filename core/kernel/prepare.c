/* Gives each kernel the body that both ways start from:
 * - callees are inlined where they can be;
 * - locals are SSA values where they can be, and loops are reducible and in LCSSA form;
 * - a foreach is a plain loop;
 * - each position built-in has a constant dimension, from 0 to 2;
 * - each __groupshared variable is one alloca, and each barrier is alone in its block. */
#include "front/builtins.h"
#include "kernel/kernel.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/edit.h"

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
    for_each_user (user, pointer) {
        bool is_fixed = opcode_of(user) == LLVMGetElementPtr;
        for (unsigned i = 1; is_fixed && i < operand_count(user); i++)
            is_fixed = LLVMIsConstant(operand(user, i));
        if (is_fixed)
            mark_argument_loads(unit, user);
        else if (LLVMIsALoadInst(user) && !LLVMGetVolatile(user) &&
                 LLVMGetOrdering(user) == LLVMAtomicOrderingNotAtomic)
            set_flag_metadata(unit, user, metadata_kind(unit, "invariant.load"));
    }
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
            ask_position(unit, builtin, d), value, "");
    replace_instruction(call, value);
}

/* No position is negative, and a group's first global id fits in an int. */
static LLVMValueRef unextended(LLVMValueRef value) {
    bool is_extension = LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
    return is_extension && bits_of(operand(value, 0)) >= 32 ? operand(value, 0) : value;
}

static bool is_pair(LLVMValueRef value, LLVMOpcode opcode, enum builtin builtin, LLVMValueRef *one,
                    LLVMValueRef *other) {
    if (opcode_of(value) != opcode) return false;
    unsigned side = builtin_of(unextended(operand(value, 1))) == builtin;
    *one = unextended(operand(value, side));
    *other = unextended(operand(value, !side));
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
    LLVMValueRef id = build_builtin(unit, BUILTIN_GLOBAL_ID, LLVMTypeOf(local), &dimension, 1);
    replace_instruction(sum, LLVMBuildSExtOrBitCast(unit->builder, id, LLVMTypeOf(sum), ""));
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

static void simplify(struct unit *unit, const struct kernel *kernel) {
    LLVMValueRef body = kernel->body;
    tidy_function(unit, body);
    /* Unrolling turns a small array into values, which cross barriers and lanes far more cheaply.
     */
    for (int depth = 0; depth < 2 && has_locals_in_memory(kernel); depth++) {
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

static void isolate_barriers(struct unit *unit, struct kernel *kernel) {
    value_list barriers = {0};
    for_each_instruction (inst, kernel->body) {
        enum builtin builtin = builtin_of(inst);
        kernel->observes_lanes |= builtin_traits[builtin].observes_lanes;
        if (builtin == BUILTIN_BARRIER) push(unit->arena, barriers, inst);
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
    remove_pins(kernel);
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
