/* GIMPLE's arithmetic, comparisons and conversions. */
#ifndef LOCKSTEP_GCC_OPERATIONS_H
#define LOCKSTEP_GCC_OPERATIONS_H

#include "writer.h"

namespace lockstep {

inline value real_part(const value &number) { return {number.type, number.text}; }
inline value imaginary_part(const value &number) { return {number.type, number.imaginary}; }

value convert(writer &out, const value &operand, tree from, tree to);
/* The fast-math flags of the current function, each with a space before it. */
string float_flags();

/* Reads the operands if `wanted` has no values. The result has no type if IR cannot do this. */
value compute(writer &out, operation wanted);
void translate_assignment(writer &out, gassign *statement);

} // namespace lockstep

#endif
