#include "bench.h"

#include <math.h>

typedef struct {
    float x, y, z;
} vec3;
typedef struct {
    vec3 corner, edge1, edge2;
} triangle;
typedef struct {
    vec3 lo, hi;
    int first, count;
} node;

void bvh(int w, int h, const vec3 *camera, const node *nodes, const triangle *triangles,
         float *depth, int *ids);

static const vec3 camera = {0.03f, -0.05f, -2.3f};
static int w, h, around, across, node_count = 1, triangle_count, *ids;
static float *bumps, *depth;
static node *nodes;
static triangle *triangles;

static vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vec3 lower(vec3 a, vec3 b) {
    return (vec3){fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)};
}
static vec3 upper(vec3 a, vec3 b) {
    return (vec3){fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)};
}

/* A vertex of a rough, tilted torus. */
static vec3 vertex(int i, int j) {
    i %= around, j %= across;
    float a = 6.2831853f * i / around, b = 6.2831853f * j / across, tube = bumps[i * across + j];
    float ring = 1 + tube * cosf(b), y = ring * sinf(a), z = tube * sinf(b);
    return (vec3){ring * cosf(a), 0.6f * y - 0.8f * z, 0.8f * y + 0.6f * z};
}

/* Halves the patch until a leaf holds one quad; the child nearer the camera comes first. */
static node build(int i, int j, int rows, int columns) {
    if (rows == 1 && columns == 1) {
        vec3 a = vertex(i, j), b = vertex(i + 1, j), c = vertex(i, j + 1), d = vertex(i + 1, j + 1);
        triangles[triangle_count++] = (triangle){a, sub(b, a), sub(c, a)};
        triangles[triangle_count++] = (triangle){d, sub(c, d), sub(b, d)};
        return (node){lower(lower(a, b), lower(c, d)), upper(upper(a, b), upper(c, d)),
                      triangle_count - 2, 2};
    }
    int first = node_count, di = rows >= columns ? rows / 2 : 0, dj = di ? 0 : columns / 2;
    node_count += 2;
    node a = build(i, j, rows - di, columns - dj);
    node b = build(i + di, j + dj, rows - di, columns - dj);
    bool swap = b.lo.z + b.hi.z < a.lo.z + a.hi.z;
    nodes[first + swap] = a;
    nodes[first + !swap] = b;
    return (node){lower(a.lo, b.lo), upper(a.hi, b.hi), first, 0};
}

void bench_setup(bool large) {
    w = large ? 523 : 75;
    h = large ? 347 : 50;
    around = large ? 128 : 16;
    across = around / 2;
    bumps = bench_floats(around * across, 0.39f, 0.41f);
    nodes = bench_alloc(2 * around * across * sizeof *nodes);
    triangles = bench_alloc(2 * around * across * sizeof *triangles);
    nodes[0] = build(0, 0, around, across);
    /* A ray through an edge may meet either triangle, or slip between them. */
    depth = bench_output(BENCH_F32, w * h, BENCH_WITHIN(.rel = 2e-5, .outliers = 0.0005));
    ids = bench_output(BENCH_I32, w * h, BENCH_WITHIN(.outliers = 0.0005));
}

void bench_run(void) { bvh(w, h, &camera, nodes, triangles, depth, ids); }
