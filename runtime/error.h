/* The runtime's own external names start with lsi_, since liblockstep.a shares a program's. */
#ifndef LOCKSTEP_RUNTIME_ERROR_H
#define LOCKSTEP_RUNTIME_ERROR_H

#include <lockstep/devices.h>

/* Sets the thread's message, and returns `status`. */
ls_status lsi_fail(ls_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* For a mistake in the program that no caller could be told of. */
_Noreturn void lsi_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
