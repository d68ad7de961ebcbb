/* GIMPLE's operands: addresses, loads, stores and copies. */
#ifndef LOCKSTEP_GCC_OPERANDS_H
#define LOCKSTEP_GCC_OPERANDS_H

#include "writer.h"

namespace lockstep {

struct place {
    string address;
    unsigned alignment;
    bool is_volatile = false;
    string alias_tag = {};
    /* A bit-field is `bits` bits from `first_bit` on, of an integer of `unit_bits`. */
    unsigned bits = 0, first_bit = 0, unit_bits = 0;
};

/* A value that has no address is put in a temporary. */
place place_of(writer &out, tree reference);
place new_temporary(writer &out, tree type);

value load(writer &out, const place &from, tree type);
void store(writer &out, const place &to, tree type, const value &stored);

/* For any operand that is not an aggregate. */
value read(writer &out, tree operand);
void assign(writer &out, tree target, const value &assigned);

/* These take aggregates too. */
void copy_to(writer &out, const place &to, tree type, tree source);
void assign_from(writer &out, tree target, const place &from);

/* `pointer` plus the bytes in `offset`, whose value is `bytes`. */
value offset_pointer(writer &out, const value &pointer, tree pointee, tree offset,
                     const value &bytes);

} // namespace lockstep

#endif
