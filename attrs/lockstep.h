/* Lockstep: SPMD programming in C. docs/language.md describes everything declared here. */
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

#include "lockstep/annotations.h"
#include "lockstep/arithmetic.h"
#include "lockstep/atomics.h"
#include "lockstep/kernels.h"
#include "lockstep/lanes.h"
#include "lockstep/loops.h"
#include "lockstep/tasks.h"

#endif
