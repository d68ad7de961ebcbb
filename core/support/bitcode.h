/* Libraries that cmake/bitcode.cmake builds, and that the core carries inside itself. */
#ifndef LOCKSTEP_BITCODE_H
#define LOCKSTEP_BITCODE_H

#include "support/unit.h"

/* Defines the arrays NAME and NAME_end around the contents of a file. */
#define EMBED_BITCODE(name, path)                                                                  \
    __asm__(".pushsection .rodata\n"                                                               \
            ".balign 4\n" #name ": .incbin \"" path "\"\n" #name "_end:\n"                         \
            ".popsection");                                                                        \
    __attribute__((visibility("hidden"))) extern const char name[], name##_end[]

/* A module for the unit's target. A function's body is read only once it is linked. */
LLVMModuleRef open_bitcode(const struct unit *unit, const char *start, const char *end);

#endif
