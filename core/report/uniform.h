/* What the report says is uniform, and what could be. */
#ifndef LOCKSTEP_REPORT_UNIFORM_H
#define LOCKSTEP_REPORT_UNIFORM_H

#include "analysis/shapes.h"

/* A pass of the pipeline: names values after the variables that they are assigned to. */
void name_values(struct unit *unit);
void explain_uniformity(const struct shapes *shapes);
const char *describe_parameter(struct arena *arena, LLVMValueRef parameter);
/* For a lane function that other files call. */
void explain_parameters(const struct shapes *shapes);

#endif
