/* The stand-in for libamdhip64.so. Device 0 is a gfx90a, and device 1 a gfx1100. A launch's
 * `architecture` is the processor's number in the code object's header. */
#ifndef TESTS_FAKE_HIP_H
#define TESTS_FAKE_HIP_H

#include "../../runtime/hip_driver.h"
#include "fake_driver.h"

enum { ELF_GFX90A = 0x3f, ELF_GFX1100 = 0x41 };

#define HIP_DECLARE(name, parameters) hip_enum name parameters;
HIP_FUNCTIONS(HIP_DECLARE)
hip_describer hipGetErrorString;

/* Does as a failed assertion in the last launch would. Returns 0 if it has no flag to set. */
int fake_hip_fail_kernel(void);

#endif
