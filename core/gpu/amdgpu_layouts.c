/* The hosts align __int128 to 16 bytes, and AMD's layout to 8, so a struct that holds one would
 * change. A vector of the same size is aligned to 16 in both, and takes its place in the types
 * that say where things lie. */
#include "gpu/amdgpu.h"
#include "support/symbols.h"

static bool is_int128(const struct unit *unit, LLVMTypeRef type) {
    return type == int_type(unit, 128);
}

/* The type itself, unless it holds one. */
static LLVMTypeRef stable_type(struct unit *unit, LLVMTypeRef type) {
    if (is_int128(unit, type)) return LLVMVectorType(int_type(unit, 64), 2);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(stable_type(unit, LLVMGetElementType(type)),
                              LLVMGetArrayLength2(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return type;
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *fields = new_array(unit->arena, LLVMTypeRef, count);
    bool is_same = true;
    for (unsigned i = 0; i < count; i++) {
        fields[i] = stable_type(unit, LLVMStructGetTypeAtIndex(type, i));
        is_same &= fields[i] == LLVMStructGetTypeAtIndex(type, i);
    }
    return is_same
               ? type
               : LLVMStructTypeInContext(unit->context, fields, count, LLVMIsPackedStruct(type));
}

static LLVMValueRef stable_constant(struct unit *unit, LLVMValueRef value);

/* Rebuilds an instruction or a constant that computes an address, if it would change. */
static LLVMValueRef stable_address(struct unit *unit, LLVMValueRef address) {
    LLVMTypeRef old_type = LLVMGetGEPSourceElementType(address), type = stable_type(unit, old_type);
    LLVMValueRef base = operand(address, 0);
    if (LLVMIsAConstantExpr(base)) base = stable_constant(unit, base);
    if (type == old_type && base == operand(address, 0)) return address;
    unsigned count = LLVMGetNumIndices(address);
    LLVMValueRef *indices = new_array(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) indices[i] = operand(address, i + 1);
    return LLVMBuildGEP2(unit->builder, type, base, indices, count, "");
}

static LLVMValueRef stable_constant(struct unit *unit, LLVMValueRef value) {
    LLVMTypeRef type = stable_type(unit, LLVMTypeOf(value));
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr)
        return stable_address(unit, value);
    if (is_int128(unit, LLVMTypeOf(value))) return LLVMConstBitCast(value, type);
    if (!LLVMIsAConstantArray(value) && !LLVMIsAConstantStruct(value))
        return type == LLVMTypeOf(value) ? value : LLVMConstNull(type);
    unsigned count = operand_count(value);
    LLVMValueRef *parts = new_array(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) parts[i] = stable_constant(unit, operand(value, i));
    return LLVMIsAConstantArray(value) ? LLVMConstArray2(LLVMGetElementType(type), parts, count)
                                       : LLVMConstNamedStruct(type, parts, count);
}

/* Only the callee's own attribute is read again: see amdgpu_spaces.c. */
static void fix_parameter(struct unit *unit, LLVMValueRef function, unsigned i) {
    unsigned kind = attribute_kind("byval");
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(function, i + 1, kind);
    if (!by_value) return;
    LLVMTypeRef type = stable_type(unit, LLVMGetTypeAttributeValue(by_value));
    LLVMAddAttributeAtIndex(function, i + 1, LLVMCreateTypeAttribute(unit->context, kind, type));
}

static void fix_instruction(struct unit *unit, LLVMValueRef inst) {
    build_before(unit, inst);
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (LLVMIsAConstantExpr(operand(inst, i)) &&
            kind_of(operand(inst, i)) == LLVMPointerTypeKind)
            LLVMSetOperand(inst, i, stable_constant(unit, operand(inst, i)));
    LLVMValueRef stable = inst;
    if (LLVMIsAGetElementPtrInst(inst)) {
        stable = stable_address(unit, inst);
    } else if (LLVMIsAAllocaInst(inst) && !is_scalar(LLVMGetAllocatedType(inst))) {
        stable = LLVMBuildArrayAlloca(unit->builder, stable_type(unit, LLVMGetAllocatedType(inst)),
                                      operand(inst, 0), "");
        LLVMSetAlignment(stable, LLVMGetAlignment(inst));
    }
    if (stable != inst) replace_instruction(inst, stable);
}

void fix_amd_layouts(struct unit *unit) {
    for_each_variable (variable, unit->module) {
        if (!is_table(variable)) continue;
        LLVMValueRef value = stable_constant(unit, LLVMGetInitializer(variable));
        if (value != LLVMGetInitializer(variable)) replace_table(unit, variable, value, 0);
    }
    for_each_function (function, unit->module) {
        for (unsigned i = 0; i < LLVMCountParams(function); i++) fix_parameter(unit, function, i);
        for_each_instruction (inst, function) fix_instruction(unit, inst);
    }
}
