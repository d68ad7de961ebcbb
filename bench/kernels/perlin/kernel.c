/* Octaves of gradient noise: chains of look-ups in a small table. */
#include <lockstep.h>
#include <math.h>

/* A permutation of 0..255. */
static const int table[256] = {
    91,  111, 185, 113, 105, 204, 112, 225, 71,  218, 35,  104, 43,  224, 44,  132, 214, 147, 16,
    138, 62,  109, 179, 42,  171, 48,  2,   154, 217, 158, 14,  249, 181, 183, 141, 60,  241, 63,
    81,  173, 0,   240, 190, 8,   57,  195, 99,  64,  222, 191, 96,  172, 76,  209, 182, 36,  155,
    84,  174, 12,  148, 4,   140, 203, 53,  10,  200, 72,  139, 124, 193, 27,  51,  117, 242, 5,
    247, 153, 11,  110, 230, 28,  212, 13,  142, 208, 100, 93,  199, 78,  130, 74,  114, 207, 26,
    38,  75,  50,  233, 21,  37,  221, 120, 245, 226, 151, 162, 135, 196, 177, 144, 67,  232, 168,
    186, 34,  126, 170, 90,  136, 235, 94,  213, 32,  239, 176, 133, 127, 79,  166, 24,  59,  92,
    54,  39,  194, 146, 6,   61,  68,  122, 47,  205, 210, 52,  253, 123, 189, 178, 236, 131, 244,
    85,  1,   164, 159, 251, 115, 216, 33,  180, 30,  246, 149, 7,   137, 23,  220, 161, 184, 229,
    29,  9,   255, 223, 125, 228, 107, 128, 143, 234, 165, 252, 18,  150, 69,  238, 22,  145, 98,
    106, 254, 25,  134, 66,  121, 83,  15,  198, 49,  197, 31,  157, 80,  201, 188, 95,  119, 248,
    41,  97,  116, 101, 56,  88,  215, 86,  187, 40,  58,  129, 108, 227, 219, 250, 211, 192, 65,
    17,  77,  87,  169, 163, 19,  156, 175, 73,  70,  45,  152, 89,  243, 102, 46,  206, 231, 160,
    103, 202, 82,  167, 3,   20,  118, 237, 55,
};

static int hash(int n) { return table[n & 255]; }
static float smooth(float t) { return t * t * t * (t * (6 * t - 15) + 10); }
static float mix(float a, float b, float t) { return a + t * (b - a); }

/* The dot product of (x, y, z) with one of twelve edge directions. */
static float slope(int code, float x, float y, float z) {
    int plane = code & 12;
    float a = plane == 8 ? y : x, b = plane == 0 ? y : z;
    return (code & 1 ? -a : a) + (code & 2 ? -b : b);
}

static float noise(float x, float y, float z) {
    float x0 = floorf(x), y0 = floorf(y), z0 = floorf(z);
    int i = x0, j = y0, k = z0;
    x -= x0, y -= y0, z -= z0;
    int h0 = hash(i) + j, h1 = hash(i + 1) + j;
    int h00 = hash(h0) + k, h01 = hash(h0 + 1) + k, h10 = hash(h1) + k, h11 = hash(h1 + 1) + k;
    float u = smooth(x), v = smooth(y), w = smooth(z);
    float e00 = mix(slope(hash(h00), x, y, z), slope(hash(h00 + 1), x, y, z - 1), w);
    float e01 = mix(slope(hash(h01), x, y - 1, z), slope(hash(h01 + 1), x, y - 1, z - 1), w);
    float e10 = mix(slope(hash(h10), x - 1, y, z), slope(hash(h10 + 1), x - 1, y, z - 1), w);
    float e11 =
        mix(slope(hash(h11), x - 1, y - 1, z), slope(hash(h11 + 1), x - 1, y - 1, z - 1), w);
    return mix(mix(e00, e01, v), mix(e10, e11, v), u);
}

__spmd void perlin(int w, int h, float pitch, float depth, int octaves, float *image) {
    foreach_2d (y, 0, h, x, 0, w) {
        float sum = 0, frequency = 1, amplitude = 1;
        for (int octave = 0; octave < octaves; octave++) {
            sum +=
                amplitude * noise(x * pitch * frequency, y * pitch * frequency, depth * frequency);
            frequency *= 2;
            amplitude *= 0.5f;
        }
        image[y * w + x] = sum;
    }
}
