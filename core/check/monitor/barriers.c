/* Stops where the work-items of a group disagree on a barrier. One thread runs a group, and all of
 * its work-items end a phase before any begins the next. */
#include "system.h"

/* A work-item at some place. It has gone round the barrier in question `skips` times. */
struct sighting {
    const struct place *place;
    int32_t id[3];
    uint32_t skips;
};

extern _Thread_local struct phase {
    uint32_t number, barrier;
    /* The first to come to a barrier. */
    struct sighting waiting;
    /* For each barrier, the one that went on working after the most skips. */
    struct sighting working[MOST_WATCHED_BARRIERS];
} phase __asm__(MONITOR_PREFIX "phase");

static void begin_phase(uint32_t number, uint32_t barriers) {
    phase.number = number;
    phase.waiting.place = NULL;
    for (uint32_t i = 0; i < barriers; i++) phase.working[i].skips = 0;
}

void __lockstep_check_work_item(struct progress *item, uint32_t barriers) {
    item->phase = 0;
    for (uint32_t i = 0; i < barriers; i++) item->skips[i] = 0;
    if (!item->id[0] && !item->id[1] && !item->id[2]) begin_phase(0, barriers);
}

static struct sighting sight(const struct progress *item, uint32_t barriers, uint32_t barrier,
                             const struct place *place) {
    if (item->phase != phase.number) begin_phase(item->phase, barriers);
    return (struct sighting){place, {item->id[0], item->id[1], item->id[2]}, item->skips[barrier]};
}

static const char *spell_ids(char *text, const int32_t *ids) {
    return spell_tuple(text, (uint64_t[]){ids[0], ids[1], ids[2]}, 3, 0);
}

__attribute__((noinline, cold)) static void stop(const int32_t *group, struct sighting waiting,
                                                 struct sighting other, const char *deed) {
    char texts[3][TUPLE_BYTES];
    const char *absent = spell_ids(texts[0], other.id);
    begin_report();
    say(waiting.place, "error: work-item % of group % waits at a barrier that work-item % misses",
        spell_ids(texts[1], waiting.id), spell_ids(texts[2], group), absent);
    say(other.place, "note: work-item % %; all that have not returned must reach the same barrier",
        absent, deed);
    end_report();
}

static void compare_with_working(const int32_t *group) {
    struct sighting working = phase.working[phase.barrier];
    if (phase.waiting.place && working.skips > phase.waiting.skips)
        stop(group, phase.waiting, working, "skips it, and goes on to this");
}

void __lockstep_check_skip(struct progress *item, uint32_t barrier) { item->skips[barrier]++; }

void __lockstep_check_work(const struct progress *item, uint32_t barriers, uint32_t barrier,
                           const struct place *place) {
    struct sighting working = sight(item, barriers, barrier, place);
    if (working.skips <= phase.working[barrier].skips) return;
    phase.working[barrier] = working;
    compare_with_working(item->group);
}

void __lockstep_check_barrier(struct progress *item, uint32_t barriers, uint32_t barrier,
                              const struct place *place) {
    struct sighting own = sight(item, barriers, barrier, place), first = phase.waiting;
    if (!first.place) {
        phase.waiting = own;
        phase.barrier = barrier;
        compare_with_working(item->group);
    } else if (barrier != phase.barrier) {
        stop(item->group, first, own, "waits here instead");
    } else if (own.skips != first.skips) {
        stop(item->group, own.skips < first.skips ? own : first,
             own.skips < first.skips ? first : own, "skips it, and comes to it in a later round");
    }
    item->phase++;
    for (uint32_t i = 0; i < barriers; i++) item->skips[i] = 0;
}
