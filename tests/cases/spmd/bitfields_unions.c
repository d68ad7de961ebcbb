/* Bit-fields keep their neighbours and their sign; a union and memcpy reinterpret each lane's own
 * bytes. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SEED 202
#include "../data.h"

struct packet {
    unsigned kind : 3;
    signed int delta : 7;
    unsigned seen : 1;
    unsigned count : 21;
};
union word {
    float f;
    uint32_t u;
    uint8_t byte[4];
};

__spmd void update(int n, struct packet *p, const float *f, uint32_t *out) {
    foreach (i, 0, n) {
        if (p[i].delta < 0) {
            p[i].kind += 5;
            p[i].delta /= 2;
        } else if (p[i].kind & 1) {
            p[i].seen = !p[i].seen;
            p[i].count -= 1000;
        }
        union word w = {.f = f[i]};
        w.byte[p[i].kind & 3] ^= 0x21;
        uint16_t halves[2];
        memcpy(halves, &w, sizeof halves);
        out[i] = w.u + halves[i & 1];
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static struct packet p[N];
    static float f[N];
    static uint32_t out[N];
    static int fields[N][4];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) {
            uint32_t r = rnd();
            p[i] = (struct packet){r & 7, (int)(r >> 3 & 127) - 64, r >> 10 & 1, r >> 21};
            f[i] = rnd() % 9999 / 7.0f;
        }
        update(n, p, f, out);
        for (int i = 0; i < N; i++)
            memcpy(fields[i], (int[]){p[i].kind, p[i].delta, p[i].seen, p[i].count},
                   sizeof fields[i]);
        printf("%d: %08x %08x\n", n, hash(fields, sizeof fields), hash(out, sizeof out));
    }
    return 0;
}
