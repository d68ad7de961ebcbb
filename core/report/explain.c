#include "report/explain.h"
#include "report/remarks.h"
#include "widen/memory.h"

/* The nearest step on the variation's way that says something of its own. */
static const char *why_varying(const struct shapes *shapes, LLVMValueRef value) {
    for (; value; value = cause_of(shapes, value)) {
        unsigned line = LLVMIsAInstruction(value) ? LLVMGetDebugLocLine(value) : 0;
        if (LLVMIsALoadInst(value) && line)
            return arena_printf(shapes->arena, "what each lane reads at line %u", line);
        if (LLVMIsATerminatorInst(value) && line)
            return arena_printf(shapes->arena, "which way each lane goes at line %u", line);
        if (!cause_of(shapes, value) && LLVMIsACallInst(value) && line)
            return arena_printf(shapes->arena, "each lane's result at line %u", line);
    }
    return "the index, but not in constant steps";
}

static void explain_access(const struct shapes *shapes, LLVMValueRef access) {
    struct unit *unit = shapes->unit;
    struct shape shape = shape_of(shapes, address_of(access));
    bool is_store = LLVMIsAStoreInst(access);
    const char *kind = is_store ? "scatter" : "gather";
    int64_t bytes = (int64_t)accessed_bytes(unit, access);
    if (shape.kind == SHAPE_VARYING) {
        if (is_store ? is_compressing(shapes, access) : lanes_for_table(unit, access) != 0) return;
        bool has_window = is_gather(shapes, access) && may_fit_window(shapes, access);
        remark(unit, access, kind, "the address depends on %s%s",
               why_varying(shapes, address_of(access)),
               has_window ? "; one load serves where the lanes read close together" : "");
    } else if (shape.stride && shape.stride != bytes && shape.stride != -bytes &&
               !interleaving_factor(shapes, access)) {
        remark(unit, access, kind,
               "neighbouring lanes are %lld bytes apart; let the index run along the array's last "
               "dimension, or use an array for each field",
               (long long)shape.stride);
    }
}

static void explain_per_lane(struct unit *unit, LLVMValueRef inst) {
    LLVMValueRef callee = callee_of(inst);
    if (callee && string_attribute(callee, "lockstep-section"))
        remark(unit, first_instruction(callee), "per lane",
               "lanes may share this memory, so they take turns here");
    else if (callee)
        remark(unit, inst, "per lane", "'%s' has no body here that can be vectorised",
               source_name(callee));
    else
        remark(unit, inst, "per lane",
               LLVMIsACallInst(inst) ? "this calls through a pointer"
                                     : "this access is atomic or volatile");
}

static bool has_no_vector_form(const struct shapes *shapes, LLVMValueRef inst) {
    return (LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst)) &&
           !is_scalar_shape(shape_of(shapes, inst)) && !has_vector_operation(inst);
}

void explain_code(const struct shapes *shapes) {
    struct unit *unit = shapes->unit;
    if (!unit->makes_report) return;
    for_each_instruction (inst, shapes->cfg->function) {
        bool is_rare_math = callee_of(inst) && string_attribute(callee_of(inst), "lockstep-math");
        bool is_imported = callee_of(inst) && string_attribute(callee_of(inst), "lockstep-lanes");
        if (is_plain_access(inst))
            explain_access(shapes, inst);
        else if (has_no_vector_form(shapes, inst))
            remark(unit, inst, "per lane", "this type has no vector form");
        else if (runs_per_lane(shapes, inst) && acts_per_lane(shapes, inst) &&
                 !is_foreach_call(inst) && !is_rare_math && !is_imported)
            explain_per_lane(unit, inst);
    }
    for_each (loop, shapes->cfg->loops) {
        const struct loop_facts *facts = &shapes->loops[(*loop)->number];
        if (facts->is_divergent)
            remark(unit, facts->cause, "divergent loop",
                   "it runs until its last lane leaves, which depends on %s",
                   why_varying(shapes, cause_of(shapes, facts->cause)));
    }
}

void explain_foreach(struct unit *unit, const struct foreach *loop, const struct plan *plan) {
    if (!unit->makes_report) return;
    if (loop->is_serial) {
        remark(unit, loop->call, "per lane",
               "the iterations run one at a time, because of line %u: %s",
               loop->serial_line ? loop->serial_line : LLVMGetDebugLocLine(loop->call),
               loop->why_serial);
        return;
    }
    if (loop->leaves_lanes_to_inner) {
        remark(unit, loop->call, "gang",
               "this loop takes the threads, and the loops inside it take the lanes");
        return;
    }
    const char *tile = step_height(plan) > 1 ? arena_printf(unit->arena, " (%u by %u)",
                                                            step_height(plan), step_width(plan))
                                             : "";
    remark(unit, loop->call, "gang", "%u lanes%s on %s, %s", step_width(plan) * step_height(plan),
           tile, unit->isa->name, plan->reason);
    if (loop->loop_test || loop->step_test)
        remark(unit, loop->call, "test",
               "iterations that would collide are found at run time, and keep C's order");
    struct arena scratch = {0};
    explain_code(analyse_whole_body(unit, &scratch, loop, ONE_ROW));
    arena_free(&scratch);
}
