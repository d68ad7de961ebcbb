/* Arithmetic on a gang's lanes, in a kernel. All numbers are 32 bits wide. */
#ifndef LOCKSTEP_BUNDLE_GANGS_H
#define LOCKSTEP_BUNDLE_GANGS_H

#include "support/ir.h"

struct gang_place {
    /* The work-item's lane; the lanes that exist; the number of lane 0 within its group. */
    LLVMValueRef lane, size, start;
};

/* A bit for each lane in which it holds. All lanes must come to it. */
LLVMValueRef build_vote(struct unit *unit, LLVMValueRef condition);
LLVMValueRef build_bit_count(struct unit *unit, LLVMValueRef lanes);
/* The one that has `rank` of the others below it. */
LLVMValueRef build_nth_lane(struct unit *unit, LLVMValueRef lanes, LLVMValueRef rank);
struct gang_place build_gang_place(struct unit *unit);
void build_local_ids(struct unit *unit, struct gang_place gang, LLVMValueRef lane,
                     LLVMValueRef ids[3]);

#endif
