/* Give each entry the vector code for its body. */
#include "options/options.h"
#include "report/explain.h"
#include "support/edit.h"
#include "widen/plan.h"

#include <stdlib.h>

enum { LARGEST_VISIBLE_GANG = 64 };

static bool is_spmd(LLVMValueRef function) { return string_attribute(function, "lockstep-spmd"); }

/* Votes and lane reductions in a foreach work with any gang; the rest shows its size. */
static bool shows_gang_size(struct unit *unit, LLVMValueRef function) {
    return builtins_reached(unit->arena, function) & lane_observers() &
           ~(only(BUILTIN_ANY) | only(BUILTIN_REDUCE));
}

static bool observes_outside_loops(const struct instance *instance) {
    for_each_instruction (inst, instance->function)
        if (!is_foreach_call(inst) && observes_lanes(instance->shapes->arena, inst)) return true;
    return false;
}

static unsigned requested_gang(struct unit *unit, LLVMValueRef entry) {
    const char *text = string_attribute(entry, "lockstep-gang");
    if (!text) return is_spmd(entry) ? unit->options->gang : 1;
    long lanes = strtol(text, NULL, 10);
    if (lanes < 1 || lanes > LARGEST_VISIBLE_GANG || lanes & (lanes - 1))
        report_error(unit, entry,
                     "the gang size of '%s' must be a power of two from 1 to %d, not %s",
                     source_name(entry), LARGEST_VISIBLE_GANG, text);
    return (unsigned)lanes;
}

static bool points_to_result(LLVMValueRef entry, LLVMValueRef pointer) {
    int number = parameter_number(underlying_pointer(pointer));
    return number >= 0 && LLVMGetEnumAttributeAtIndex(entry, number + 1, attribute_kind("sret"));
}

static void check_result(const struct shapes *shapes, LLVMValueRef entry) {
    for_each_instruction (inst, shapes->cfg->function) {
        bool is_result = opcode_of(inst) == LLVMRet
                             ? operand_count(inst)
                             : LLVMIsAStoreInst(inst) && points_to_result(entry, address_of(inst));
        if (!is_result || is_uniform(shape_of(shapes, operand(inst, 0)))) continue;
        report_error(shapes->unit, inst,
                     "'%s' returns a value that differs between lanes; reduce it first "
                     "(ls_reduce_add, ls_any, ls_first)",
                     source_name(entry));
        trace_variation(shapes, operand(inst, 0));
        return;
    }
}

static void vectorise_entry(struct workshop *workshop, LLVMValueRef entry) {
    struct unit *unit = workshop->unit;
    struct instance instance = {.fixed_lanes = requested_gang(unit, entry)};
    instance.fixes_all_loops = instance.fixed_lanes && is_spmd(entry);
    if (unit->error_count || !prepare_instance(unit, entry, (struct gang_context){0}, &instance))
        return;
    if (!instance.fixed_lanes &&
        (shows_gang_size(unit, entry) || observes_outside_loops(&instance)))
        instance.fixed_lanes = visible_gang_size(unit);
    if (is_spmd(entry)) check_result(instance.shapes, entry);
    struct gang gang = {MAX(instance.fixed_lanes, 1), 1};
    if (unit->error_count || !check_frame(instance.shapes, gang.lanes, entry)) return;

    explain_entry(&instance, entry, gang.lanes);
    delete_body(entry);
    remove_attribute(entry, "memory");
    unsigned count = LLVMCountParams(entry);
    struct wide *arguments = new_array(unit->arena, struct wide, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = uniform_wide(unit->arena, LLVMGetParam(entry, i));
    build_before(unit, first_instruction(instance.function));
    build_at_end(unit, append_block(unit, entry, ""));
    LLVMValueRef result = widen_function(workshop, &instance, gang, arguments, (struct mask){0});
    build_return(unit, result, 0);
}

void vectorise_entries(struct unit *unit) {
    struct workshop workshop = {.unit = unit};
    value_list entries = {0};
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && string_attribute(function, "lockstep-entry"))
            push(unit->arena, entries, function);
    /* Each entry reports its own errors, so the count starts again for each. */
    unsigned errors = 0;
    for_each (entry, entries) {
        if (string_attribute(*entry, "lockstep-symbol") && unit->makes_exports)
            export_lane_function(&workshop, *entry);
        if (string_attribute(*entry, "lockstep-symbol") && !unit->error_count)
            explain_lane_function(unit, *entry);
        if (!unit->error_count) vectorise_entry(&workshop, *entry);
        errors += unit->error_count;
        unit->error_count = 0;
    }
    unit->error_count = errors;
    if (!errors) run_module_passes(unit, "globaldce");
}
