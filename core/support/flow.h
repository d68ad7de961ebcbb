/* Building control flow at the end of the builder's block. Values that cross it go through
 * variables, which SROA later turns into phis. */
#ifndef LOCKSTEP_FLOW_H
#define LOCKSTEP_FLOW_H

#include "support/ir.h"

struct conditional {
    LLVMValueRef branch;
    LLVMBasicBlockRef after;
};

enum likelihood { EITHER_WAY, LIKELY, UNLIKELY };

/* Of a branch's first successor. */
enum likelihood likelihood_of(struct unit *unit, LLVMValueRef branch);
struct conditional begin_if(struct unit *unit, LLVMValueRef condition, enum likelihood likelihood);
void begin_else(struct unit *unit, struct conditional *conditional);
void end_if(struct unit *unit, struct conditional conditional);

struct repetition {
    LLVMBasicBlockRef header, after;
};

struct repetition begin_loop(struct unit *unit);
void leave_unless(struct unit *unit, struct repetition loop, LLVMValueRef condition);
void end_loop(struct unit *unit, struct repetition loop);
/* The same, for a loop that LLVM should neither unroll nor vectorise. */
void end_rolled_loop(struct unit *unit, struct repetition loop);
/* `latch` is the jump back to the header. `value` may be null. */
void set_loop_hint(struct unit *unit, LLVMValueRef latch, const char *name, LLVMValueRef value);
/* Ends a loop whose only test is at its end. */
void repeat_if(struct unit *unit, struct repetition loop, LLVMValueRef condition);

/* A loop over an unsigned 64-bit `index`, from `first` up to `end`. */
struct counted_loop {
    struct repetition loop;
    LLVMValueRef counter, index;
};

struct counted_loop begin_count(struct unit *unit, LLVMValueRef first, LLVMValueRef end);
void end_count(struct unit *unit, struct counted_loop loop, int64_t step);

LLVMValueRef new_variable(struct unit *unit, LLVMValueRef initial);
LLVMValueRef read_variable(struct unit *unit, LLVMValueRef variable);
void write_variable(struct unit *unit, LLVMValueRef variable, LLVMValueRef value);

#endif
