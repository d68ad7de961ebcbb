#include "threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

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

__attribute__((no_sanitize("thread"))) static void run_on_openmp(int threads, ls_task *member,
                                                                 void *context) {
    char start, end;
    note_release(&start);
    /* Inside the application's own parallel region, OpenMP makes this a team of one. */
#pragma omp parallel num_threads(threads)
    {
        note_acquire(&start);
        member(context, omp_get_thread_num(), threads);
        note_release(&end);
    }
    note_acquire(&end);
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
