/* Each subject in a foreach. Only this file is compiled with the plugin. */
#include "subjects.h"

#include <lockstep.h>

#define EXACT(name, arity, expression) DEFINE_BATCH(spmd_##name, foreach (i, 0, count), expression)
#define APPROXIMATE(name, arity, truth, expression) EXACT(name, arity, expression)
#include "subjects.def"
