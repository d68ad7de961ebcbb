/* Records whose fields are computed alike stay whole. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse2 -O2 -ffp-contract=off
// RUN: %compile -O2 -march=haswell -S %s -o - | FileCheck %s
#include "../language/trial.h"

struct point {
    float x, y, z;
};
struct pixel {
    uint8_t r, g, b, a;
};
struct matrix {
    float m[4][4];
};

// CHECK-LABEL: {{^}}move.lockstep
// CHECK-NOT: {{vshuf|vunpck|vblend|vperm}}
// CHECK: ret
__spmd void move(const struct point *from, const struct point *by, struct point *to) {
    foreach (i, 0, 256) {
        to[i].x = from[i].x + by[i].x * 2;
        to[i].y = from[i].y + by[i].y * 2;
        to[i].z = from[i].z + by[i].z * 2;
    }
}

// Each store must pass the next field's loads.
// CHECK-LABEL: {{^}}sharpen.lockstep
// CHECK-NOT: {{vshuf|vunpck|vblend|vperm|vinsert}}
// CHECK: ret
__spmd void sharpen(int width, const float *from, float *to) {
    foreach (x, 0, 128)
        for (int c = 0; c < 4; c++) {
            int i = 4 * x + c;
            to[i] = 3 * from[i] - from[i + 4] - from[i + 4 * width];
        }
}

// CHECK-LABEL: {{^}}multiply.lockstep
// CHECK-NOT: vunpck
// CHECK: vbroadcastf128
// CHECK-NOT: vunpck
// CHECK: ret
__spmd void multiply(const struct matrix *a, const struct matrix *b, struct matrix *to) {
    foreach (i, 0, 64) {
        struct matrix product = {0};
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++)
                for (int k = 0; k < 4; k++)
                    product.m[row][column] += a[i].m[row][k] * b[i].m[k][column];
        to[i] = product;
    }
}

TRIAL(floats) {
    static float result[ROOM];
    float *place = n % 2 ? result + 1024 : result;
    move((const void *)real, (const void *)(real + 1), (void *)result);
    move((const void *)result, (const void *)real, (void *)place);
    sharpen(n, real, result + 2048);
    multiply((const void *)real, (const void *)place, (void *)place);
    for (int i = 0; i < ROOM; i++) out[i] = (int)(result[i] * 16);
    return 0;
}

TRIAL(complex_products) {
    float result[2 * 301];
    const float *other = real + 999;
    foreach (i, 0, n) {
        result[2 * i] = real[2 * i] * other[2 * i] - real[2 * i + 1] * other[2 * i + 1];
        result[2 * i + 1] = real[2 * i] * other[2 * i + 1] + real[2 * i + 1] * other[2 * i];
    }
    foreach (i, 0, n) {
        float re = result[2 * i], im = result[2 * i + 1];
        result[2 * i] = -im, result[2 * i + 1] = re;
    }
    memcpy(out, result, 2 * n * sizeof *result);
    return 0;
}

TRIAL(pixels) {
    const uint8_t *bytes = (const uint8_t *)real;
    struct pixel *image = (struct pixel *)out;
    uint8_t *rgb = (uint8_t *)(out + 1000);
    foreach (i, 0, n) {
        for (int c = 0; c < 3; c++) ((uint8_t *)out)[4 * i + c] = bytes[3 * (n - 1 - i) + 2 - c];
        ((uint8_t *)out)[4 * i + 3] = (uint8_t)in[i];
    }
    foreach (i, 0, n) {
        struct pixel p = image[i];
        if (p.a > 9)
            image[i] = (struct pixel){p.r * p.a / 255, p.g * p.a / 255, p.b * p.a / 255, p.a};
    }
    foreach (i, 0, n)
        for (int c = 0; c < 3; c++)
            rgb[3 * i + c] = (bytes[6 * i + c] + bytes[6 * i + 3 + c] + c) / 2;
    return 0;
}

/* Each iteration reads what a later one overwrites. */
TRIAL(shifted_down) {
    foreach (i, 0, n)
        for (int c = 0; c < 3; c++) out[3 * i + c] = out[3 * i + 3 * (n % 5) + c] + in[3 * i + c];
    return 0;
}

TRIAL(stores_between_calls) {
    float result[3 * 301];
    foreach (i, 0, n)
        for (int c = 0; c < 3; c++) result[3 * i + c] = exp2f((float)(in[3 * i + c] * 3 - 160));
    memcpy(out, result, 3 * n * sizeof *result);
    return 0;
}
