/* How an address comes from a linear value or a running sum, through branches and loops too. */
#ifndef LOCKSTEP_DERIVATION_H
#define LOCKSTEP_DERIVATION_H

#include "analysis/shapes.h"

struct derivation {
    /* That value. Null unless every way to the address starts from one. */
    LLVMValueRef index;
    /* The bytes from one lane's start to the next's; 0 if that is no constant. */
    int64_t stride;
    /* The constant bytes that are added, and whether some that vary may be fewer than a row's. */
    int64_t offset;
    bool adds_little;
    /* A branch or a loop moves the address by less than a row. */
    bool creeps;
};

struct derivation derive_address(const struct shapes *shapes, LLVMValueRef pointer);

#endif
