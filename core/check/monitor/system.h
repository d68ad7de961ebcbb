/* The monitor is compiled once for all targets, by either compiler. So it has no headers of the C
 * library, passes no variable arguments and no structs between files, and only declares its
 * variables, which the core defines. */
#ifndef LOCKSTEP_MONITOR_SYSTEM_H
#define LOCKSTEP_MONITOR_SYSTEM_H

#include "monitor.h"

#include <stdbool.h>
#include <stddef.h>

void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t size);
void free(void *memory);
size_t malloc_usable_size(void *memory);
extern void *stderr;
int fputs(const char *text, void *stream);
int fputc(int letter, void *stream);
int fflush(void *stream);
_Noreturn void abort(void);

/* report.c. Of threads that find a fault at once, only the first returns to report it. */
void begin_report(void);
_Noreturn void end_report(void);
/* Prints a line in the form of a compiler's. Each % stands for the next of the words. */
void say_words(const struct place *place, const char *format, const char *const *words);
#define say(place, format, ...) say_words(place, format, (const char *const[]){__VA_ARGS__})

/* As "7", or "(7, -2)". Bit n of `signs` says that number n is signed. */
enum { TUPLE_BYTES = 72 };
const char *spell_tuple(char text[TUPLE_BYTES], const uint64_t *numbers, int count, unsigned signs);

#endif
