/* Each lane runs a state machine over its own string (a signed decimal with an optional fraction
   and suffix); the strings differ in length, and the last one ends at an unmapped page. */
#define _DEFAULT_SOURCE
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEED 883
#include "../data.h"

enum state { START, SIGN, WHOLE, POINT, FRACTION, SUFFIX };
struct number {
    int thousandths, error_at;
};

static struct number parse(const char *text) {
    enum state state = START;
    int value = 0, scale = 100, negative = 0;
    for (const char *p = text;; p++) {
        char c = *p;
        int digit = c >= '0' && c <= '9';
        switch (state) {
        case START:
            if (c == ' ') continue;
            if (c == '-' || c == '+') {
                negative = c == '-';
                state = SIGN;
                continue;
            }
            /* fall through */
        case SIGN:
            if (!digit) break;
            state = WHOLE;
            /* fall through */
        case WHOLE:
            if (digit && value < 10000000) {
                value = value * 10 + (c - '0') * 1000;
                continue;
            }
            if (c == '.') {
                state = POINT;
                continue;
            }
            goto ending;
        case POINT:
            if (!digit) break;
            state = FRACTION;
            /* fall through */
        case FRACTION:
            if (digit) {
                value += (c - '0') * scale;
                scale /= 10;
                continue;
            }
        ending:
            if (c == '%') {
                value /= 100;
                state = SUFFIX;
                continue;
            }
            /* fall through */
        case SUFFIX:
            if (c == 0) return (struct number){negative ? -value : value, -1};
        }
        return (struct number){0, (int)(p - text)};
    }
}

__spmd int parse_all(int n, const char *pool, const int *start, struct number *out) {
    int good = 0;
    foreach (i, 0, n) {
        out[i] = parse(pool + start[i]);
        good += out[i].error_at < 0;
    }
    return good;
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

/* Zeroed memory whose last byte is followed by a page that cannot be touched. */
static void *guarded(size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), span = (bytes + page - 1) / page * page;
    char *p = mmap(NULL, span + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED || mprotect(p + span, page, PROT_NONE)) exit(2);
    return p + span - bytes;
}

int main(void) {
    static const char alphabet[] = "0123456789012345678901234..-+ %x";
    static char text[N * 10];
    static int start[N];
    static struct number out[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        int used = 0;
        for (int i = 0; i < n; i++) {
            start[i] = used;
            for (int left = rnd() % 9; left > 0; left--) text[used++] = alphabet[rnd() % 32];
            text[used++] = 0;
        }
        int good = parse_all(n, memcpy(guarded(used), text, used), start, out);
        printf("%d: %d good, %08x\n", n, good, hash(out, sizeof out));
    }
    return 0;
}
