/* Read the announcements of locals. Each alloca gets its variable's name, the built-ins for its
 * annotation, and a start of life in the foreach body that declares it: what has such a start is
 * private to an iteration, and carries nothing into the next. */
#include "analysis/effects.h"
#include "front/front.h"

#include <string.h>

struct locals {
    struct unit *unit;
    const struct cfg *cfg;
    /* By order: the first block of the innermost foreach body around a block, or the entry. */
    struct node **home;
    const bool *is_in_turn;
    /* From allocas to the homes of their announcements. */
    struct map declared_in;
};

static void find_homes(struct locals *locals) {
    for_each (each, locals->cfg->nodes) {
        struct node *node = *each;
        bool is_home = !node->dominator || starts_body_of(node, BUILTIN_FOREACH);
        locals->home[node->order] = is_home ? node : locals->home[node->dominator->order];
    }
}

/* Whether every use is a plain load or store of the whole of it. In a turn, a write must reach the
 * lanes that are off too, which only memory does. */
static bool can_be_uniform_value(const struct locals *locals, LLVMValueRef local) {
    if (!LLVMIsAAllocaInst(local)) return false;
    LLVMTypeRef type = LLVMGetAllocatedType(local);
    for_each_user (user, local) {
        if (calls_intrinsic(user, "llvm.var.annotation")) continue;
        bool is_store = LLVMIsAStoreInst(user) && operand(user, 0) != local;
        if (!is_store && !LLVMIsALoadInst(user)) return false;
        if (LLVMTypeOf(is_store ? operand(user, 0) : user) != type || LLVMGetVolatile(user))
            return false;
        if (is_store && locals->is_in_turn[node_of(locals->cfg, user)->order]) return false;
    }
    return is_scalar(type);
}

static void mark_uniform_accesses(struct unit *unit, LLVMValueRef local,
                                  LLVMValueRef announcement) {
    LLVMTypeRef type = LLVMGetAllocatedType(local);
    LLVMValueRef name = operand(announcement, 1);
    value_list users = users_of(unit->arena, local);
    for_each (user, users) {
        if (LLVMIsAStoreInst(*user)) {
            build_before(unit, LLVMGetDebugLocLine(*user) ? *user : announcement);
            LLVMPositionBuilderBefore(unit->builder, *user);
            LLVMSetOperand(
                *user, 0,
                build_builtin(unit, BUILTIN_UNIFORM_WRITE, type, VALUES(operand(*user, 0), name)));
        } else if (LLVMIsALoadInst(*user)) {
            build_before(unit, *user);
            LLVMValueRef value = LLVMBuildLoad2(unit->builder, type, local, "");
            replace_instruction(
                *user, build_builtin(unit, BUILTIN_UNIFORM_READ, type, VALUES(value, name)));
        }
    }
}

static bool holds_parameter(LLVMValueRef local) {
    for_each_user (user, local) {
        LLVMValueRef value = LLVMIsAStoreInst(user) ? operand(user, 0) : NULL;
        if (LLVMIsACastInst(value)) value = operand(value, 0);
        if (LLVMIsAArgument(value)) return true;
    }
    return !LLVMIsAAllocaInst(local);
}

static void read_announcement(struct locals *locals, LLVMValueRef call) {
    struct unit *unit = locals->unit;
    LLVMValueRef local = operand(call, 0), text = operand(call, 1);
    size_t length;
    const char *kind = LLVMGetAsString(LLVMGetInitializer(text), &length);
    if (!starts_with(kind, "lockstep:")) return;
    kind += strlen("lockstep:");
    /* SROA names phis after the alloca; the dot parts the name from what LLVM adds to it. */
    set_name(local, arena_printf(unit->arena, "%s.", variable_named_by(call)));
    map_set(&locals->declared_in, local, locals->home[node_of(locals->cfg, call)->order]);

    enum builtin pin = BUILTIN_NONE;
    if (starts_with(kind, "groupshared:")) pin = BUILTIN_GROUPSHARED_LOCAL;
    if (starts_with(kind, "varying:") && !holds_parameter(local)) pin = BUILTIN_VARYING_LOCAL;
    if (starts_with(kind, "uniform:")) {
        if (can_be_uniform_value(locals, local))
            mark_uniform_accesses(unit, local, call);
        else
            pin = BUILTIN_UNIFORM_LOCAL;
    }
    build_before(unit, call);
    if (pin) build_builtin(unit, pin, void_type(unit), VALUES(local, text));
}

/* A temporary belongs to the innermost body that holds all its uses. */
static struct node *home_of(const struct locals *locals, LLVMValueRef local) {
    struct node *node = map_get(&locals->declared_in, local);
    if (node) return node;
    for_each_user (user, local) {
        struct node *home = locals->home[node_of(locals->cfg, user)->order];
        node = node ? locals->home[common_dominator(node, home)->order] : home;
    }
    return node;
}

static void start_life(struct unit *unit, LLVMValueRef local, const struct node *home) {
    LLVMValueRef position =
        home->parent ? first_non_phi(home->block) : LLVMGetNextInstruction(local);
    while (LLVMIsAAllocaInst(position) && LLVMIsConstant(operand(position, 0)))
        position = LLVMGetNextInstruction(position);
    build_before(unit, position);
    build_intrinsic(unit, "llvm.lifetime.start", TYPES(pointer_type(unit)), VALUES(local));
    build_forgetting(unit, local);
}

static bool is_groupshared(LLVMValueRef local) {
    for_each_user (user, local)
        if (builtin_of(user) == BUILTIN_GROUPSHARED_LOCAL) return true;
    return false;
}

static void read_locals_of(struct unit *unit, LLVMValueRef function) {
    struct arena scratch = {0};
    struct locals locals = {unit, analyse_cfg(&scratch, function),
                            .declared_in = {.arena = &scratch}};
    locals.home = new_array(&scratch, struct node *, locals.cfg->nodes.count);
    locals.is_in_turn = blocks_under(&scratch, locals.cfg, BUILTIN_TURN);
    find_homes(&locals);
    value_list announcements = {0}, allocas = {0};
    for_each_instruction (inst, function) {
        if (calls_intrinsic(inst, "llvm.var.annotation"))
            push(&scratch, announcements, inst);
        else if (is_fixed_alloca(inst))
            push(&scratch, allocas, inst);
    }
    for_each (call, announcements) {
        read_announcement(&locals, *call);
        LLVMInstructionEraseFromParent(*call);
    }
    for_each (local, allocas)
        if (!is_unused(*local) && !is_groupshared(*local))
            start_life(unit, *local, home_of(&locals, *local));
    arena_free(&scratch);
}

void read_locals(struct unit *unit) {
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function)) read_locals_of(unit, function);
}
