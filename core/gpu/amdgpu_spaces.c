/* AMD's back end wants locals and constants in their own address spaces. Each moves there, and a
 * cast gives its users the generic pointer that they had; LLVM then infers the rest. */
#include "gpu/amdgpu.h"
#include "support/symbols.h"

static LLVMTypeRef private_pointer(const struct unit *unit) {
    return LLVMPointerTypeInContext(unit->context, AMD_PRIVATE);
}

static LLVMValueRef cast(struct unit *unit, LLVMValueRef pointer, LLVMTypeRef type) {
    return LLVMBuildAddrSpaceCast(unit->builder, pointer, type, "");
}

bool is_table(LLVMValueRef variable) {
    return LLVMIsGlobalConstant(variable) && !LLVMIsDeclaration(variable) &&
           !LLVMIsThreadLocal(variable) && !LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
}

void replace_table(struct unit *unit, LLVMValueRef table, LLVMValueRef value, unsigned space) {
    LLVMValueRef moved =
        LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(value), "table", space);
    LLVMSetInitializer(moved, value);
    LLVMSetGlobalConstant(moved, true);
    LLVMSetLinkage(moved, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(moved, LLVMGetUnnamedAddress(table));
    LLVMSetAlignment(moved, LLVMGetAlignment(table));
    LLVMReplaceAllUsesWith(table, LLVMConstPointerCast(moved, pointer_type(unit)));
    LLVMDeleteGlobal(table);
}

static void move_local(struct unit *unit, LLVMValueRef local) {
    build_before(unit, local);
    LLVMValueRef moved =
        LLVMBuildArrayAlloca(unit->builder, LLVMGetAllocatedType(local), operand(local, 0), "");
    LLVMSetAlignment(moved, LLVMGetAlignment(local));
    replace_instruction(local, cast(unit, moved, pointer_type(unit)));
}

static void move_stack_mark(struct unit *unit, LLVMValueRef call) {
    LLVMTypeRef type = private_pointer(unit);
    build_before(unit, call);
    if (LLVMGetNumArgOperands(call)) {
        build_intrinsic(unit, "llvm.stackrestore", TYPES(type),
                        VALUES(cast(unit, operand(call, 0), type)));
        LLVMInstructionEraseFromParent(call);
    } else {
        LLVMValueRef mark = build_intrinsic(unit, "llvm.stacksave", TYPES(type), NULL, 0);
        replace_instruction(call, cast(unit, mark, pointer_type(unit)));
    }
}

/* The back end takes a pointer with one of these for an offset in the stack. */
static const char *const STACK_ATTRIBUTES[] = {"byval", "sret"};

static void copy_argument(struct unit *unit, LLVMValueRef function, unsigned i, LLVMTypeRef type) {
    unsigned alignment =
        parameter_alignment(function, i, LLVMABIAlignmentOfType(unit->layout, type));
    LLVMValueRef parameter = LLVMGetParam(function, i);
    build_before(unit, first_instruction(function));
    LLVMValueRef copy = build_local(unit, type, "argument");
    LLVMSetAlignment(copy, alignment);
    LLVMReplaceAllUsesWith(parameter, cast(unit, copy, pointer_type(unit)));
    LLVMBuildMemCpy(unit->builder, copy, alignment, parameter, 1,
                    const_i64(unit, (int64_t)LLVMABISizeOfType(unit->layout, type)));
    /* The caller's struct is now read in place, and need not be aligned as a copy was. */
    LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("align"));
}

static void take_plain_pointers(struct unit *unit, LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value =
            LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("byval"));
        if (by_value) copy_argument(unit, function, i, LLVMGetTypeAttributeValue(by_value));
        for (unsigned k = 0; k < COUNT_OF(STACK_ATTRIBUTES); k++)
            LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind(STACK_ATTRIBUTES[k]));
    }
}

static void pass_plain_pointers(LLVMValueRef call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (LLVMGetCallSiteEnumAttribute(call, i + 1, attribute_kind("byval")))
            LLVMRemoveCallSiteEnumAttribute(call, i + 1, attribute_kind("align"));
        for (unsigned k = 0; k < COUNT_OF(STACK_ATTRIBUTES); k++)
            LLVMRemoveCallSiteEnumAttribute(call, i + 1, attribute_kind(STACK_ATTRIBUTES[k]));
    }
}

static void move_in_function(struct unit *unit, LLVMValueRef function) {
    take_plain_pointers(unit, function);
    for_each_instruction (inst, function) {
        if (LLVMIsAAllocaInst(inst) && LLVMTypeOf(inst) == pointer_type(unit))
            move_local(unit, inst);
        else if (calls_intrinsic(inst, "llvm.lifetime"))
            LLVMInstructionEraseFromParent(inst); /* It cannot name a cast. */
        else if (calls_intrinsic(inst, "llvm.stacksave") ||
                 calls_intrinsic(inst, "llvm.stackrestore"))
            move_stack_mark(unit, inst);
        else if (LLVMIsACallInst(inst))
            pass_plain_pointers(inst);
    }
}

void use_amd_spaces(struct unit *unit) {
    for_each_variable (variable, unit->module)
        if (is_table(variable))
            replace_table(unit, variable, LLVMGetInitializer(variable), AMD_CONSTANT);
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function)) move_in_function(unit, function);
}
