/* What the programs of random_images.py start with. */
#include "programs/harness.h"

static inline int least(int a, int b) { return a < b ? a : b; }
static inline int most(int a, int b) { return a > b ? a : b; }
static inline int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static inline int mirror(int x, int size) { return x < 0 ? -x : x >= size ? 2 * size - 2 - x : x; }

/* Each image has room for four channels, and for a walk past its end. */
enum { ROOM = 4 * 160 * 160 };

/* Round and odd rows, and groups that leave gangs unfilled. */
static const struct trial {
    int width, height, reach, group[3];
} TRIALS[] = {{128, 48, 2, {4, 8, 1}},  {96, 96, 0, {2, 2, 2}}, {144, 33, 1, {16, 4, 1}},
              {131, 70, 3, {3, 5, 1}},  {16, 16, 1, {8, 3, 3}}, {160, 64, 3, {7, 7, 1}},
              {132, 132, 4, {32, 2, 1}}};

static const struct trial *trial;
static int plain_ids[3], plain_sizes[3];
#define plain_global_id(d) plain_ids[d]
#define plain_global_size(d) plain_sizes[d]
#define plain_local_size(d) trial->group[d]
#define plain_local_id(d) (plain_ids[d] % trial->group[d])
#define plain_group_id(d) (plain_ids[d] / trial->group[d])

static ls_grid begin_trial(int has_depth) {
    const int *group = trial->group, depth = has_depth ? group[2] : 1;
    int items[] = {trial->width, trial->height, depth};
    for (int d = 0; d < 3; d++)
        plain_sizes[d] = d == 2 ? depth : (items[d] + group[d] - 1) / group[d] * group[d];
    return ls_grid3(items[0], items[1], depth, group[0], group[1], depth);
}

#define FOR_EACH_ID(d) for (plain_ids[d] = 0; plain_ids[d] < plain_sizes[d]; plain_ids[d]++)
#define PARAMETERS(type) (int w, int h, int r, const type *in, const type *other, type *out)
#define ARGUMENTS(base)                                                                            \
    (trial->width, trial->height, trial->reach, base, base + other, base + 2 * ROOM)
#define KERNEL(seed, type) __kernel void image##seed PARAMETERS(type)
#define CALL(function, arguments) function arguments

#define CHECKED(seed, type, may_overlap, has_depth)                                                \
    static void plain##seed PARAMETERS(type);                                                      \
    static void check##seed(void) {                                                                \
        static type got[3 * ROOM], want[3 * ROOM];                                                 \
        for (trial = TRIALS; trial < TRIALS + COUNT(TRIALS); trial++) {                            \
            int turn = (int)(trial - TRIALS) % 3;                                                  \
            int other = may_overlap && turn ? 2 * ROOM + turn - 1 : ROOM;                          \
            for (int i = 0; i < 3 * ROOM; i++) got[i] = want[i] = (type)scramble(i);               \
            ls_grid grid = begin_trial(has_depth);                                                 \
            RUN(got, grid, CALL(image##seed, ARGUMENTS(data)));                                    \
            FOR_EACH_ID(2) FOR_EACH_ID(1) FOR_EACH_ID(0) CALL(plain##seed, ARGUMENTS(want));       \
            EXPECT_AT(seed, memcmp(got, want, sizeof got), 0);                                     \
        }                                                                                          \
    }                                                                                              \
    static void plain##seed PARAMETERS(type)
