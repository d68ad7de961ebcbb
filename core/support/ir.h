/* Short forms of LLVM's C API, and the small things that it lacks. */
#ifndef LOCKSTEP_IR_H
#define LOCKSTEP_IR_H

#include "support/llvm_versions.h"
#include "support/unit.h"

#include <stdint.h>

typedef ARRAY_OF(LLVMValueRef) value_list;
typedef ARRAY_OF(LLVMBasicBlockRef) block_list;

/* These walks allow the current item to be erased. */
#define WALK_(type, item, first, next)                                                             \
    for (type item = (first), item##_next; item && (item##_next = next(item), 1);                  \
         item = item##_next)
#define for_each_function(function, module)                                                        \
    WALK_ (LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define for_each_block(block, function)                                                            \
    WALK_ (LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define for_each_in_block(inst, block)                                                             \
    WALK_ (LLVMValueRef, inst, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define for_each_instruction(inst, function)                                                       \
    WALK_ (LLVMValueRef, inst, first_instruction(function), next_in_function)
#define for_each_phi(phi, block)                                                                   \
    WALK_ (LLVMValueRef, phi, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), next_phi)
/* A user comes once for each of its uses. The uses must not change meanwhile: see users_of. */
#define for_each_user(user, value)                                                                 \
    for (LLVMValueRef user = NULL, user##_use = (LLVMValueRef)LLVMGetFirstUse(value);              \
         user##_use && (user = LLVMGetUser((LLVMUseRef)user##_use));                               \
         user##_use = (LLVMValueRef)LLVMGetNextUse((LLVMUseRef)user##_use))

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_in_function(LLVMValueRef inst);
LLVMValueRef next_phi(LLVMValueRef phi);
LLVMValueRef first_non_phi(LLVMBasicBlockRef block);
unsigned count_instructions(LLVMValueRef function);
/* A copy, with each user once. */
value_list users_of(struct arena *arena, LLVMValueRef value);

/* 0 for a value that is no instruction. */
static inline LLVMOpcode opcode_of(LLVMValueRef value) { return LLVMGetInstructionOpcode(value); }
static inline LLVMValueRef operand(LLVMValueRef user, unsigned n) {
    return LLVMGetOperand(user, n);
}
static inline unsigned operand_count(LLVMValueRef user) {
    return (unsigned)LLVMGetNumOperands(user);
}
bool has_operand(LLVMValueRef user, LLVMValueRef value);
static inline LLVMBasicBlockRef block_of(LLVMValueRef inst) {
    return LLVMGetInstructionParent(inst);
}
static inline LLVMValueRef function_of(LLVMValueRef inst) {
    return LLVMGetBasicBlockParent(block_of(inst));
}
static inline LLVMTypeKind kind_of(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value));
}
static inline bool is_unused(LLVMValueRef value) { return !LLVMGetFirstUse(value); }
static inline bool is_choice(LLVMValueRef value) {
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}
/* A select's condition is none of its alternatives. */
static inline unsigned first_alternative(LLVMValueRef choice) {
    return LLVMIsASelectInst(choice) != NULL;
}
const char *name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);
bool starts_with(const char *text, const char *prefix);

/* Types and constants. */
static inline LLVMTypeRef int_type(const struct unit *unit, unsigned bits) {
    return LLVMIntTypeInContext(unit->context, bits);
}
static inline LLVMTypeRef pointer_type(const struct unit *unit) {
    return LLVMPointerTypeInContext(unit->context, 0);
}
static inline LLVMTypeRef void_type(const struct unit *unit) {
    return LLVMVoidTypeInContext(unit->context);
}
/* The type itself, unless it is a vector. */
LLVMTypeRef element_type(LLVMTypeRef type);
bool is_floating(LLVMTypeRef type);
/* An integer, floating or pointer type. */
bool is_scalar(LLVMTypeRef type);
/* The width of an integer, or of a vector's integer elements. */
unsigned bits_of(LLVMValueRef value);
/* The bytes that a load or store of the type touches. */
uint64_t size_of(const struct unit *unit, LLVMTypeRef type);
/* In every element, if the type is a vector. */
LLVMValueRef const_int(LLVMTypeRef type, int64_t value);
LLVMValueRef const_real(LLVMTypeRef type, double value);
LLVMValueRef const_sign_bit(LLVMTypeRef type);
static inline LLVMValueRef const_bool(const struct unit *unit, bool value) {
    return const_int(int_type(unit, 1), value);
}
static inline LLVMValueRef const_i32(const struct unit *unit, int64_t value) {
    return const_int(int_type(unit, 32), value);
}
static inline LLVMValueRef const_i64(const struct unit *unit, int64_t value) {
    return const_int(int_type(unit, 64), value);
}
/* Whether it is a scalar integer constant of at most 64 bits; gives its signed value. */
bool is_const_int(LLVMValueRef value, int64_t *number);

/* Attributes of a function. A string attribute's value is null if it is absent. */
const char *string_attribute(LLVMValueRef function, const char *key);
void set_string_attribute(LLVMValueRef function, const char *key, const char *value);
void remove_string_attribute(LLVMValueRef function, const char *key);
LLVMAttributeRef make_attribute(const struct unit *unit, const char *name, uint64_t value);
bool has_attribute(LLVMValueRef function, const char *name);
void add_attribute(const struct unit *unit, LLVMValueRef function, const char *name);
void remove_attribute(LLVMValueRef function, const char *name);
/* Whether a parameter points to a struct that is passed by value, in either form of
 * docs/ir-contract.md; gives the struct's size. */
bool is_passed_by_value(const struct unit *unit, LLVMValueRef function, unsigned position,
                        uint64_t *bytes);
unsigned parameter_alignment(LLVMValueRef function, unsigned position, unsigned otherwise);
unsigned attribute_kind(const char *name);
unsigned metadata_kind(const struct unit *unit, const char *name);
/* Metadata that says something just by being there. */
void set_flag_metadata(const struct unit *unit, LLVMValueRef inst, unsigned kind);
void set_list_metadata(const struct unit *unit, LLVMValueRef inst, const char *kind,
                       LLVMMetadataRef *items, unsigned count);
/* A node that differs from all others, as loops and alias scopes need. `content` may be null. */
LLVMMetadataRef self_naming_node(const struct unit *unit, LLVMMetadataRef content);
/* They hold for one call or iteration, not between lanes or steps. */
void drop_alias_scopes(const struct unit *unit, LLVMValueRef inst);
/* The function's name in the source. */
const char *source_name(LLVMValueRef function);

/* Whether it is an alloca that the function makes once, with a known size. */
bool is_fixed_alloca(LLVMValueRef value);
/* `inst`, or the first instruction after it, that is no such alloca. */
LLVMValueRef skip_fixed_allocas(LLVMValueRef inst);
/* -1 for a value that is no parameter. */
int parameter_number(LLVMValueRef value);
/* Null unless `value` is a direct call. */
LLVMValueRef callee_of(LLVMValueRef value);
/* The function that a call can be said to run: not one that it calls as another type. */
LLVMValueRef exact_callee(LLVMValueRef inst);
/* Whether it calls this intrinsic ("llvm.memcpy"), in any of its overloads. */
bool calls_intrinsic(LLVMValueRef value, const char *name);

/* Building. What is built before an instruction takes that instruction's source location. */
void build_before(struct unit *unit, LLVMValueRef inst);
void build_at_end(struct unit *unit, LLVMBasicBlockRef block);
LLVMBasicBlockRef append_block(struct unit *unit, LLVMValueRef function, const char *name);
/* In the entry block of the function being built. */
LLVMValueRef build_local(struct unit *unit, LLVMTypeRef type, const char *name);
/* Makes a local's contents undefined, so that nothing seems to depend on what it held. */
void build_forgetting(struct unit *unit, LLVMValueRef local);
/* Whether it is the memset that does so for an array or a struct. */
static inline bool is_forgetting_fill(LLVMValueRef inst) {
    return LLVMIsAMemSetInst(inst) && LLVMIsUndef(operand(inst, 1));
}
LLVMValueRef build_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count);
/* Declares `name` from the arguments' types, if the module lacks it, and calls it. */
LLVMValueRef build_named_call(struct unit *unit, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count);
LLVMValueRef build_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *arguments, unsigned count);
/* `base` plus a signed number of bytes; either may be a vector. */
LLVMValueRef build_offset(struct unit *unit, LLVMValueRef base, LLVMValueRef bytes);
/* An array and its length, as two arguments. */
#define VALUES(...) (LLVMValueRef[]){__VA_ARGS__}, COUNT_OF(((LLVMValueRef[]){__VA_ARGS__}))
#define TYPES(...) (LLVMTypeRef[]){__VA_ARGS__}, COUNT_OF(((LLVMTypeRef[]){__VA_ARGS__}))

void replace_instruction(LLVMValueRef inst, LLVMValueRef replacement);
/* Replaces a call that only marks its first operand with that operand. */
void drop_marker(LLVMValueRef call);
void move_before(struct unit *unit, LLVMValueRef inst, LLVMValueRef position);

/* Run LLVM's passes, named as for `opt -passes`. */
void run_module_passes(struct unit *unit, const char *passes);
void run_function_passes(struct unit *unit, LLVMValueRef function, const char *passes);
/* With no target's costs. */
void run_generic_passes(const struct unit *unit, LLVMValueRef function, const char *passes);

#endif
