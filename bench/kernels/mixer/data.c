#include "bench.h"

void mixer(int frames, int tracks, const void *in, const void *gain, void *out);

enum { TRACKS = 6, FRAME_BYTES = 4 };

static int frames;
static uint8_t *in, *gain, *out;

void bench_setup(bool large) {
    frames = large ? 96001 : 441;
    in = bench_bytes((size_t)FRAME_BYTES * TRACKS * frames);
    gain = bench_bytes((size_t)FRAME_BYTES * TRACKS);
    out = bench_output(BENCH_U8, (size_t)FRAME_BYTES * frames, BENCH_EXACT);
}

void bench_run(void) { mixer(frames, TRACKS, in, gain, out); }
