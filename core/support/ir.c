#include "support/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block) {
    while (block && !LLVMGetFirstInstruction(block)) block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_instruction(LLVMValueRef function) {
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_in_function(LLVMValueRef inst) {
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    return next ? next : first_from(LLVMGetNextBasicBlock(block_of(inst)));
}

LLVMValueRef next_phi(LLVMValueRef phi) { return LLVMIsAPHINode(LLVMGetNextInstruction(phi)); }

LLVMValueRef first_non_phi(LLVMBasicBlockRef block) {
    LLVMValueRef inst = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(inst)) inst = LLVMGetNextInstruction(inst);
    return inst;
}

unsigned count_instructions(LLVMValueRef function) {
    unsigned count = 0;
    for_each_instruction (inst, function) count++;
    return count;
}

value_list users_of(struct arena *arena, LLVMValueRef value) {
    value_list users = {0};
    struct map seen = {.arena = arena};
    for_each_user (user, value)
        if (map_add(&seen, user)) push(arena, users, user);
    return users;
}

const char *name_of(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

void set_name(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

LLVMTypeRef element_type(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

bool is_floating(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(element_type(type));
    return (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind) ||
           kind == LLVMBFloatTypeKind;
}

bool is_scalar(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind ||
           (kind != LLVMVectorTypeKind && is_floating(type));
}

unsigned bits_of(LLVMValueRef value) {
    return LLVMGetIntTypeWidth(element_type(LLVMTypeOf(value)));
}

uint64_t size_of(const struct unit *unit, LLVMTypeRef type) {
    return LLVMStoreSizeOfType(unit->layout, type);
}

static LLVMValueRef in_every_element(LLVMTypeRef type, LLVMValueRef constant) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return constant;
    unsigned count = LLVMGetVectorSize(type);
    LLVMValueRef elements[count];
    for (unsigned i = 0; i < count; i++) elements[i] = constant;
    return LLVMConstVector(elements, count);
}

LLVMValueRef const_int(LLVMTypeRef type, int64_t value) {
    unsigned bits = LLVMGetIntTypeWidth(element_type(type));
    uint64_t pattern = bits < 64 ? (uint64_t)value & ((1ull << bits) - 1) : (uint64_t)value;
    return in_every_element(type, LLVMConstInt(element_type(type), pattern, bits > 64));
}

LLVMValueRef const_real(LLVMTypeRef type, double value) {
    return in_every_element(type, LLVMConstReal(element_type(type), value));
}

LLVMValueRef const_sign_bit(LLVMTypeRef type) {
    unsigned top = LLVMGetIntTypeWidth(element_type(type)) - 1, count = top / 64 + 1;
    uint64_t words[count];
    for (unsigned i = 0; i < count; i++) words[i] = i == top / 64 ? 1ull << top % 64 : 0;
    return in_every_element(type,
                            LLVMConstIntOfArbitraryPrecision(element_type(type), count, words));
}

bool is_const_int(LLVMValueRef value, int64_t *number) {
    if (!LLVMIsAConstantInt(value) || kind_of(value) != LLVMIntegerTypeKind || bits_of(value) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

static LLVMContextRef context_of(LLVMValueRef value) {
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

const char *string_attribute(LLVMValueRef function, const char *key) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
    if (!attribute) return NULL;
    unsigned length;
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    return length ? value : "";
}

void set_string_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context_of(function), key, strlen(key), value, strlen(value)));
}

void remove_string_attribute(LLVMValueRef function, const char *key) {
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
}

unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

unsigned metadata_kind(const struct unit *unit, const char *name) {
    return LLVMGetMDKindIDInContext(unit->context, name, strlen(name));
}

void set_list_metadata(const struct unit *unit, LLVMValueRef inst, const char *kind,
                       LLVMMetadataRef *items, unsigned count) {
    LLVMSetMetadata(
        inst, metadata_kind(unit, kind),
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, items, count)));
}

LLVMMetadataRef self_naming_node(const struct unit *unit, LLVMMetadataRef content) {
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(unit->context, NULL, 0), content};
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, parts, content ? 2 : 1);
    LLVMMetadataReplaceAllUsesWith(parts[0], node);
    return node;
}

void drop_alias_scopes(const struct unit *unit, LLVMValueRef inst) {
    LLVMSetMetadata(inst, metadata_kind(unit, "alias.scope"), NULL);
    LLVMSetMetadata(inst, metadata_kind(unit, "noalias"), NULL);
}

void set_flag_metadata(const struct unit *unit, LLVMValueRef inst, unsigned kind) {
    LLVMSetMetadata(
        inst, kind,
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0)));
}

LLVMAttributeRef make_attribute(const struct unit *unit, const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(unit->context, attribute_kind(name), value);
}

bool has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void add_attribute(const struct unit *unit, LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, make_attribute(unit, name, 0));
}

void remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

bool is_passed_by_value(const struct unit *unit, LLVMValueRef function, unsigned position,
                        uint64_t *bytes) {
    static const char key[] = "lockstep-by-value";
    LLVMAttributeRef typed =
        LLVMGetEnumAttributeAtIndex(function, position + 1, attribute_kind("byval"));
    LLVMAttributeRef sized =
        LLVMGetStringAttributeAtIndex(function, position + 1, key, strlen(key));
    unsigned length;
    if (typed)
        *bytes = LLVMABISizeOfType(unit->layout, LLVMGetTypeAttributeValue(typed));
    else if (sized)
        *bytes = strtoull(LLVMGetStringAttributeValue(sized, &length), NULL, 10);
    return typed || sized;
}

unsigned parameter_alignment(LLVMValueRef function, unsigned position, unsigned otherwise) {
    LLVMAttributeRef align =
        LLVMGetEnumAttributeAtIndex(function, position + 1, attribute_kind("align"));
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : otherwise;
}

const char *source_name(LLVMValueRef function) {
    const char *name = string_attribute(function, "lockstep-name");
    return name ? name : name_of(function);
}

bool is_fixed_alloca(LLVMValueRef value) {
    return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(operand(value, 0)) &&
           !LLVMGetPreviousBasicBlock(block_of(value));
}

LLVMValueRef skip_fixed_allocas(LLVMValueRef inst) {
    while (is_fixed_alloca(inst)) inst = LLVMGetNextInstruction(inst);
    return inst;
}

int parameter_number(LLVMValueRef value) {
    if (!LLVMIsAArgument(value)) return -1;
    int number = 0;
    while ((value = LLVMGetPreviousParam(value))) number++;
    return number;
}

LLVMValueRef callee_of(LLVMValueRef value) {
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

LLVMValueRef exact_callee(LLVMValueRef inst) {
    LLVMValueRef callee = callee_of(inst);
    if (!callee || LLVMGetCalledFunctionType(inst) != LLVMGlobalGetValueType(callee)) return NULL;
    return callee;
}

bool calls_intrinsic(LLVMValueRef value, const char *name) {
    LLVMValueRef callee = callee_of(value);
    if (!callee || !starts_with(name_of(callee), name)) return false;
    char after = name_of(callee)[strlen(name)];
    return after == '.' || after == 0;
}

void build_before(struct unit *unit, LLVMValueRef inst) {
    LLVMPositionBuilderBefore(unit->builder, inst);
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(inst));
}

void build_at_end(struct unit *unit, LLVMBasicBlockRef block) {
    LLVMPositionBuilderAtEnd(unit->builder, block);
}

LLVMBasicBlockRef append_block(struct unit *unit, LLVMValueRef function, const char *name) {
    return LLVMAppendBasicBlockInContext(unit->context, function, name);
}

LLVMValueRef build_local(struct unit *unit, LLVMTypeRef type, const char *name) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef local = LLVMBuildAlloca(builder, type, name);
    LLVMDisposeBuilder(builder);
    return local;
}

bool has_operand(LLVMValueRef user, LLVMValueRef value) {
    for (unsigned i = 0; i < operand_count(user); i++)
        if (operand(user, i) == value) return true;
    return false;
}

void build_forgetting(struct unit *unit, LLVMValueRef local) {
    LLVMTypeRef type = LLVMGetAllocatedType(local);
    if (is_scalar(type))
        LLVMBuildStore(unit->builder, LLVMGetUndef(type), local);
    else
        LLVMBuildMemSet(unit->builder, local, LLVMGetUndef(int_type(unit, 8)),
                        const_i64(unit, (int64_t)size_of(unit, type)), 1);
}

LLVMValueRef build_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count) {
    return LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

LLVMValueRef build_named_call(struct unit *unit, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *parameters = new_array(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function) function = LLVMAddFunction(unit->module, name, type);
    return LLVMBuildCall2(unit->builder, type, function, arguments, count, "");
}

LLVMValueRef build_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef changed = build_changed_intrinsic(unit->builder, name, arguments);
    if (changed) return changed;
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(unit,
                      LLVMGetIntrinsicDeclaration(unit->module, id, overloads, overload_count),
                      arguments, count);
}

LLVMValueRef build_offset(struct unit *unit, LLVMValueRef base, LLVMValueRef bytes) {
    return LLVMBuildGEP2(unit->builder, int_type(unit, 8), base, &bytes, 1, "");
}

void replace_instruction(LLVMValueRef inst, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(inst, replacement);
    LLVMInstructionEraseFromParent(inst);
}

void drop_marker(LLVMValueRef call) {
    if (!is_unused(call)) LLVMReplaceAllUsesWith(call, operand(call, 0));
    LLVMInstructionEraseFromParent(call);
}

void move_before(struct unit *unit, LLVMValueRef inst, LLVMValueRef position) {
    const char *name = arena_printf(unit->arena, "%s", name_of(inst));
    LLVMInstructionRemoveFromParent(inst);
    LLVMPositionBuilderBefore(unit->builder, position);
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(inst));
    LLVMInsertIntoBuilderWithName(unit->builder, inst, name);
}

static void run_passes(struct unit *unit, LLVMValueRef function, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function
                             ? LLVMRunPassesOnFunction(function, passes, unit->machine, options)
                             : LLVMRunPasses(unit->module, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return;
    char *message = LLVMGetErrorMessage(error);
    report_error(unit, function, "internal error: %s", message);
    LLVMDisposeErrorMessage(message);
}

void run_module_passes(struct unit *unit, const char *passes) { run_passes(unit, NULL, passes); }

void run_function_passes(struct unit *unit, LLVMValueRef function, const char *passes) {
    run_passes(unit, function, passes);
}

void run_generic_passes(const struct unit *unit, LLVMValueRef function, const char *passes) {
    struct unit without_target = *unit;
    without_target.machine = NULL;
    run_passes(&without_target, function, passes);
}
