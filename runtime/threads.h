/* Where threads come from: the OpenMP runtime, or the application's scheduler. */
#ifndef LOCKSTEP_RUNTIME_THREADS_H
#define LOCKSTEP_RUNTIME_THREADS_H

#include <lockstep/tasks.h>

/* Calls `member` on up to `threads` threads at once, and waits for them. */
void lsi_run_team(int threads, ls_task *member, void *context);

/* Runs indices on this thread alone, for as long as a team has lately kept it waiting; on an idle
 * machine, none. Returns how many. */
int lsi_run_while_team_is_slow(ls_task *task, void *context, int count);

/* ThreadSanitizer sees no order in a library that was built without it, such as OpenMP's or this
 * one. These tell it that what precedes a release of `token` precedes what follows an acquire. */
__attribute__((weak)) void __tsan_release(void *token);
__attribute__((weak)) void __tsan_acquire(void *token);

static inline void note_release(void *token) {
    if (__tsan_release) __tsan_release(token);
}
static inline void note_acquire(void *token) {
    if (__tsan_acquire) __tsan_acquire(token);
}

/* Runs each index once, and returns when all have ended. Compiled code calls this one. */
LS_API_ void __lockstep_parallel_for(ls_task *task, void *context, int count);

#endif
