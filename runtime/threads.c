#include "threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

/* OpenMP runtimes end the program if they cannot start a thread, so a slip of the finger in
 * LOCKSTEP_THREADS must not reach them. */
enum { MOST_THREADS_PER_PROCESSOR = 16 };

static struct {
    ls_scheduler *run;
    void *state;
    int threads;
} scheduler;

/* From LOCKSTEP_THREADS; 0 where it sets none. */
static int thread_limit;

static void read_thread_limit(void) {
    const char *text = getenv("LOCKSTEP_THREADS");
    if (!text || !*text) return;
    char *end;
    long limit = strtol(text, &end, 10);
    if (*end || limit < 1)
        fprintf(stderr, "lockstep: LOCKSTEP_THREADS is ignored: '%s' is not a positive number\n",
                text);
    else
        thread_limit = (int)MIN(limit, (long)MOST_THREADS_PER_PROCESSOR * omp_get_num_procs());
}

int ls_thread_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_thread_limit);
    if (!scheduler.run) return thread_limit ? thread_limit : omp_get_max_threads();
    return thread_limit ? MIN(thread_limit, scheduler.threads) : scheduler.threads;
}

void ls_set_scheduler(ls_scheduler *run, void *state, int threads) {
    scheduler.run = run;
    scheduler.state = state;
    scheduler.threads = MAX(threads, 1);
}

/* An OpenMP team spins until each of its threads has come. On a busy machine that takes whole time
 * slices, a thousand times a short loop's work. The delay is then believed for a while. */
enum { SLOW_TEAM_NS = 1000000, LONGEST_SLICE_NS = 30000000, DELAYS_BELIEVED = 16 };
static _Thread_local int64_t team_delay_ns, believed_until_ns;

static int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void note_delay(int64_t delay_ns, int64_t end_ns) {
    if (delay_ns < SLOW_TEAM_NS) return;
    team_delay_ns = MIN(delay_ns, LONGEST_SLICE_NS);
    believed_until_ns = end_ns + DELAYS_BELIEVED * team_delay_ns;
}

int lsi_run_while_team_is_slow(ls_task *task, void *context, int count) {
    if (!team_delay_ns || scheduler.run) return 0;
    int64_t start_ns = now_ns();
    if (start_ns > believed_until_ns) team_delay_ns = 0;
    int index = 0;
    while (index < count && now_ns() - start_ns < team_delay_ns) task(context, index++, count);
    return index;
}

__attribute__((no_sanitize("thread"))) static void run_on_openmp(int threads, ls_task *member,
                                                                 void *context) {
    char start, end;
    int64_t start_ns = now_ns(), own_work_ns = 0;
    note_release(&start);
    /* Inside the application's own parallel region, OpenMP makes this a team of one. */
#pragma omp parallel num_threads(threads)
    {
        note_acquire(&start);
        int index = omp_get_thread_num();
        if (index == 0) own_work_ns = -now_ns();
        member(context, index, threads);
        if (index == 0) own_work_ns += now_ns();
        note_release(&end);
    }
    note_acquire(&end);
    int64_t end_ns = now_ns();
    note_delay(end_ns - start_ns - own_work_ns, end_ns);
}

void lsi_run_team(int threads, ls_task *member, void *context) {
    if (scheduler.run)
        scheduler.run(scheduler.state, threads, member, context);
    else
        run_on_openmp(threads, member, context);
}

/* In a child, libgomp would wait for ever for the idle threads that fork left behind. */
static void dismiss_idle_threads(void) { omp_pause_resource_all(omp_pause_soft); }

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(dismiss_idle_threads, NULL, NULL);
}
