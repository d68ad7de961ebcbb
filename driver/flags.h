/* The flags that make a compiler use the installation under `prefix`. */
#ifndef LOCKSTEP_FLAGS_H
#define LOCKSTEP_FLAGS_H

#include "support/arena.h"

typedef ARRAY_OF(char *) word_list;

void add_compile_flags(struct arena *arena, word_list *words, const char *prefix);
/* The processor that a compiler's name or flags ask for, such as "aarch64". Null for this one. */
const char *foreign_architecture(struct arena *arena, char **command);
void add_link_flags(struct arena *arena, word_list *words, const char *prefix, char **command);
/* `command`, a compiler and its arguments, with the flags that it needs. Both end in a null. */
char **command_with_flags(struct arena *arena, char **command, const char *prefix);

#endif
