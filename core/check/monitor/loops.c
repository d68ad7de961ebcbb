/* Stops at two iterations that touch one byte, unless both only read or the language allows it. The
 * verdict does not depend on which comes first, so the iterations may run in lanes. */
#include "shadow.h"

/* A local of the function around the loop. What an iteration writes there first is its own. */
struct outer_local {
    uintptr_t start, bytes;
    bool is_ignored;
};

/* One run of a loop. */
struct watch {
    struct watch *outer;
    const struct place *place;
    uint64_t flags, x0, y0, width;
    /* With WATCH_INNER_LOOPS, the iteration that is running. */
    uint64_t iteration;
    /* Where it has tasks, the frames below this are the iterations' own. */
    uintptr_t stack;
    struct outer_local *locals;
    size_t local_count;
    struct shadow shadow;
};

struct event {
    const struct site *site;
    uint64_t iteration;
};

extern _Thread_local struct watch *innermost __asm__(MONITOR_PREFIX "innermost");

/* Takes the runtime's place, so that the tasks of a loop run in order, on the watch's thread. */
__attribute__((noinline)) void __lockstep_check_tasks(void (*task)(void *, int, int), void *context,
                                                      int count) {
    innermost->stack = (uintptr_t)&count;
    for (int i = 0; i < count; i++) task(context, i, count);
}

void __lockstep_check_begin(const struct place *place, uint64_t flags, uint64_t x0, uint64_t y0,
                            uint64_t width) {
    struct watch *watch = granted(calloc(1, sizeof *watch));
    *watch = (struct watch){
        .outer = innermost, .place = place, .flags = flags, .x0 = x0, .y0 = y0, .width = width};
    innermost = watch;
}

void __lockstep_check_end(void) {
    struct watch *watch = innermost;
    innermost = watch->outer;
    free_shadow(&watch->shadow);
    free(watch->locals);
    free(watch);
}

void __lockstep_check_iteration(uint64_t iteration) { innermost->iteration = iteration; }

void __lockstep_check_outer_local(const void *start, uint64_t bytes, uint64_t is_ignored) {
    struct watch *watch = innermost;
    watch->locals =
        granted(realloc(watch->locals, (watch->local_count + 1) * sizeof *watch->locals));
    watch->locals[watch->local_count++] = (struct outer_local){(uintptr_t)start, bytes, is_ignored};
}

static struct outer_local *outer_local_at(const struct watch *watch, uintptr_t address) {
    for (size_t i = 0; i < watch->local_count; i++)
        if (address - watch->locals[i].start < watch->locals[i].bytes) return &watch->locals[i];
    return NULL;
}

/* Code that is not watched gets the pointer, and may be what writes a local first. */
void __lockstep_check_lend(const void *pointer) {
    for (struct watch *watch = innermost; watch; watch = watch->outer) {
        struct outer_local *local = outer_local_at(watch, (uintptr_t)pointer);
        if (local) local->is_ignored = true;
    }
}

/* The bytes belong to a new object. */
void __lockstep_check_forget(const void *start, uint64_t bytes) {
    for (struct watch *watch = innermost; watch; watch = watch->outer)
        clear_cells(&watch->shadow, (uintptr_t)start, bytes);
}

void __lockstep_check_free(void *memory) {
    __lockstep_check_forget(memory, malloc_usable_size(memory));
}

static struct event event_of(const struct watch *watch, struct touch touch, uint64_t now) {
    return (struct event){(const struct site *)((uintptr_t)watch->place + (uintptr_t)touch.site),
                          now + (uint64_t)(int32_t)(touch.iteration - (uint32_t)now)};
}

static const char *spell_iteration(char *text, const struct watch *watch, uint64_t iteration) {
    uint64_t indices[] = {watch->y0 + iteration / watch->width,
                          watch->x0 + iteration % watch->width};
    unsigned x_sign = !!(watch->flags & WATCH_X_SIGNED), y_sign = !!(watch->flags & WATCH_Y_SIGNED);
    return watch->flags & WATCH_2D ? spell_tuple(text, indices, 2, y_sign | x_sign << 1)
                                   : spell_tuple(text, indices + 1, 1, x_sign);
}

static const char *verb(struct event event) {
    return event.site->flags & SITE_WRITES ? "writes" : "reads";
}

__attribute__((noinline, cold)) static void stop(const struct watch *watch, struct event now,
                                                 struct event before) {
    char texts[2][TUPLE_BYTES];
    const char *own = spell_iteration(texts[0], watch, now.iteration),
               *other = spell_iteration(texts[1], watch, before.iteration);
    begin_report();
    say(now.site->place, "error: iteration % % memory that iteration % %", own, verb(now), other,
        verb(before));
    say(before.site->place, "note: iteration % % it here", other, verb(before));
    say(watch->place,
        "note: the iterations of this % must be independent; write to a separate array, or use a "
        "plain 'for'",
        watch->flags & WATCH_THREADS ? "parallel_foreach" : "foreach");
    end_report();
}

static bool may_share(const struct watch *watch, const struct site *a, const struct site *b) {
    uint64_t both = a->flags & b->flags;
    if (both & (SITE_COMMUTES | SITE_STORES_CONSTANT) && a->detail == b->detail) return true;
    if (a->group == b->group && (both & SITE_WRITES || !(watch->flags & WATCH_THREADS)))
        return true;
    /* An inner loop's sites are linear in its own indices. The outer loop's tests have passed. */
    return !(watch->flags & WATCH_INNER_LOOPS) && a->origin && a->origin == b->origin &&
           (a->flags | b->flags) & SITE_MOVES;
}

static void compare(const struct watch *watch, struct event now, const struct touch *earlier) {
    for (int i = 0; i < 2; i++) {
        if (!earlier[i].site || earlier[i].iteration == (uint32_t)now.iteration) continue;
        struct event before = event_of(watch, earlier[i], now.iteration);
        if (!may_share(watch, now.site, before.site)) stop(watch, now, before);
    }
}

/* Sites that are alike may share with the same others. */
static bool are_alike(const struct watch *watch, const struct site *site, struct touch touch) {
    const struct site *other = event_of(watch, touch, 0).site;
    return site->group == other->group ||
           (site->origin && site->origin == other->origin && site->flags == other->flags);
}

static void remember(const struct watch *watch, struct event now, struct touch *touches) {
    struct touch latest = touches[0], earlier = touches[1];
    touches[0] = (struct touch){(int32_t)((uintptr_t)now.site - (uintptr_t)watch->place),
                                (uint32_t)now.iteration};
    if (!latest.site) return;
    bool is_own = latest.iteration == touches[0].iteration;
    if (earlier.site && !are_alike(watch, now.site, earlier) &&
        (is_own || are_alike(watch, now.site, latest)))
        return;
    if (!is_own || !are_alike(watch, now.site, latest)) touches[1] = latest;
}

static void touch_cell(const struct watch *watch, struct event now, struct cell *cell,
                       bool is_outer_local) {
    bool writes = now.site->flags & SITE_WRITES;
    bool is_written_first = is_outer_local && cell->writes[0].site &&
                            cell->writes[0].iteration == (uint32_t)now.iteration;
    if (!writes && is_written_first) return;
    if (!writes || !is_outer_local || now.site->flags & SITE_COMMUTES)
        if (!is_written_first) compare(watch, now, cell->writes);
    if (writes) compare(watch, now, cell->reads);
    remember(watch, now, writes ? cell->writes : cell->reads);
}

static void touch_bytes(struct watch *watch, struct event now, uintptr_t start, size_t bytes) {
    const struct outer_local *local = outer_local_at(watch, start);
    bool is_in_own_frame = start >= (uintptr_t)&local && start < watch->stack;
    if (is_in_own_frame || (local && local->is_ignored)) return;
    for (uintptr_t end = start + bytes; start < end;) {
        struct stretch stretch;
        find_cells(&watch->shadow, start, end - start, &stretch);
        for (size_t i = 0; i < stretch.count; i++) touch_cell(watch, now, &stretch.cells[i], local);
        start += stretch.bytes;
    }
}

__attribute__((noinline)) void __lockstep_check_access(const struct site *site, uint64_t iteration,
                                                       const void *address, uint64_t bytes) {
    for (struct watch *watch = innermost;; iteration = watch->iteration) {
        touch_bytes(watch, (struct event){site, iteration}, (uintptr_t)address, bytes);
        watch = watch->outer;
        if (!watch || !(watch->flags & WATCH_INNER_LOOPS)) return;
    }
}
