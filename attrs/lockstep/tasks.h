/* Tasks, and the threads under all of Lockstep's parallel work. Link with -llockstep. */
#ifndef LOCKSTEP_TASKS_H
#define LOCKSTEP_TASKS_H

#include "annotations.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void ls_task(void *context, int index, int count);

/* A group of spawns. It must stay where it is until ls_sync returns, and may then be reused. */
typedef struct ls_tasks {
    unsigned long long private_[2];
} ls_tasks;

/* clang-format off */
#define LS_TASKS_INIT {{0, 0}}
/* clang-format on */

/* Calls `task` for each index from 0 to `count` - 1, at some time before ls_sync returns. */
LS_API_ void ls_spawn(ls_tasks *group, int count, ls_task *task, void *context);
LS_API_ void ls_sync(ls_tasks *group);

/* Calls `task` for each index from 0 to `count` - 1, on any threads and in any order, and returns
 * when all calls have. */
typedef void ls_scheduler(void *state, int count, ls_task *task, void *context);

/* Takes at most `threads` threads at a time from `scheduler`; null goes back to OpenMP. No parallel
 * work may be running. */
LS_API_ void ls_set_scheduler(ls_scheduler *scheduler, void *state, int threads);

/* The most threads that one loop, launch or ls_sync uses. */
LS_API_ int ls_thread_count(void);

#ifdef __cplusplus
}
#endif

#endif
