/* Rays through a self-shadowing cloud: nested divergent loops around trilinear look-ups. */
#include <lockstep.h>
#include <math.h>

enum { SHADOW_STEPS = 4 };

static float mix(float a, float b, float t) { return a + t * (b - a); }

/* The grid has n cells a side and fills the unit cube; outside it there is nothing. */
static float density(const float *grid, int n, float x, float y, float z) {
    if (x < 0 || x >= 1 || y < 0 || y >= 1 || z < 0 || z >= 1) return 0;
    x *= n - 2, y *= n - 2, z *= n - 2;
    int i = x, j = y, k = z;
    float u = x - i, v = y - j, w = z - k;
    int near = (k * n + j) * n + i, far = near + n * n;
    float front =
        mix(mix(grid[near], grid[near + 1], u), mix(grid[near + n], grid[near + n + 1], u), v);
    float back = mix(mix(grid[far], grid[far + 1], u), mix(grid[far + n], grid[far + n + 1], u), v);
    return mix(front, back, w);
}

static float sunlight(const float *grid, int n, float x, float y, float z) {
    float depth = 0;
    for (int s = 1; s <= SHADOW_STEPS; s++)
        depth += density(grid, n, x + 0.03f * s, y + 0.05f * s, z - 0.02f * s);
    return expf(-0.06f * depth);
}

__spmd void volume(int w, int h, const float *grid, int n, float *image) {
    float step = 1.0f / n;
    foreach_2d (row, 0, h, column, 0, w) {
        /* The eye is at (0.5, 0.5, -2), and rays advance by equal steps in z. */
        float dx = 0.45f * ((column + 0.5f) / w - 0.5f), dy = 0.45f * (0.5f - (row + 0.5f) / h);
        float light = 0, clear = 1;
        for (int s = 0; s < n && clear > 0.02f; s++) {
            float z = (s + 0.5f) * step, x = 0.5f + dx * (z + 2), y = 0.5f + dy * (z + 2);
            float here = density(grid, n, x, y, z);
            if (here > 0) {
                float kept = expf(-here * step);
                light += clear * (1 - kept) * sunlight(grid, n, x, y, z);
                clear *= kept;
            }
        }
        image[row * w + column] = light;
    }
}
