/* What the files of the AMD target share. */
#ifndef LOCKSTEP_AMDGPU_H
#define LOCKSTEP_AMDGPU_H

#include "gpu/target.h"

enum amd_space { AMD_GLOBAL = 1, AMD_SHARED = 3, AMD_CONSTANT = 4, AMD_PRIVATE = 5 };

/* Fixes the places of the hidden arguments. Every release of ROCm 6 and 7 loads it. */
enum { AMD_OBJECT_VERSION = 500 };

/* Offsets among the arguments that the runtime puts after a kernel's own. */
enum { HIDDEN_GROUP_COUNTS = 0, HIDDEN_GROUP_SIZES = 12, HIDDEN_PRINT_BUFFER = 72 };

LLVMValueRef load_hidden_argument(struct unit *unit, LLVMTypeRef type, unsigned offset);
/* Whether it is a constant of the user's, whose value is known. */
bool is_table(LLVMValueRef variable);
void replace_table(struct unit *unit, LLVMValueRef table, LLVMValueRef value, unsigned space);

LLVMValueRef build_amd_print(struct unit *unit, LLVMValueRef call, LLVMValueRef format,
                             value_list values);
void build_amd_failed_assertion(struct unit *unit, LLVMValueRef call);
void fix_amd_layouts(struct unit *unit);
void use_amd_spaces(struct unit *unit);
struct code link_with_lld(struct unit *unit, struct code object, LLVMValueRef blamed);

#endif
