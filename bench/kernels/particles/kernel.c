/* One step of particles in a box: an array of structs, and short branches that some lanes take. */
#include <lockstep.h>

typedef struct {
    float x, y, vx, vy;
} particle;

__spmd void particles(int n, const particle *in, float dt, particle *out) {
    foreach (i, 0, n) {
        particle p = in[i];
        p.vy -= 9.81f * dt;
        p.x += p.vx * dt;
        p.y += p.vy * dt;
        if (p.y < 0) {
            p.y = -p.y;
            p.vy *= -0.8f;
        }
        if (p.x < 0 || p.x > 1) p.vx = -p.vx;
        out[i] = p;
    }
}
