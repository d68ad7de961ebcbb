/* The steps that part a host's module from its SPMD code. */
#ifndef LOCKSTEP_HOST_STEPS_H
#define LOCKSTEP_HOST_STEPS_H

#include "host/host.h"
#include "support/symbols.h"

/* Functions of the host's module. One may be in several lists. */
struct host_plan {
    value_list entries;
    /* SPMD code calls these, and gets copies. */
    value_list callees;
    /* These call markers, but only SPMD code reaches them. */
    value_list unreachable;
};

/* Turns the annotations of functions into attributes. */
void read_function_annotations(struct unit *unit);
bool is_announcement(LLVMValueRef inst);
/* Takes from a function the attributes that came from annotations. */
void remove_roles(LLVMValueRef function);

/* Reports what an entry may not hold. */
struct host_plan plan_host_module(struct unit *unit);
bool may_be_replaced(LLVMValueRef global);

const char *entry_name(struct unit *unit, LLVMValueRef function);
/* Replaces the unit's module, the host's, with a new SPMD module. */
void cut_spmd_module(struct unit *unit, const struct host_plan *plan, function_copier *copy);

#endif
