/* Where threads come from: the OpenMP runtime, or the application's scheduler. */
#ifndef LOCKSTEP_RUNTIME_THREADS_H
#define LOCKSTEP_RUNTIME_THREADS_H

#include <lockstep/tasks.h>

/* Calls `member` on up to `threads` threads at once, and waits for them. */
void lsi_run_team(int threads, ls_task *member, void *context);

/* Runs each index once, and returns when all have ended. Compiled code calls this one. */
LS_API_ void __lockstep_parallel_for(ls_task *task, void *context, int count);

#endif
