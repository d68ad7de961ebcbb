/* Code after `if (c) barrier();` belongs to two pieces, and a chain of such tests would make the
 * pieces grow with the square of its length. So where too many pieces flow together, and the whole
 * group comes there, a barrier of our own ends them. */
#include "analysis/effects.h"
#include "kernel/pieces.h"
#include "support/edit.h"

enum { MOST_SHARING = 3 };

/* The starts of the pieces that hold a block, as far as forward edges tell. */
struct origins {
    const struct node *at[MOST_SHARING + 1];
    unsigned count;
};

static void add_origins(struct origins *all, const struct origins *more) {
    for (unsigned i = 0; i < more->count && all->count <= MOST_SHARING; i++) {
        unsigned known = 0;
        while (known < all->count && all->at[known] != more->at[i]) known++;
        if (known == all->count) all->at[all->count++] = more->at[i];
    }
}

void cut_crowded_joins(struct unit *unit, const struct kernel *kernel) {
    const struct variation *variation = analyse_variation(unit, kernel);
    if (variation->has_parted_barrier) return;
    struct origins *origins = new_array(unit->arena, struct origins, variation->cfg->nodes.count);
    unsigned room = MOST_BARRIERS - barrier_nodes(unit->arena, variation->cfg).count;
    for_each (each, variation->cfg->nodes) {
        const struct node *node = *each;
        struct origins *own = &origins[node->order];
        for_each (source, node->predecessors) add_origins(own, &origins[(*source)->order]);
        bool is_crowded = own->count > MOST_SHARING && variation->leads_to_barrier[node->order] &&
                          !variation->is_parted[node->order];
        if (!node->dominator || is_barrier_block(node->block)) {
            *own = (struct origins){{node}, 1};
        } else if (is_crowded && room) {
            room--;
            *own = (struct origins){{node}, 1};
            build_before(unit, first_non_phi(node->block));
            isolate_barrier(unit, add_barrier(unit));
        }
    }
}
