/* Inlines a kernel's callees into its body, unless they are recursive, large or marked noinline.
 * Those that use a kernel's built-ins must be inlined, or the call is refused. */
#include "front/builtins.h"
#include "kernel/kernel.h"
#include "support/edit.h"

#include <llvm-c/DebugInfo.h>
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

void note_inlined_calls(struct unit *unit, LLVMValueRef inst) {
    LLVMMetadataRef own = LLVMInstructionGetDebugLoc(inst);
    /* A note takes its place from an instruction, so this one stands in for each call in turn. */
    for (LLVMMetadataRef place = own; place && (place = LLVMDILocationGetInlinedAt(place));) {
        LLVMInstructionSetDebugLoc(inst, place);
        report_note(unit, inst, "called from here");
    }
    LLVMInstructionSetDebugLoc(inst, own);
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

void inline_into_bodies(struct unit *unit, kernel_list kernels) {
    for (unsigned depth = 0;; depth++) {
        bool marked = false;
        for_each (kernel, kernels) marked |= mark_calls(unit, kernel, depth);
        if (!marked || unit->error_count) return;
        inline_marked_calls(unit);
    }
}
