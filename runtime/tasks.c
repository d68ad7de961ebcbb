/* Shares out loops and spawns. The outermost wait borrows a team of threads; work that starts
 * inside it is posted on a board for the same team, so nesting needs no more threads.
 *
 * A thread that waits for a group runs only that group's jobs and their descendants. Its stack
 * then holds nothing that a serial run's would not, so it cannot deadlock on its own locks. */
#include "threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

enum {
    /* Enough to even out the load, and few enough for a claim's cost to vanish. */
    CLAIMS_PER_THREAD = 256,
    /* Most waits are shorter than a sleep and its waking. */
    SPINS_BEFORE_YIELD = 2000,
    YIELDS_BEFORE_SLEEP = 200,
};

/* The contents of ls_tasks. */
struct __attribute__((may_alias)) group {
    _Atomic int64_t open_jobs;
    /* The serial number of its first open job: no older job can be its work. */
    uint64_t first_serial;
};
_Static_assert(sizeof(struct group) <= sizeof(ls_tasks), "ls_tasks holds a group");

/* One spawn, or one loop. */
struct job {
    ls_task *task;
    void *context;
    int count, claim_size;
    _Atomic int64_t next_index;
    /* Indices that have not ended, and jobs that they posted and that have not ended. */
    _Atomic int64_t unfinished;
    struct group *group;
    struct job *parent;
    /* 0 for an outermost loop, which its team knows without the board. */
    uint64_t serial;
    bool is_on_heap;
    TAILQ_ENTRY(job) neighbours;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Oldest first. */
    TAILQ_HEAD(job_list, job) jobs;
    _Atomic uint64_t last_serial;
    atomic_int posted, sleepers;
} board = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .changed = PTHREAD_COND_INITIALIZER,
           .jobs = TAILQ_HEAD_INITIALIZER(board.jobs)};

static _Thread_local struct job *running_job;

static void lock_board(void) { pthread_mutex_lock(&board.lock); }
static void unlock_board(void) { pthread_mutex_unlock(&board.lock); }

static void wake_sleepers(void) {
    if (!board.sleepers) return;
    lock_board();
    pthread_cond_broadcast(&board.changed);
    unlock_board();
}

static void post(struct job *job) {
    if (job->parent) job->parent->unfinished++;
    lock_board();
    /* Both are read without the lock: who sees the new serial must not take the board for empty. */
    board.posted++;
    job->serial = ++board.last_serial;
    if (job->group->open_jobs++ == 0) job->group->first_serial = job->serial;
    TAILQ_INSERT_TAIL(&board.jobs, job, neighbours);
    unlock_board();
    wake_sleepers();
}

static void finish(struct job *job, int64_t count) {
    while (job && (job->unfinished -= count) == 0) {
        struct job *parent = job->parent;
        struct group *group = job->group;
        if (job->serial) {
            lock_board();
            TAILQ_REMOVE(&board.jobs, job, neighbours);
            board.posted--;
            unlock_board();
        }
        if (job->is_on_heap) free(job);
        /* Its owner may return at once, so the group is not touched after this. */
        if (--group->open_jobs == 0) wake_sleepers();
        job = parent;
        count = 1;
    }
}

static int64_t claim(struct job *job) {
    return atomic_fetch_add_explicit(&job->next_index, job->claim_size, memory_order_relaxed);
}

/* Runs the claim at `first`, and all further ones that it gets. The job lives until they are
 * reported as finished. */
static void drain(struct job *job, int64_t first) {
    struct job *outer = running_job;
    running_job = job;
    const struct {
        ls_task *task;
        void *context;
        int count, claim_size;
    } own = {job->task, job->context, job->count, job->claim_size};
    int64_t ended = 0;
    for (; first < own.count; first = claim(job))
        for (int64_t i = first; i < MIN(first + own.claim_size, own.count); i++, ended++)
            own.task(own.context, (int)i, own.count);
    running_job = outer;
    if (!ended) return;
    note_release(job->group);
    finish(job, ended);
}

static bool descends_from(const struct job *job, const struct group *group) {
    while (job && job->group != group) job = job->parent;
    return job;
}

/* A thread inside a task takes the newest job, which is most likely its own. An idle one takes the
 * oldest, which is most likely the largest. */
static bool run_posted_job(const struct group *group) {
    if (!board.posted) return false;
    lock_board();
    bool newest_first = running_job;
    struct job *job = newest_first ? TAILQ_LAST(&board.jobs, job_list) : TAILQ_FIRST(&board.jobs);
    while (job && (!newest_first || job->serial >= group->first_serial)) {
        int64_t first;
        if (job->next_index < job->count && descends_from(job, group) &&
            (first = claim(job)) < job->count) {
            unlock_board();
            drain(job, first);
            return true;
        }
        job = newest_first ? TAILQ_PREV(job, job_list, neighbours) : TAILQ_NEXT(job, neighbours);
    }
    unlock_board();
    return false;
}

static bool has_news(const struct group *group, uint64_t known_serial) {
    return !group->open_jobs || board.last_serial != known_serial;
}

static void await_news(const struct group *group, uint64_t known_serial) {
    for (int tries = 0; tries < SPINS_BEFORE_YIELD + YIELDS_BEFORE_SLEEP; tries++) {
        if (has_news(group, known_serial)) return;
        if (tries >= SPINS_BEFORE_YIELD) sched_yield();
    }
    lock_board();
    board.sleepers++;
    while (!has_news(group, known_serial)) pthread_cond_wait(&board.changed, &board.lock);
    board.sleepers--;
    unlock_board();
}

struct wait {
    struct group *group;
    /* A job of the group to start with, or null. It outlives the wait. */
    struct job *loop;
};

static void help(const struct wait *wait) {
    if (wait->loop) drain(wait->loop, claim(wait->loop));
    while (wait->group->open_jobs) {
        uint64_t known_serial = board.last_serial;
        if (!run_posted_job(wait->group)) await_news(wait->group, known_serial);
    }
}

static void help_as_member(void *wait, int index, int count) {
    (void)index, (void)count;
    /* A scheduler may call this from inside a task, which would then be waiting for itself. */
    if (!running_job) help(wait);
}

static void complete(struct wait wait, int threads) {
    if (!running_job) lsi_run_team(threads, help_as_member, &wait);
    help(&wait);
}

static void start_job(struct job *job, struct group *group, int count, ls_task *task, void *context,
                      int threads) {
    *job = (struct job){.task = task,
                        .context = context,
                        .count = count,
                        .claim_size = MAX(1, count / threads / CLAIMS_PER_THREAD),
                        .unfinished = count,
                        .group = group,
                        .parent = running_job};
}

static void run_serially(ls_task *task, void *context, int count) {
    for (int i = 0; i < count; i++) task(context, i, count);
}

void __lockstep_parallel_for(ls_task *task, void *context, int count) {
    int threads = count > 1 ? ls_thread_count() : 1;
    if (threads == 1) {
        run_serially(task, context, count);
        return;
    }
    int done = running_job ? 0 : lsi_run_while_team_is_slow(task, context, count);
    if (done == count) return;
    struct group group = {0};
    struct job loop;
    start_job(&loop, &group, count, task, context, threads);
    loop.next_index = done;
    loop.unfinished = count - done;
    if (running_job)
        post(&loop);
    else
        group.open_jobs = 1;
    complete((struct wait){&group, &loop}, threads);
    note_acquire(&group);
}

void ls_spawn(ls_tasks *group, int count, ls_task *task, void *context) {
    int threads = count > 0 ? ls_thread_count() : 1;
    struct job *job = threads > 1 ? malloc(sizeof *job) : NULL;
    if (!job) {
        run_serially(task, context, count);
        return;
    }
    start_job(job, (struct group *)group, count, task, context, threads);
    job->is_on_heap = true;
    post(job);
}

void ls_sync(ls_tasks *tasks) {
    struct group *group = (struct group *)tasks;
    if (group->open_jobs) complete((struct wait){group, NULL}, ls_thread_count());
    note_acquire(group);
}

static void reset_board_in_child(void) {
    board.sleepers = 0;
    pthread_cond_init(&board.changed, NULL);
    unlock_board();
}

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(lock_board, unlock_board, reset_board_in_child);
}
