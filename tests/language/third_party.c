/* Other projects' headers work unchanged inside a foreach. */
// RUN: %same_as_plain -O2 -ffp-contract=off
#include "trial.h"

#define XXH_INLINE_ALL
#define XXH_VECTOR XXH_SCALAR
#include <xxhash.h>

#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>
#define STB_DIVIDE_IMPLEMENTATION
#include <stb/stb_divide.h>
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

#include <cglm/cglm.h>

static int bits_of(float x) {
    int bits;
    memcpy(&bits, &x, sizeof bits);
    return x == x ? bits : 1;
}

TRIAL(xxhash) {
    foreach (i, 0, n) out[i] = (int)XXH32((const char *)in + i, in[i], i);
    foreach (i, 0, n) out[1000 + i] = (int)(XXH64(in + i, in[i], 7) >> 20);
    foreach (i, 0, n) out[2000 + i] = (int)XXH3_64bits(in + i, in[i] * 3);
    return 0;
}

TRIAL(xxhash_with_a_state) {
    foreach (i, 0, n) {
        XXH32_state_t state;
        XXH32_reset(&state, i);
        for (int k = 0; k < in[i] % 4; k++) XXH32_update(&state, in + i + k, in[i + k] % 23);
        out[i] = (int)XXH32_digest(&state);
    }
    return 0;
}

TRIAL(stb_perlin) {
    foreach (i, 0, n) {
        float x = real[i] * 0.37f, y = real[i + 1] * 0.11f;
        out[i] = bits_of(stb_perlin_fbm_noise3(x, y, 0.5f, 2, 0.5f, in[i] % 4));
        out[1000 + i] = bits_of(stb_perlin_noise3_wrap_nonpow2(x, y, 1.5f, in[i] % 7, 5, 0, i));
    }
    return 0;
}

TRIAL(stb_divide) {
    foreach (i, 0, n) {
        int divisor = in[i + 1] % 19 - 9;
        if (divisor) out[i] = stb_div_floor(in[i] - 50, divisor) * 99 + stb_mod_eucl(-i, divisor);
    }
    return 0;
}

TRIAL(stb_dxt) {
    unsigned char pixels[ROOM];
    for (int i = 0; i < ROOM; i++) pixels[i] = (unsigned char)(in[i] + i / 16 * 9);
    foreach (i, 0, n / 5)
        stb_compress_dxt_block((unsigned char *)(out + 4 * i), pixels + 64 * i, i % 2,
                               STB_DXT_NORMAL);
    return 0;
}

TRIAL(stb_sprintf) {
    foreach (i, 0, n) stbsp_snprintf((char *)(out + 4 * i), 16, "%x %.2f", in[i], real[i]);
    return 0;
}

TRIAL(cglm) {
    mat4 view;
    glm_lookat((vec3){1, 2, 3}, GLM_VEC3_ZERO, GLM_YUP, view);
    foreach (i, 0, n) {
        vec3 point = {real[i], real[i + 1], real[i + 2]}, turned;
        versor turn = {real[i + 3], 1, real[i + 4], 2};
        mat4 model, both, inverse;
        glm_quat_normalize(turn);
        glm_quat_mat4(turn, model);
        glm_translate(model, point);
        glm_mat4_mul(view, model, both);
        glm_mat4_inv(both, inverse);
        glm_mat4_mulv3(inverse, point, 1, turned);
        glm_vec3_normalize(turned);
        float distance = -1;
        glm_ray_triangle(GLM_VEC3_ZERO, turned, (vec3){-9, -9, 1}, (vec3){9, -9, 2},
                         (vec3){0, 9, 3}, &distance);
        out[i] = bits_of(turned[i % 3]) ^ bits_of(distance);
    }
    return 0;
}
