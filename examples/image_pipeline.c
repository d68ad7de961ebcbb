/* Touches up a PNG file: stretches its contrast, and sharpens it with an unsharp mask.
 *
 *     lockstep gcc -O2 image_pipeline.c -o image_pipeline -lstb && ./image_pipeline in.png out.png
 *
 * Each stage is the loop that plain C would have, with `foreach` for `for`. */
#include <lockstep.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

struct pixel {
    uint8_t channel[CHANNELS];
};

struct levels {
    int black, white;
};

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

static int brightness(struct pixel p) {
    return (77 * p.channel[RED] + 150 * p.channel[GREEN] + 29 * p.channel[BLUE]) >> 8;
}

/* The darkest and the brightest hundredth of the pixels lie outside these levels. */
__spmd static struct levels find_levels(int count, const struct pixel *image) {
    int histogram[256] = {0};
    /* Lanes may meet in one bin. No count is lost. */
    foreach (i, 0, count) histogram[brightness(image[i])]++;

    struct levels levels = {0, 255};
    for (int seen = 0; (seen += histogram[levels.black]) <= count / 100;) levels.black++;
    for (int seen = 0; (seen += histogram[levels.white]) <= count / 100;) levels.white--;
    return levels.black < levels.white ? levels : (struct levels){0, 255};
}

__spmd static void stretch(int count, struct pixel *image, struct levels levels) {
    foreach (i, 0, count)
        for (int c = RED; c <= BLUE; c++) {
            int above_black = image[i].channel[c] - levels.black;
            image[i].channel[c] = clamp(above_black * 255 / (levels.white - levels.black), 0, 255);
        }
}

__spmd static void measure_brightness(int count, const struct pixel *image, uint8_t *grey) {
    foreach (i, 0, count) grey[i] = brightness(image[i]);
}

/* The clamps cost nothing away from the edges: the compiler makes a second loop without them. */
static int blurred(const uint8_t *grey, int width, int height, int x, int y) {
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int weight = (dy ? 1 : 2) * (dx ? 1 : 2);
            sum +=
                weight * grey[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        }
    return (sum + 8) / 16;
}

__spmd static void sharpen(int width, int height, const uint8_t *grey, struct pixel *image) {
    foreach_2d (y, 0, height, x, 0, width) {
        int i = y * width + x, detail = grey[i] - blurred(grey, width, height, x, y);
        for (int c = RED; c <= BLUE; c++)
            image[i].channel[c] = clamp(image[i].channel[c] + 2 * detail, 0, 255);
    }
}

static bool touch_up(int width, int height, struct pixel *image) {
    int count = width * height;
    uint8_t *grey = malloc(count);
    if (!grey) return false;
    struct levels levels = find_levels(count, image);
    stretch(count, image, levels);
    measure_brightness(count, image, grey);
    sharpen(width, height, grey, image);
    free(grey);
    printf("%d x %d pixels, with levels from %d to %d\n", width, height, levels.black,
           levels.white);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: image_pipeline IN.png OUT.png\n", stderr);
        return EXIT_FAILURE;
    }
    int width, height;
    struct pixel *image = (struct pixel *)stbi_load(argv[1], &width, &height, NULL, CHANNELS);
    if (!image) {
        fprintf(stderr, "%s: %s\n", argv[1], stbi_failure_reason());
        return EXIT_FAILURE;
    }
    bool is_written = touch_up(width, height, image) &&
                      stbi_write_png(argv[2], width, height, CHANNELS, image, 0);
    if (!is_written) perror(argv[2]);
    stbi_image_free(image);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
