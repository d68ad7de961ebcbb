/* Draws the Mandelbrot set with plain loops and with foreach_2d, times both, and writes the
 * picture.
 *
 *     lockstep gcc -O2 -ffp-contract=off mandelbrot.c -o mandelbrot && ./mandelbrot picture.ppm
 *
 * Without contraction, the two pictures are the same to the last pixel. */
#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 1200, HEIGHT = 800, LIMIT = 256, ROUNDS = 3 };

/* Plain C: the plugin makes a vector version of it for foreach_2d. */
static int escape(float cr, float ci) {
    float zr = 0, zi = 0;
    int n = 0;
    for (; n < LIMIT && zr * zr + zi * zi <= 4; n++) {
        float t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = t;
    }
    return n;
}

static int pixel(int x, int y) { return escape(3.3f * x / WIDTH - 2.3f, 2.2f * y / HEIGHT - 1.1f); }

static void draw_plain(int *counts) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) counts[y * WIDTH + x] = pixel(x, y);
}

__spmd static void draw_lockstep(int *counts) {
    foreach_2d (y, 0, HEIGHT, x, 0, WIDTH) counts[y * WIDTH + x] = pixel(x, y);
}

static double least_milliseconds(void (*draw)(int *), int *counts) {
    double least = 0;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        draw(counts);
        double milliseconds = 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
        if (round == 0 || milliseconds < least) least = milliseconds;
    }
    return least;
}

static int write_picture(const char *path, const int *counts) {
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        /* From dark blue to white as a point lasts longer; the set itself is black. */
        int n = counts[i] % LIMIT;
        fputc(255 * n * n / (n * n + 500), file);
        fputc(255 * n / (n + 24), file);
        fputc(255 * n / (n + 8), file);
    }
    int failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "mandelbrot.ppm";
    static int plain[WIDTH * HEIGHT], lockstep[WIDTH * HEIGHT];
    double plain_time = least_milliseconds(draw_plain, plain);
    double lockstep_time = least_milliseconds(draw_lockstep, lockstep);
    printf("plain C %.1f ms | Lockstep %.1f ms | %.1f times as fast\n", plain_time, lockstep_time,
           plain_time / lockstep_time);

    if (memcmp(plain, lockstep, sizeof plain) != 0) {
        fputs("the two pictures differ; build with -ffp-contract=off\n", stderr);
        return EXIT_FAILURE;
    }
    if (!write_picture(path, lockstep)) {
        perror(path);
        return EXIT_FAILURE;
    }
    printf("the two pictures are the same; see %s\n", path);
    return EXIT_SUCCESS;
}
