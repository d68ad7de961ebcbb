/* Give the functions of <math.h> bodies that can be inlined and vectorised.
 * Needs: scalar IR. Gives: no float or double math that would become a call of the C library,
 * apart from the functions that functions.def lacks. Keeps: the CFG. */
#include "math/link.h"

#include "math/bitcode.h"
#include "support/ir.h"

#include <math.h>
#include <string.h>

static const char *const library_names[] = {
#define FUNCTION(result, name, parameters) #name,
#include "math/functions.def"
#undef FUNCTION
};

/* What every target does on vectors. */
static const struct native {
    const char *name, *intrinsic;
    unsigned arity;
} natives[] = {
    {"sqrt", "llvm.sqrt", 1},   {"fabs", "llvm.fabs", 1},   {"copysign", "llvm.copysign", 2},
    {"fmin", "llvm.minnum", 2}, {"fmax", "llvm.maxnum", 2},
};

/* One use of a math function, however the IR spells it. */
struct use {
    LLVMValueRef inst;
    /* The name of the double form, which need not end at `length`. */
    const char *name;
    size_t length;
    /* That of the first operand. */
    LLVMTypeRef type;
    unsigned arity;
};

static bool is_float(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMFloatTypeKind; }

static bool is_named(const struct use *use, const char *name) {
    return strlen(name) == use->length && strncmp(use->name, name, use->length) == 0;
}

/* Whether the instruction has the form of such a use. */
static bool read_use(LLVMValueRef inst, struct use *use) {
    LLVMValueRef callee = callee_of(inst);
    if (opcode_of(inst) == LLVMFRem) {
        *use = (struct use){inst, "fmod", strlen("fmod"), LLVMTypeOf(inst), 2};
    } else if (callee && LLVMIsDeclaration(callee) && LLVMGetNumArgOperands(inst) > 0) {
        const char *name = name_of(callee) + (LLVMGetIntrinsicID(callee) ? strlen("llvm.") : 0);
        *use = (struct use){inst, name, strcspn(name, "."), LLVMTypeOf(operand(inst, 0)),
                            LLVMGetNumArgOperands(inst)};
        if (!LLVMGetIntrinsicID(callee) && is_float(use->type))
            return use->length > 0 && name[--use->length] == 'f';
    } else {
        return false;
    }
    return is_float(use->type) || LLVMGetTypeKind(use->type) == LLVMDoubleTypeKind;
}

static void use_native(struct unit *unit, const struct use *use, const struct native *native) {
    LLVMValueRef last = operand(use->inst, use->arity - 1);
    if (LLVMIsAIntrinsicInst(use->inst) || use->arity != native->arity ||
        LLVMTypeOf(use->inst) != use->type || LLVMTypeOf(last) != use->type)
        return;
    build_before(unit, use->inst);
    LLVMValueRef arguments[] = {operand(use->inst, 0), last};
    LLVMValueRef call =
        build_intrinsic(unit, native->intrinsic, TYPES(use->type), arguments, use->arity);
    LLVMSetFastMathFlags(call, LLVMGetFastMathFlags(use->inst));
    replace_instruction(use->inst, call);
}

static LLVMValueRef build_whole_power(struct unit *unit, LLVMValueRef x, unsigned exponent) {
    if (exponent == 1) return x;
    LLVMValueRef half = build_whole_power(unit, x, exponent / 2);
    LLVMValueRef square = LLVMBuildFMul(unit->builder, half, half, "");
    return exponent % 2 ? LLVMBuildFMul(unit->builder, square, x, "") : square;
}

/* Unlike sqrt, pow gives +0 for -0, and infinity for minus infinity. */
static LLVMValueRef build_half_power(struct unit *unit, LLVMValueRef x) {
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef is_lowest =
        LLVMBuildFCmp(unit->builder, LLVMRealOEQ, x, const_real(type, -INFINITY), "");
    LLVMValueRef root = build_intrinsic(unit, "llvm.sqrt", TYPES(type), VALUES(x));
    return LLVMBuildSelect(unit->builder, is_lowest, const_real(type, INFINITY),
                           build_intrinsic(unit, "llvm.fabs", TYPES(type), VALUES(root)), "");
}

/* Null unless the exponent is a constant that needs so few roundings that the bound holds. */
static LLVMValueRef build_small_power(struct unit *unit, const struct use *use) {
    if (use->arity != 2 || LLVMTypeOf(use->inst) != use->type) return NULL;
    LLVMValueRef x = operand(use->inst, 0), y = operand(use->inst, 1);
    if (!LLVMIsAConstantFP(y)) return NULL;
    LLVMBool is_inexact;
    double exponent = LLVMConstRealGetDouble(y, &is_inexact);
    build_before(unit, use->inst);
    if (exponent == 0.5) return build_half_power(unit, x);
    if (exponent != trunc(exponent) || exponent == 0 || exponent < -2 || exponent > 5) return NULL;
    if (exponent < 0) x = LLVMBuildFDiv(unit->builder, const_real(use->type, 1), x, "");
    return build_whole_power(unit, x, (unsigned)fabs(exponent));
}

static bool is_in_library(const struct unit *unit, const struct use *use) {
    /* Only the C library's lgamma sets the sign. */
    if (is_named(use, "lgamma") && LLVMGetNamedGlobal(unit->module, "signgam")) return false;
    for (unsigned i = 0; i < COUNT_OF(library_names); i++)
        if (is_named(use, library_names[i])) return true;
    return false;
}

/* An intrinsic returns a struct where C writes through pointers: all of its fields, or all but the
 * first. */
static LLVMValueRef call_for_struct(struct unit *unit, const struct use *use,
                                    LLVMValueRef function) {
    LLVMTypeRef type = LLVMTypeOf(use->inst);
    unsigned first_written = 3 - LLVMCountParams(function);
    LLVMValueRef arguments[3] = {operand(use->inst, 0)}, locals[2] = {0};
    for (unsigned i = first_written; i < 2; i++) {
        locals[i] = build_local(unit, LLVMStructGetTypeAtIndex(type, i), "");
        arguments[1 + i - first_written] =
            LLVMBuildPointerCast(unit->builder, locals[i], pointer_type(unit), "");
    }
    LLVMValueRef field = build_call(unit, function, arguments, LLVMCountParams(function));
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < 2; i++) {
        if (locals[i])
            field = LLVMBuildLoad2(unit->builder, LLVMGetAllocatedType(locals[i]), locals[i], "");
        result = LLVMBuildInsertValue(unit->builder, result, field, i, "");
    }
    return result;
}

/* A program that does not include <math.h> may use these names for functions of other types. */
static bool matches_type(const struct use *use, LLVMValueRef function) {
    if (LLVMCountParams(function) != use->arity) return false;
    for (unsigned i = 0; i < use->arity; i++)
        if (LLVMTypeOf(LLVMGetParam(function, i)) != LLVMTypeOf(operand(use->inst, i)))
            return false;
    return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == LLVMTypeOf(use->inst);
}

/* The new call has no fast-math flags, since the library counts on every rounding. */
static void use_library(struct unit *unit, const struct use *use, LLVMModuleRef library) {
    const char *symbol = arena_printf(unit->arena, MATH_PREFIX "%.*s%s", (int)use->length,
                                      use->name, is_float(use->type) ? "f" : "");
    LLVMValueRef definition = LLVMGetNamedFunction(library, symbol);
    bool gives_struct = LLVMIsAIntrinsicInst(use->inst) && kind_of(use->inst) == LLVMStructTypeKind;
    if (!gives_struct && !matches_type(use, definition)) return;

    LLVMValueRef function = LLVMGetNamedFunction(unit->module, symbol);
    if (!function)
        function = LLVMAddFunction(unit->module, symbol, LLVMGlobalGetValueType(definition));
    LLVMValueRef *arguments = new_array(unit->arena, LLVMValueRef, use->arity);
    for (unsigned i = 0; i < use->arity; i++) arguments[i] = operand(use->inst, i);
    build_before(unit, use->inst);
    replace_instruction(use->inst, gives_struct
                                       ? call_for_struct(unit, use, function)
                                       : build_call(unit, function, arguments, use->arity));
}

/* Opens the library when it is first needed. */
static void rewrite(struct unit *unit, const struct use *use, LLVMModuleRef *library) {
    for (unsigned i = 0; i < COUNT_OF(natives); i++) {
        if (!is_named(use, natives[i].name)) continue;
        use_native(unit, use, &natives[i]);
        return;
    }
    LLVMValueRef power = is_named(use, "pow") ? build_small_power(unit, use) : NULL;
    if (power) {
        replace_instruction(use->inst, power);
    } else if (is_in_library(unit, use)) {
        if (!*library) *library = open_math_library(unit);
        use_library(unit, use, *library);
    }
}

void link_math(struct unit *unit) {
    LLVMModuleRef library = NULL;
    struct use use;
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (read_use(inst, &use)) rewrite(unit, &use, &library);
    if (library) link_math_library(unit, library);
}
