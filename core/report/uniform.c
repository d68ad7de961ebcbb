#include "report/uniform.h"
#include "analysis/address.h"
#include "loops/foreach.h"
#include "options/options.h"
#include "report/remarks.h"

#include <string.h>

/* Unlike a mark, a name changes no decision, so the report describes the code that is built. */
#define NAMED "="

/* Announced locals are "NAME.", or "NAME.NUMBER" if the name is taken. The header's start with
 * "ls_". */
static const char *declared_name(struct arena *arena, LLVMValueRef local) {
    const char *dot = strchr(name_of(local), '.');
    if (!LLVMIsAAllocaInst(local) || !dot || dot[1 + strspn(dot + 1, "0123456789")]) return NULL;
    return starts_with(name_of(local), "ls_") ? NULL : variable_name(arena, local);
}

void name_values(struct unit *unit) {
    if (!unit->options->report) return;
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) {
            const char *name =
                LLVMIsAStoreInst(inst) ? declared_name(unit->arena, address_of(inst)) : NULL;
            LLVMValueRef value = name ? operand(inst, 0) : NULL;
            if (builtin_of(value) == BUILTIN_UNIFORM_WRITE) value = operand(value, 0);
            if (LLVMIsAArgument(value) ? !starts_with(name_of(value), NAMED)
                                       : LLVMIsAInstruction(value) && !LLVMIsAAllocaInst(value) &&
                                             !LLVMIsAPHINode(value))
                set_name(value, arena_printf(unit->arena, NAMED "%s.", name));
        }
}

/* A phi takes its name from one of its sources, which need not be assigned on this line. */
static const char *assigned_variable(struct arena *arena, LLVMValueRef value) {
    if (!starts_with(name_of(value), NAMED) || LLVMIsAPHINode(value)) return NULL;
    return variable_name(arena, value) + strlen(NAMED);
}

const char *describe_parameter(struct arena *arena, LLVMValueRef parameter) {
    const char *name = assigned_variable(arena, parameter);
    return name ? arena_printf(arena, "the parameter '%s'", name) : "a parameter";
}

static void explain_uniform(const struct shapes *shapes, LLVMValueRef inst) {
    struct unit *unit = shapes->unit;
    bool is_test = LLVMIsABranchInst(inst) && LLVMIsConditional(inst);
    LLVMValueRef value = is_test ? LLVMGetCondition(inst) : inst;
    struct shape shape = shape_of(shapes, value);
    if (shape.kind > SHAPE_UNIFORM || builtin_of(value) == BUILTIN_NEVER) return;
    const char *lanes = shape.differs_by_row ? "each row of lanes" : "all lanes",
               *name = assigned_variable(unit->arena, inst);
    if (name)
        remark_on(unit, inst, (struct topic){"uniform", .variable = name},
                  "'%s' is computed once for %s", name, lanes);
    else if (is_test && !shape.differs_by_row && !builtin_of(value))
        remark(unit, inst, "uniform", "all lanes go the same way");
    else if (LLVMIsALoadInst(inst) && !local_at(shapes, address_of(inst)))
        remark(unit, inst, "uniform", "one load serves %s", lanes);
}

static void could_be_uniform(struct unit *unit, LLVMValueRef place, const char *variable,
                             const char *advice, const char *message) {
    remark_on(unit, place, (struct topic){"could be uniform", advice, variable, 0}, "%s", message);
}

static void explain_repeated(const struct shapes *shapes, LLVMValueRef inst) {
    struct unit *unit = shapes->unit;
    if (is_unused(inst) || shape_of(shapes, inst).kind != SHAPE_VARYING ||
        !has_uniform_operands(shapes, inst) || builtin_of(inst) ||
        observes_lanes(shapes->arena, inst))
        return;
    const char *name = assigned_variable(unit->arena, inst);
    if (LLVMIsALoadInst(inst) && !is_plain_access(inst))
        could_be_uniform(unit, inst, name, "if one reading will do, read it before the loop",
                         "each lane reads this one place, since it is volatile or atomic");
    else if (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst) && !is_section_call(inst))
        could_be_uniform(unit, inst, name,
                         "if one call will do, make it before the loop, or declare the function "
                         "__attribute__((pure))",
                         "each lane makes this call with the same arguments, since it may have "
                         "side effects");
}

/* The first write of a local, if in each of them all lanes store one value at one place. */
static LLVMValueRef only_uniform_writes(const struct shapes *shapes, const struct local *local) {
    LLVMValueRef first = NULL;
    for_each (use, local->uses) {
        if (!has_side_effects(*use) || is_forgetting_fill(*use)) continue;
        struct address_reader reader = {shapes->unit, shapes->arena, .is_lenient = true};
        if (!LLVMIsAStoreInst(*use) || !is_uniform(shape_of(shapes, operand(*use, 0))) ||
            !has_entry_lanes(shapes, node_of(shapes->cfg, *use)))
            return NULL;
        struct address address = read_address(&reader, address_of(*use));
        if (address.base != local->root) return NULL;
        for_each (term, address.terms)
            for (unsigned i = 0; i < term->count; i++)
                if (!is_uniform(shape_of(shapes, term->factors[i].value))) return NULL;
        if (!first || LLVMGetDebugLocLine(*use) < LLVMGetDebugLocLine(first)) first = *use;
    }
    return first;
}

static void explain_copies(const struct shapes *shapes, const struct local *local) {
    struct unit *unit = shapes->unit;
    LLVMValueRef write = local->is_per_lane && LLVMIsAAllocaInst(local->root)
                             ? only_uniform_writes(shapes, local)
                             : NULL;
    const char *name = write ? variable_name(unit->arena, local->root) : NULL;
    if (!name) return;
    could_be_uniform(
        unit, local->annotation ? local->annotation : write, name,
        local->annotation ? "remove __varying"
                          : "declare it outside the loop, or make it static const",
        arena_printf(unit->arena, "each lane has a copy of '%s', since %s, but all hold the same",
                     name, local->annotation ? "it is __varying" : "its address is passed on"));
}

/* A lane function's parameter that the code treats as an array, or as a loop's bound. */
static void explain_parameter(const struct shapes *shapes, LLVMValueRef parameter) {
    struct unit *unit = shapes->unit;
    if (is_uniform(shape_of(shapes, parameter))) return;
    for_each_user (user, parameter) {
        const struct node *node = node_of(shapes->cfg, user);
        bool is_array = kind_of(parameter) == LLVMPointerTypeKind &&
                        (LLVMIsAGetElementPtrInst(user) || LLVMIsALoadInst(user)),
             is_bound = node && LLVMIsAICmpInst(user) && is_header(node);
        if (!is_array && !is_bound) continue;
        could_be_uniform(unit, user, assigned_variable(unit->arena, parameter),
                         "if callers pass one value for all lanes, declare it __uniform",
                         arena_printf(unit->arena, "%s is taken to differ between lanes",
                                      describe_parameter(unit->arena, parameter)));
    }
}

void explain_uniformity(const struct shapes *shapes) {
    LLVMValueRef function = shapes->cfg->function;
    for_each_instruction (inst, function) {
        if (!LLVMGetDebugLocLine(inst)) continue;
        explain_uniform(shapes, inst);
        explain_repeated(shapes, inst);
    }
    for_each (local, shapes->locals) explain_copies(shapes, *local);
}

void explain_parameters(const struct shapes *shapes) {
    for (unsigned i = 0; i < LLVMCountParams(shapes->cfg->function); i++)
        explain_parameter(shapes, LLVMGetParam(shapes->cfg->function, i));
}
