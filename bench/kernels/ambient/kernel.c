/* Ambient occlusion of spheres on a floor: small structs by value, branches, sin and cos. */
#include <lockstep.h>
#include <math.h>
#include <stdint.h>

typedef struct {
    float x, y, z;
} vec3;
typedef struct {
    vec3 centre;
    float radius;
} sphere;
typedef struct {
    float distance;
    vec3 normal;
} hit;

#define FAR 1e9f

static vec3 add(vec3 a, vec3 b) { return (vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vec3 scale(vec3 a, float s) { return (vec3){a.x * s, a.y * s, a.z * s}; }
static float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vec3 unit(vec3 a) { return scale(a, ls_rsqrt(dot(a, a))); }
static vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* A number in [0, 1) that depends on the key alone. */
static float random01(uint32_t key) {
    key = (key ^ key >> 16) * 0x45d9f3bu;
    key = (key ^ key >> 16) * 0x45d9f3bu;
    return (int)(key >> 8) * 0x1p-24f;
}

static hit trace(const sphere *spheres, int count, vec3 from, vec3 dir) {
    hit nearest = {FAR, {0, 1, 0}};
    if (dir.y < -1e-3f) nearest.distance = -from.y / dir.y;
    for (int i = 0; i < count; i++) {
        vec3 offset = sub(from, spheres[i].centre);
        float b = dot(offset, dir);
        float discriminant = b * b - dot(offset, offset) + spheres[i].radius * spheres[i].radius;
        if (discriminant > 0) {
            float t = -b - sqrtf(discriminant);
            if (t > 0 && t < nearest.distance) {
                nearest.distance = t;
                nearest.normal = scale(add(offset, scale(dir, t)), 1 / spheres[i].radius);
            }
        }
    }
    return nearest;
}

static float openness(const sphere *spheres, int count, vec3 point, vec3 normal, int samples,
                      int pixel) {
    vec3 axis = fabsf(normal.x) < 0.6f ? (vec3){1, 0, 0} : (vec3){0, 1, 0};
    vec3 u = unit(cross(axis, normal)), v = cross(normal, u);
    vec3 from = add(point, scale(normal, 1e-3f));
    int open = 0;
    for (int s = 0; s < samples; s++) {
        uint32_t key = 2 * (pixel * samples + s);
        float r2 = random01(key), angle = 6.2831853f * random01(key + 1), r = sqrtf(r2);
        vec3 across = add(scale(u, r * cosf(angle)), scale(v, r * sinf(angle)));
        vec3 dir = add(across, scale(normal, sqrtf(1 - r2)));
        if (trace(spheres, count, from, dir).distance == FAR) open++;
    }
    return (float)open / samples;
}

__spmd void ambient(int w, int h, int samples, const sphere *spheres, int count, float *image) {
    vec3 eye = {0, 1, 0};
    float pitch = 1.0f / h;
    foreach_2d (y, 0, h, x, 0, w) {
        vec3 dir = unit((vec3){(x - 0.5f * w) * pitch, 0.25f - y * pitch, -1});
        hit first = trace(spheres, count, eye, dir);
        float light = 1;
        if (first.distance < FAR) {
            vec3 point = add(eye, scale(dir, first.distance));
            light = openness(spheres, count, point, first.normal, samples, y * w + x);
        }
        image[y * w + x] = light;
    }
}
