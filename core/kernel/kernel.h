#ifndef LOCKSTEP_KERNEL_H
#define LOCKSTEP_KERNEL_H

#include "support/unit.h"

void compile_kernels(struct unit *unit);

#endif
