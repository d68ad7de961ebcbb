/* A ray tracer on all cores and lanes: mirroring spheres on a chequered floor, with shadows.
 *
 *     lockstep gcc -O2 ray_tracer.c -o ray_tracer -lstb -lm && ./ray_tracer spheres.png 1280 720
 *
 * It is ordinary C for one ray. Only render() knows of Lockstep. */
#include <lockstep.h>
#include <math.h>
#include <stb/stb_image_write.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { BOUNCES = 5, SAMPLES_ALONG_SIDE = 3, LONGEST_SIDE = 8192 };

typedef struct {
    float x, y, z;
} vec;

static vec add(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vec scale(vec a, float by) { return (vec){a.x * by, a.y * by, a.z * by}; }
static vec subtract(vec a, vec b) { return add(a, scale(b, -1)); }
static float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vec unit(vec a) { return scale(a, 1 / sqrtf(dot(a, a))); }

struct ray {
    vec origin, direction;
};

struct material {
    vec colour;
    float mirroring;
};

struct hit {
    float distance;
    vec normal;
    struct material material;
};

static const struct sphere {
    vec centre;
    float radius;
    struct material material;
} spheres[] = {
    {{0, 1, 6}, 1, {{0.8f, 0.8f, 0.85f}, 0.8f}},
    {{-2.1f, 0.75f, 5.4f}, 0.75f, {{0.85f, 0.08f, 0.05f}, 0.15f}},
    {{2.2f, 0.85f, 6.2f}, 0.85f, {{0.05f, 0.2f, 0.85f}, 0.25f}},
    {{0.9f, 0.35f, 4.1f}, 0.35f, {{0.95f, 0.65f, 0.05f}, 0.3f}},
    {{-0.8f, 0.25f, 3.9f}, 0.25f, {{0.1f, 0.65f, 0.15f}, 0.1f}},
};

static vec point_on(struct ray ray, float distance) {
    return add(ray.origin, scale(ray.direction, distance));
}

static struct hit hit_floor(struct ray ray) {
    if (ray.direction.y >= -0.001f) return (struct hit){.distance = INFINITY};
    float distance = -ray.origin.y / ray.direction.y;
    vec point = point_on(ray, distance);
    float grey = ((int)floorf(point.x) + (int)floorf(point.z)) % 2 ? 0.75f : 0.12f;
    return (struct hit){distance, {0, 1, 0}, {{grey, grey, grey}, 0.15f}};
}

/* All lanes test the same sphere at once, so no sphere is ever gathered. */
static struct hit first_hit(struct ray ray) {
    struct hit hit = hit_floor(ray);
    for (size_t i = 0; i < sizeof spheres / sizeof *spheres; i++) {
        vec to_centre = subtract(spheres[i].centre, ray.origin);
        float along = dot(to_centre, ray.direction), radius = spheres[i].radius;
        float inside = along * along - dot(to_centre, to_centre) + radius * radius;
        if (inside < 0) continue;
        float distance = along - sqrtf(inside);
        if (distance <= 0 || distance >= hit.distance) continue;
        vec normal = scale(subtract(point_on(ray, distance), spheres[i].centre), 1 / radius);
        hit = (struct hit){distance, normal, spheres[i].material};
    }
    return hit;
}

static float light_at(vec point, vec normal) {
    vec to_sun = unit((vec){-0.6f, 0.9f, -0.5f});
    float facing = dot(normal, to_sun);
    bool is_lit = facing > 0 && first_hit((struct ray){point, to_sun}).distance == INFINITY;
    return is_lit ? 0.15f + 0.85f * facing : 0.15f;
}

static vec sky(vec direction) {
    float height = direction.y > 0 ? direction.y : 0;
    return (vec){0.7f - 0.6f * height, 0.8f - 0.5f * height, 1 - 0.2f * height};
}

/* A lane whose ray has left for the sky waits here for the others. */
static vec trace(struct ray ray) {
    vec colour = {0};
    float share = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        struct hit hit = first_hit(ray);
        if (hit.distance == INFINITY) return add(colour, scale(sky(ray.direction), share));
        vec point = add(point_on(ray, hit.distance), scale(hit.normal, 0.001f));
        float diffuse = share * (1 - hit.material.mirroring) * light_at(point, hit.normal);
        colour = add(colour, scale(hit.material.colour, diffuse));
        share *= hit.material.mirroring;
        vec turn = scale(hit.normal, 2 * dot(ray.direction, hit.normal));
        ray = (struct ray){point, unit(subtract(ray.direction, turn))};
    }
    return colour;
}

static vec pixel(int x, int y, int width, int height) {
    vec sum = {0};
    for (int i = 0; i < SAMPLES_ALONG_SIDE; i++)
        for (int j = 0; j < SAMPLES_ALONG_SIDE; j++) {
            float right = (x + (j + 0.5f) / SAMPLES_ALONG_SIDE - 0.5f * width) / height;
            float down = (y + (i + 0.5f) / SAMPLES_ALONG_SIDE - 0.35f * height) / height;
            sum = add(sum, trace((struct ray){{0, 1.6f, 0}, unit((vec){right, -down, 1.4f})}));
        }
    return scale(sum, 1.0f / (SAMPLES_ALONG_SIDE * SAMPLES_ALONG_SIDE));
}

struct rgb {
    unsigned char red, green, blue;
};

static unsigned char to_byte(float light) { return (unsigned char)(255 * sqrtf(fminf(light, 1))); }

__spmd static void render(int width, int height, struct rgb *picture) {
    parallel_foreach_2d (y, 0, height, x, 0, width) {
        vec light = pixel(x, y, width, height);
        picture[y * width + x] = (struct rgb){to_byte(light.x), to_byte(light.y), to_byte(light.z)};
    }
}

static int read_side(const char *text) {
    char *end;
    long side = strtol(text, &end, 10);
    return !*end && side > 0 && side <= LONGEST_SIDE ? (int)side : 0;
}

int main(int argc, char **argv) {
    int width = argc == 4 ? read_side(argv[2]) : 0, height = argc == 4 ? read_side(argv[3]) : 0;
    if (!width || !height) {
        fprintf(stderr, "usage: ray_tracer OUT.png WIDTH HEIGHT, each up to %d\n", LONGEST_SIDE);
        return EXIT_FAILURE;
    }
    struct rgb *picture = malloc(sizeof *picture * width * height);
    if (picture) render(width, height, picture);
    bool is_written = picture && stbi_write_png(argv[1], width, height, 3, picture, 0);
    if (!is_written) perror(argv[1]);
    free(picture);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
