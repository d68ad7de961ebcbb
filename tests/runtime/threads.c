/* Loops and tasks: each index once, with nesting, locks, other threads, OpenMP, fork and a
 * scheduler of the application's own. No check depends on a clock.
 * RUN: %compile -O1 -fopenmp %s -o %t && %on_threads %t
 * RUN: %compile -O1 %s -static -o %t.static && %on_threads %t.static
 * RUN: %compile -O1 -DBUSY_MACHINE %s -o %t.busy && %on_threads %t.busy
 * RUN: env LOCKSTEP_THREADS=many not %t 2>&1 | grep "'many' is not a positive number"
 */
#include "../../runtime/threads.h"
#include "expect.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MOST = 100003 };

#ifdef BUSY_MACHINE
/* Every team now seems slow to gather, so loops start alone and call one midway. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    static _Thread_local long milliseconds;
    milliseconds++;
    *time = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
    return 0;
}
#endif

static void count_run(void *runs, int index, int count) { ((int *)runs)[index] += count > index; }

static void check_loop(int count) {
    int *runs = calloc(count + 1, sizeof *runs);
    __lockstep_parallel_for(count_run, runs, count);
    for (int i = 0; i <= count; i++) EXPECT_AT(i, runs[i], i < count);
    free(runs);
}

static atomic_int threads_seen, leaves;

static void nest(void *depth, int index, int count) {
    (void)index, (void)count;
    static _Thread_local int was_seen;
    threads_seen += !was_seen;
    was_seen = 1;
    if (depth)
        __lockstep_parallel_for(nest, (char *)depth - 1, 4);
    else
        leaves++;
}

static void check_nesting_adds_no_threads(void) {
    __lockstep_parallel_for(nest, (void *)5, 4);
    EXPECT(leaves == 4096 && threads_seen <= ls_thread_count());
}

/* Index 0 ends only after all others, so those must not be queued behind it. */
static void outlast_others(void *context, int index, int count) {
    atomic_int *ended = context;
    while (index == 0 && *ended < count - 1) sched_yield();
    ++*ended;
}

static void nest_uneven_loop(void *context, int index, int count) {
    (void)count;
    if (index == 0) __lockstep_parallel_for(outlast_others, context, 100);
}

static void spawn_and_sync(ls_task *task, void *context, int count) {
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(&group, count, task, context);
    ls_sync(&group);
}

static void check_balance(void) {
    if (ls_thread_count() == 1) return;
    atomic_int ended = 0;
    spawn_and_sync(outlast_others, &ended, 100);
    EXPECT(ended == 100);
    /* A thread with no outer work left helps an inner loop. */
    ended = 0;
    spawn_and_sync(nest_uneven_loop, &ended, 2);
    EXPECT(ended == 100);
}

static void fibonacci(void *context, int index, int count) {
    int *number = context, below[2] = {*number - 1, *number - 2};
    if (*number < 2) return;
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(&group, 1, fibonacci, &below[0]);
    fibonacci(&below[1], index, count);
    ls_sync(&group);
    *number = below[0] + below[1];
}

struct queue {
    ls_tasks group;
    atomic_int runs;
};

static void spawn_into_own_group(void *context, int index, int count) {
    (void)index;
    struct queue *queue = context;
    queue->runs++;
    ls_spawn(&queue->group, count - 1, spawn_into_own_group, queue);
}

static void check_tasks(void) {
    int number = 18;
    fibonacci(&number, 0, 1);
    EXPECT(number == 2584);
    struct queue queue = {LS_TASKS_INIT, 0};
    for (int round = 1; round <= 2; round++) {
        ls_spawn(&queue.group, -1, spawn_into_own_group, &queue);
        ls_spawn(&queue.group, 5, spawn_into_own_group, &queue);
        ls_sync(&queue.group);
        EXPECT(queue.runs == round * (5 + 20 + 60 + 120 + 120));
    }
}

static void loop_under_lock(void *lock, int index, int count) {
    (void)index, (void)count;
    pthread_mutex_lock(lock);
    check_loop(50);
    pthread_mutex_unlock(lock);
}

static void *check_all(void *unused) {
    static const int counts[] = {0, 1, 2, 63, MOST};
    for (int i = 0; i < COUNT(counts); i++) check_loop(counts[i]);
    check_tasks();
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    __lockstep_parallel_for(loop_under_lock, &lock, 40);
    return unused;
}

static void check_from_several_threads(void) {
    pthread_t threads[3];
    for (int i = 0; i < COUNT(threads); i++)
        EXPECT(pthread_create(&threads[i], NULL, check_all, NULL) == 0);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
}

static void check_beside_openmp(void) {
#ifdef _OPENMP
    atomic_int members = 0;
#pragma omp parallel num_threads(3)
    {
        check_all(NULL);
        members |= 1 << omp_get_thread_num();
    }
    EXPECT(members == 7);
#endif
}

static void check_fork(void) {
    pid_t child = fork();
    check_all(NULL);
    check_balance();
    if (child == 0) _exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

struct call {
    ls_task *task;
    void *context;
    int index, count;
    pthread_t thread;
};

static void *make_call(void *context) {
    struct call *call = context;
    call->task(call->context, call->index, call->count);
    return NULL;
}

static void run_on_new_threads(void *uses, int count, ls_task *task, void *context) {
    EXPECT(count <= 3);
    ++*(atomic_int *)uses;
    struct call calls[3];
    for (int i = 0; i < count; i++) {
        calls[i] = (struct call){.task = task, .context = context, .index = i, .count = count};
        EXPECT(pthread_create(&calls[i].thread, NULL, make_call, &calls[i]) == 0);
    }
    for (int i = 0; i < count; i++) pthread_join(calls[i].thread, NULL);
}

static void run_in_turn(void *unused, int count, ls_task *task, void *context) {
    (void)unused;
    for (int i = count; i--;) task(context, i, count);
}

static void check_schedulers(void) {
    int usual = ls_thread_count();
    atomic_int uses = 0;
    ls_set_scheduler(run_on_new_threads, &uses, 3);
    check_all(NULL);
    check_balance();
    EXPECT((uses > 0) == (ls_thread_count() > 1));
    ls_set_scheduler(run_in_turn, NULL, 8);
    check_all(NULL);
    ls_set_scheduler(NULL, NULL, 0);
    EXPECT(ls_thread_count() == usual);
}

int main(void) {
    const char *limit = getenv("LOCKSTEP_THREADS");
    if (limit) EXPECT(ls_thread_count() == strtol(limit, NULL, 10));
    check_nesting_adds_no_threads();
    check_all(NULL);
    check_balance();
    check_from_several_threads();
    check_beside_openmp();
    check_schedulers();
    /* ThreadSanitizer cannot follow threads that start after a fork. */
    if (!__tsan_acquire) check_fork();
    puts("ok");
    return 0;
}
