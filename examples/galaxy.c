/* One kernel for the CPU and for a GPU: the pull of gravity on each star of a galaxy, from all the
 * others. It runs on each device named, and checks the result against plain C.
 *
 *     lockstep gcc -O2 galaxy.c -o galaxy -lm && ./galaxy
 *
 * With no argument it takes a GPU if there is one; `./galaxy cpu cuda` tries both. Building needs
 * neither a GPU nor a toolkit. */
#include <lockstep.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { STARS = 5000, GROUP = 128 };

struct star {
    float x, y, z, mass;
};

struct pull {
    float x, y, z;
};

/* The kernel and the check both call this. */
static struct pull add_pull(struct pull sum, struct star on, struct star from) {
    float x = from.x - on.x, y = from.y - on.y, z = from.z - on.z;
    /* The softening also makes a star's pull on itself zero. */
    float square = x * x + y * y + z * z + 0.01f;
    float strength = from.mass / (square * sqrtf(square));
    return (struct pull){sum.x + x * strength, sum.y + y * strength, sum.z + z * strength};
}

/* A group loads a tile of stars together, and then each of its work-items reads all of them. */
__kernel static void find_pulls(int count, const struct star *stars, struct pull *pulls) {
    __groupshared struct star tile[GROUP];
    int i = ls_global_id(0), place = ls_local_id(0);
    /* The grid is rounded up to whole groups, and the spare work-items help with the loading. */
    struct star own = i < count ? stars[i] : (struct star){0};
    struct pull sum = {0};
    for (int first = 0; first < count; first += GROUP) {
        tile[place] = first + place < count ? stars[first + place] : (struct star){0};
        ls_barrier();
        for (int j = 0; j < GROUP; j++) sum = add_pull(sum, own, tile[j]);
        ls_barrier();
    }
    if (i < count) pulls[i] = sum;
}

static bool compute(ls_device *device, const struct star *stars, struct pull *pulls) {
    struct star *its_stars = ls_alloc(device, STARS * sizeof *stars);
    struct pull *its_pulls = ls_alloc(device, STARS * sizeof *pulls);
    /* LS_OK is zero. The last copy waits for the kernel. */
    bool has_failed =
        !its_stars || !its_pulls || ls_copy(device, its_stars, stars, STARS * sizeof *stars) ||
        ls_launch(device, ls_grid1(STARS, GROUP), find_pulls(STARS, its_stars, its_pulls)) ||
        ls_copy(device, pulls, its_pulls, STARS * sizeof *pulls);
    ls_free(device, its_stars);
    ls_free(device, its_pulls);
    return !has_failed;
}

/* Devices differ in where they fuse a multiplication and an addition. */
static int count_wrong(const struct star *stars, const struct pull *pulls) {
    int wrong = 0;
    for (int i = 0; i < STARS; i++) {
        struct pull sum = {0};
        for (int j = 0; j < STARS; j++) sum = add_pull(sum, stars[i], stars[j]);
        float error =
            fabsf(sum.x - pulls[i].x) + fabsf(sum.y - pulls[i].y) + fabsf(sum.z - pulls[i].z);
        wrong += !(error < 1e-4f);
    }
    return wrong;
}

static bool run_on(const char *name, const struct star *stars) {
    static struct pull pulls[STARS];
    ls_device *device = ls_device_open(name);
    bool is_right = device && compute(device, stars, pulls);
    if (is_right) {
        int wrong = count_wrong(stars, pulls);
        printf("%s: %d of %d pulls are as in plain C\n", ls_device_name(device), STARS - wrong,
               STARS);
        is_right = !wrong;
    } else {
        fprintf(stderr, "galaxy: %s\n", ls_last_error());
    }
    if (device) ls_device_close(device);
    return is_right;
}

int main(int argc, char **argv) {
    static struct star stars[STARS];
    for (int i = 0; i < STARS; i++) {
        float radius = sqrtf((i + 0.5f) / STARS), angle = 2.39996f * i;
        stars[i] = (struct star){radius * cosf(angle), radius * sinf(angle), 0.05f * sinf(7.0f * i),
                                 1.0f / STARS};
    }
    bool is_right = argc > 1 || run_on(NULL, stars);
    for (int i = 1; i < argc; i++) is_right &= run_on(argv[i], stars);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
