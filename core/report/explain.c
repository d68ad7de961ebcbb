#include "report/explain.h"
#include "options/options.h"
#include "report/remarks.h"
#include "report/uniform.h"
#include "widen/memory.h"

#include <llvm-c/DebugInfo.h>

enum source { FROM_INDEX, FROM_LOAD, FROM_BRANCH, FROM_CALL, FROM_PARAMETER };

struct cause {
    enum source source;
    const char *text;
};

/* The nearest step on the variation's way that says something of its own. */
static struct cause why_varying(const struct shapes *shapes, LLVMValueRef value) {
    struct arena *arena = shapes->arena;
    for (; value; value = cause_of(shapes, value)) {
        unsigned line = LLVMIsAInstruction(value) ? LLVMGetDebugLocLine(value) : 0;
        if (LLVMIsALoadInst(value) && line)
            return (struct cause){FROM_LOAD,
                                  arena_printf(arena, "what each lane reads at line %u", line)};
        if (LLVMIsATerminatorInst(value) && line)
            return (struct cause){FROM_BRANCH,
                                  arena_printf(arena, "which way each lane goes at line %u", line)};
        if (!cause_of(shapes, value) && LLVMIsACallInst(value) && line)
            return (struct cause){FROM_CALL,
                                  arena_printf(arena, "each lane's result at line %u", line)};
        if (LLVMIsAArgument(value) && !string_attribute(shapes->cfg->function, "lockstep-body"))
            return (struct cause){FROM_PARAMETER, describe_parameter(arena, value)};
    }
    return (struct cause){FROM_INDEX, "the index, but not in constant steps"};
}

static const char *advice_on_address(const struct shapes *shapes, LLVMValueRef access,
                                     enum source source) {
    if (local_at(shapes, address_of(access)))
        return "index the local array alike in all lanes, as with an inner loop's counter";
    if (source == FROM_INDEX)
        return "let the foreach's index run along the array's last dimension, and use foreach_2d "
               "in place of '/' and '%'";
    if (source == FROM_PARAMETER)
        return "pass the value in place of its address, or an array that all lanes share";
    if (source == FROM_BRANCH && LLVMIsALoadInst(access))
        return "if there are few places to choose from, read each and choose among the values";
    return LLVMIsALoadInst(access)
               ? "keep the data in the order of the iterations, or make a small table static const"
               : "if the mapping can be turned round, loop over the places that are written";
}

static void explain_access(const struct shapes *shapes, LLVMValueRef access) {
    struct unit *unit = shapes->unit;
    struct shape shape = shape_of(shapes, address_of(access));
    bool is_store = LLVMIsAStoreInst(access);
    const char *kind = is_store ? "scatter" : "gather";
    int64_t bytes = (int64_t)accessed_bytes(unit, access);
    if (shape.kind == SHAPE_VARYING) {
        if (is_store ? is_compressing(shapes, access)
                     : lanes_for_table(unit, access) || lanes_for_short_range(shapes, access))
            return;
        bool has_window = is_gather(shapes, access) && may_fit_window(shapes, access);
        struct cause cause = why_varying(shapes, address_of(access));
        advise(unit, access, kind, advice_on_address(shapes, access, cause.source),
               "the address depends on %s%s", cause.text,
               has_window ? "; one load serves where the lanes read close together" : "");
    } else if (!shape.stride || shape.stride == bytes || shape.stride == -bytes ||
               interleaving_factor(shapes, access)) {
        return;
    } else if (local_at(shapes, address_of(access))) {
        advise(
            unit, access, kind, "keep its address from functions that are not inlined",
            "the lanes' copies of this local lie %lld bytes apart, since its address is passed on",
            (long long)shape.stride);
    } else {
        advise(
            unit, access, kind,
            "swap the loops so that the foreach is the one along the rows, or transpose the data",
            "neighbouring lanes are %lld bytes apart; let the index run along the array's last "
            "dimension, or use an array for each field",
            (long long)shape.stride);
    }
}

static void explain_per_lane(struct unit *unit, LLVMValueRef inst) {
    LLVMValueRef callee = callee_of(inst);
    if (is_section_call(inst))
        advise(unit, first_instruction(callee), "per lane",
               "add up in a local where the place is fixed, and declare scratch arrays inside the "
               "loop",
               "lanes may share this memory, so they take turns here");
    else if (LLVMIsAMemIntrinsic(inst))
        advise(unit, inst, "per lane", "give it a small constant size, or write it as a loop",
               "this copies or fills a block of memory");
    else if (callee)
        advise(unit, inst, "per lane",
               "define it in this file, make it a lane function, or move the call out of the loop",
               "'%s' has no body here that can be vectorised", source_name(callee));
    else if (LLVMIsACallInst(inst))
        advise(unit, inst, "per lane", "call the functions by name, from a switch",
               "this calls through a pointer");
    else
        advise(
            unit, inst, "per lane",
            LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)
                ? "use a plain access, unless another thread or a device uses the place meanwhile"
                : "combine the values in a local first, and update the place once",
            "this access is atomic or volatile");
}

static bool is_combined_atomic(const struct shapes *shapes, LLVMValueRef inst) {
    return combiner_of_atomic(inst, &(enum combiner){0}) && is_unused(inst) &&
           is_uniform(shape_of(shapes, operand(inst, 0)));
}

static bool has_no_vector_form(const struct shapes *shapes, LLVMValueRef inst) {
    return (LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst)) &&
           !is_scalar_shape(shape_of(shapes, inst)) && !has_vector_operation(inst);
}

/* The branch that joins a tangle of gotos into one loop is on no line, but what decides it is. */
static LLVMValueRef place_of_loop(const struct shapes *shapes, LLVMValueRef branch) {
    for (LLVMValueRef cause = branch; LLVMIsAInstruction(cause); cause = cause_of(shapes, cause))
        if (LLVMGetDebugLocLine(cause)) return cause;
    return branch;
}

static void explain_slow_code(const struct shapes *shapes) {
    struct unit *unit = shapes->unit;
    for_each_instruction (inst, shapes->cfg->function) {
        bool is_rare_math = callee_of(inst) && string_attribute(callee_of(inst), "lockstep-math");
        bool is_imported = callee_of(inst) && string_attribute(callee_of(inst), "lockstep-lanes");
        if (is_plain_access(inst))
            explain_access(shapes, inst);
        else if (has_no_vector_form(shapes, inst))
            advise(unit, inst, "per lane", "use double, or an integer of at most 64 bits",
                   "this type has no vector form");
        else if (runs_per_lane(shapes, inst) && acts_per_lane(shapes, inst) &&
                 !is_foreach_call(inst) && !is_rare_math && !is_imported &&
                 !is_combined_atomic(shapes, inst))
            explain_per_lane(unit, inst);
    }
    for_each (loop, shapes->cfg->loops) {
        const struct loop_facts *facts = &shapes->loops[(*loop)->number];
        if (facts->is_divergent)
            advise(unit, place_of_loop(shapes, facts->cause), "divergent loop",
                   "give neighbouring iterations similar work: sort it by length, or use "
                   "foreach_2d on a grid",
                   "it runs until its last lane leaves, which depends on %s",
                   why_varying(shapes, cause_of(shapes, facts->cause)).text);
    }
}

static void explain_gang(struct unit *unit, LLVMValueRef place, unsigned lanes, const char *tile,
                         const char *reason) {
    remark_on(unit, place, (struct topic){"gang", .lanes = lanes}, "%u lane%s%s on %s, %s", lanes,
              lanes > 1 ? "s" : "", tile, unit->isa->name, reason);
}

/* What check=on adds would drown the rest. */
static bool describes_code(const struct unit *unit) {
    return unit->makes_report && !unit->options->check;
}

void explain_entry(const struct instance *instance, LLVMValueRef entry, unsigned lanes) {
    struct unit *unit = instance->shapes->unit;
    /* What runs a kernel's groups is not in the source. */
    if (!describes_code(unit) || !LLVMGetSubprogram(entry)) return;
    if (lanes > 1) {
        explain_gang(unit, entry, lanes, "", "since the source sets or sees the size");
        explain_slow_code(instance->shapes);
        explain_uniformity(instance->shapes);
    } else if (!string_attribute(entry, "lockstep-spmd") || is_lane_function(entry)) {
        return;
    } else if (builtins_reached(unit->arena, entry) & only(BUILTIN_FOREACH)) {
        remark(unit, entry, "uniform", "the code outside its loops runs once");
    } else {
        remark_on(unit, entry, (struct topic){"gang", "write its loop as a foreach", .lanes = 1},
                  "1 lane on %s, since nothing here differs between lanes", unit->isa->name);
    }
}

void explain_variant(const struct shapes *shapes, LLVMValueRef source, unsigned lanes) {
    if (!describes_code(shapes->unit)) return;
    /* It may be the body of a loop that leaves the lanes to those inside it. */
    if (lanes == 1) return;
    bool is_exported = string_attribute(source, "lockstep-symbol");
    if (!string_attribute(source, "lockstep-body"))
        explain_gang(shapes->unit, source, lanes, "",
                     is_exported ? "or as many as a caller in another file has"
                                 : "as its caller has, since it is not inlined");
    if (is_exported) explain_parameters(shapes);
    explain_slow_code(shapes);
    explain_uniformity(shapes);
}

void explain_lane_function(struct unit *unit, LLVMValueRef entry) {
    if (!unit->makes_report || !is_lane_function(entry)) return;
    unsigned lanes = visible_gang_size(unit);
    variant_of(&(struct workshop){.unit = unit}, entry, context_of_lane_function(unit, entry),
               lanes, &(struct instance){.fixed_lanes = lanes});
}

void explain_foreach(struct unit *unit, const struct foreach *loop, const struct plan *plan) {
    if (!unit->makes_report) return;
    if (unit->options->check) {
        advise(unit, loop->call, "per lane",
               "leave that option out to see how the loop is vectorised",
               "check=on watches each access");
        return;
    }
    if (loop->is_serial) {
        advise(unit, loop->call, "per lane",
               "move that line to a loop of its own, or compute what it needs in a local first",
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
    explain_gang(unit, loop->call, step_width(plan) * step_height(plan), tile, plan->reason);
    if (loop->loop_test || loop->step_test)
        remark(unit, loop->call, "test",
               "iterations that would collide are found at run time, and keep C's order");
    struct arena scratch = {0};
    explain_slow_code(analyse_whole_body(unit, &scratch, loop, ONE_ROW));
    explain_uniformity(analyse_whole_body(unit, &scratch, loop, plan->layout));
    arena_free(&scratch);
}
