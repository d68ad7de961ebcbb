/* Check the __uniform declarations, and explain where a variation came from. */
#include "loops/foreach.h"

#include <string.h>

enum { MOST_NOTES = 6 };

const char *variable_name(struct arena *arena, LLVMValueRef value) {
    const char *name = name_of(value), *dot = strchr(name, '.');
    return dot && dot != name ? arena_printf(arena, "%.*s", (int)(dot - name), name) : NULL;
}

static const char *describe_origin(const struct shapes *shapes, LLVMValueRef value) {
    if (LLVMIsAArgument(value)) {
        bool is_body = string_attribute(shapes->cfg->function, "lockstep-body");
        if (is_body && (value == LLVMGetParam(shapes->cfg->function, BODY_X) ||
                        value == LLVMGetParam(shapes->cfg->function, BODY_Y)))
            return "the index of the foreach differs between lanes";
        return is_body ? "this takes a value that differs between lanes from outside the iteration"
                       : "a parameter differs between lanes";
    }
    if (builtin_of(value))
        return arena_printf(shapes->arena, "the result of 'ls_%s' differs between lanes",
                            builtin_traits[builtin_of(value)].name);
    if (LLVMIsACallInst(value))
        return "this call is made for each lane, and so has a result for each";
    return LLVMIsALoadInst(value) || LLVMIsAAllocaInst(value)
               ? "each lane has a copy of this local"
               : "this gives each lane a result of its own";
}

void trace_variation(const struct shapes *shapes, LLVMValueRef value) {
    LLVMValueRef place = value;
    unsigned notes = 0;
    for (LLVMValueRef cause; (cause = cause_of(shapes, value)); value = cause) {
        if (LLVMGetDebugLocLine(value)) place = value;
        const char *step = LLVMIsATerminatorInst(value) ? "the lanes may go different ways here"
                           : LLVMIsALoadInst(value)
                               ? "this reads from an address that differs between lanes"
                               : NULL;
        if (step && notes++ < MOST_NOTES) report_note(shapes->unit, value, "%s", step);
    }
    if (LLVMIsAInstruction(value) && LLVMGetDebugLocLine(value)) place = value;
    report_note(shapes->unit,
                LLVMIsAInstruction(place) ? place : first_instruction(shapes->cfg->function), "%s",
                describe_origin(shapes, value));
}

static void refuse_varying_value(const struct shapes *shapes, LLVMValueRef write, const char *name,
                                 LLVMValueRef value) {
    report_error(shapes->unit, write,
                 "'%s' is __uniform, but is given a value that differs between lanes; remove "
                 "__uniform, or reduce the value first (ls_reduce_add, ls_any, ls_first)",
                 name);
    trace_variation(shapes, value);
}

static void refuse_divergent_write(const struct shapes *shapes, LLVMValueRef write,
                                   const char *name, LLVMValueRef branch) {
    report_error(shapes->unit, write,
                 "'%s' is __uniform, but only some of the lanes may assign it; remove __uniform, "
                 "or make the condition uniform (ls_any, ls_all)",
                 name);
    if (branch) trace_variation(shapes, branch);
}

/* The branch that decides which lanes reach the instruction, or null. */
static LLVMValueRef divergent_branch_above(const struct shapes *shapes, LLVMValueRef inst) {
    const struct node *lanes = shapes->blocks[node_of(shapes->cfg, inst)->order].lanes;
    if (is_header(lanes) && shapes->loops[lanes->loop->number].is_divergent)
        return shapes->loops[lanes->loop->number].cause;
    for (const struct node *node = lanes->dominator; node; node = node->dominator)
        if (shapes->blocks[node->order].branch_diverges)
            return LLVMGetBasicBlockTerminator(node->block);
    return NULL;
}

/* Of the writes that flow into `value`, one that not all the lanes of `user` made, if there is one.
 */
static LLVMValueRef find_write(const struct shapes *shapes, LLVMValueRef value, LLVMValueRef user) {
    const struct node *lanes = shapes->blocks[node_of(shapes->cfg, user)->order].lanes;
    struct map seen = {.arena = shapes->arena};
    value_list pending = {0};
    LLVMValueRef found = NULL;
    push(shapes->arena, pending, value);
    for (unsigned next = 0; next < pending.count; next++) {
        LLVMValueRef source = pending.at[next];
        if (builtin_of(source) == BUILTIN_UNIFORM_WRITE) {
            if (!found || shapes->blocks[node_of(shapes->cfg, source)->order].lanes != lanes)
                found = source;
        } else if (is_choice(source)) {
            for (unsigned i = first_alternative(source); i < operand_count(source); i++)
                if (map_add(&seen, operand(source, i)))
                    push(shapes->arena, pending, operand(source, i));
        }
    }
    return found;
}

static bool is_uniform_mark(LLVMValueRef inst) {
    return builtin_of(inst) == BUILTIN_UNIFORM_READ || builtin_of(inst) == BUILTIN_UNIFORM_WRITE;
}

/* Blames the first mark on the variation's way, since the later ones only repeat it. */
static void blame(const struct shapes *shapes, LLVMValueRef user) {
    for (LLVMValueRef cause = operand(user, 0); cause; cause = cause_of(shapes, cause))
        if (is_uniform_mark(cause)) user = cause;
    LLVMValueRef value = operand(user, 0);
    LLVMValueRef write =
        builtin_of(user) == BUILTIN_UNIFORM_WRITE ? NULL : find_write(shapes, value, user);
    if (write)
        refuse_divergent_write(shapes, write, variable_named_by(write), value);
    else
        refuse_varying_value(shapes, user,
                             is_uniform_mark(user) ? variable_named_by(user) : "a local", value);
}

static bool check_local(const struct shapes *shapes, const struct local *local) {
    LLVMValueRef write = find_varying_write(shapes, local);
    if (!write) return true;
    const char *name = local->annotation ? variable_named_by(local->annotation)
                                         : variable_name(shapes->arena, local->root);
    if (is_uniform(shape_of(shapes, operand(write, 0))))
        refuse_divergent_write(shapes, write, name, divergent_branch_above(shapes, write));
    else if (local->annotation)
        refuse_varying_value(shapes, write, name, operand(write, 0));
    else
        blame(shapes, write);
    return false;
}

bool check_uniform_variables(const struct shapes *shapes) {
    for_each (node, shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if (is_uniform_mark(inst) && !is_uniform(shape_of(shapes, inst))) {
                blame(shapes, inst);
                return false;
            }
    for_each (local, shapes->locals)
        if ((*local)->is_declared_uniform && !check_local(shapes, *local)) return false;
    return true;
}

void drop_uniform_marks(LLVMValueRef function) {
    for_each_instruction (inst, function)
        if (is_uniform_mark(inst)) drop_marker(inst);
}
