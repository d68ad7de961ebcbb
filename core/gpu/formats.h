/* Reading the formats of printf. */
#ifndef LOCKSTEP_FORMATS_H
#define LOCKSTEP_FORMATS_H

#include "support/ir.h"

/* Null unless it is a constant. */
const char *text_of_format(struct unit *unit, LLVMValueRef format);
/* Moves past the next conversion, and counts the values that it takes. Returns its letter, or 0 at
 * the end. `precision` is null, or the text after the point. */
char read_conversion(const char **text, unsigned *taken, const char **precision);

/* nvptx_print.c */
LLVMValueRef build_nvptx_print(struct unit *unit, LLVMValueRef call, LLVMValueRef format,
                               value_list values);

#endif
