/* Which processors a module is compiled for. */
#ifndef LOCKSTEP_TARGETS_H
#define LOCKSTEP_TARGETS_H

#include "support/unit.h"

struct target {
    const struct isa *isa;
    const char *cpu, *features;
    bool has_fma;
    /* It is what the rest of the file is compiled for. */
    bool is_hosts;
};

typedef ARRAY_OF(struct target) target_list;

/* One for each level, the lowest first. None after an error. */
target_list choose_targets(struct unit *unit);
/* Null after an error. */
LLVMTargetMachineRef create_machine(struct unit *unit, const char *cpu, const char *features);
/* Makes a function be compiled for the unit's processor. After each CPU pass, the pipeline does
 * this to every definition that has no "target-cpu". */
void bind_to_target(struct unit *unit, LLVMValueRef function);

#endif
