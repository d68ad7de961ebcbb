/* Camera rays against a triangle mesh: the gang walks the box tree together, on one stack. */
#include <lockstep.h>

typedef struct {
    float x, y, z;
} vec3;
typedef struct {
    vec3 corner, edge1, edge2;
} triangle;
/* A leaf holds `count` triangles from `first`; otherwise the children are `first` and `first + 1`.
 */
typedef struct {
    vec3 lo, hi;
    int first, count;
} node;

static vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static float min(float a, float b) { return a < b ? a : b; }
static float max(float a, float b) { return a > b ? a : b; }

static int hits_box(const node *box, vec3 eye, vec3 inverse, float limit) {
    vec3 lo = sub(box->lo, eye), hi = sub(box->hi, eye);
    float x0 = lo.x * inverse.x, y0 = lo.y * inverse.y, z0 = lo.z * inverse.z;
    float x1 = hi.x * inverse.x, y1 = hi.y * inverse.y, z1 = hi.z * inverse.z;
    float enter = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), 0));
    float leave = min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), limit));
    return enter <= leave;
}

/* The distance to the triangle, or a negative number on a miss. */
static float hit_distance(const triangle *t, vec3 eye, vec3 dir) {
    vec3 p = cross(dir, t->edge2), offset = sub(eye, t->corner);
    float scale = 1 / dot(t->edge1, p), u = dot(offset, p) * scale;
    if (u < 0 || u > 1) return -1;
    vec3 q = cross(offset, t->edge1);
    float v = dot(dir, q) * scale;
    if (v < 0 || u + v > 1) return -1;
    return dot(t->edge2, q) * scale;
}

__spmd void bvh(int w, int h, const vec3 *camera, const node *nodes, const triangle *triangles,
                float *depth, int *ids) {
    vec3 eye = *camera;
    float pitch = 1.0f / h;
    foreach_2d (y, 0, h, x, 0, w) {
        vec3 dir = {(x - 0.5f * w + 0.25f) * pitch, (0.5f * h - y - 0.25f) * pitch, 1};
        vec3 inverse = {1 / dir.x, 1 / dir.y, 1};
        float nearest = 100;
        int id = -1;
        __uniform int stack[64];
        __uniform int top = 0;
        stack[top++] = 0;
        while (top > 0) {
            const node *box = &nodes[stack[--top]];
            if (!ls_any(hits_box(box, eye, inverse, nearest))) continue;
            if (box->count == 0) {
                stack[top++] = box->first + 1;
                stack[top++] = box->first;
            }
            for (int i = box->first; i < box->first + box->count; i++) {
                float distance = hit_distance(&triangles[i], eye, dir);
                if (distance > 0 && distance < nearest) {
                    nearest = distance;
                    id = i;
                }
            }
        }
        depth[y * w + x] = nearest;
        ids[y * w + x] = id;
    }
}
