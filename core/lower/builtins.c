/* Replace the built-ins that are left: arithmetic, and the marks in code that stayed scalar. */
#include "analysis/effects.h"
#include "loops/foreach.h"
#include "lower/lower.h"

static void lower_builtin(struct unit *unit, LLVMValueRef call, enum builtin builtin) {
    build_before(unit, call);
    if (builtin == BUILTIN_RSQRT || builtin == BUILTIN_RCP)
        lower_reciprocal(unit, call);
    else if (builtin == BUILTIN_NEVER)
        replace_instruction(call, const_bool(unit, false));
    else if (builtin_traits[builtin].observes_lanes || builtin_traits[builtin].needs_kernel)
        report_error(unit, call,
                     "this needs the whole gang, but '%s' can only run one lane at a time",
                     source_name(function_of(call)));
    else
        drop_marker(call);
}

void lower_builtins(struct unit *unit) {
    for_each_function (function, unit->module) {
        serialise_foreach_loops(unit, function);
        for_each_instruction (inst, function)
            if (builtin_of(inst)) lower_builtin(unit, inst, builtin_of(inst));
    }
}
