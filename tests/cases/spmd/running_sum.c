/* An outer integer that is updated and also read has its serial value: compaction with a
   post-increment, and offsets taken before and after the update. */
#define _DEFAULT_SOURCE
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEED 691
#include "../data.h"

__spmd int keep_some(int n, const int *in, int *out) {
    int count = 0;
    foreach (i, 0, n)
        if (in[i] % 3 != 0) out[count++] = in[i];
    return count;
}

__spmd int64_t offsets(int n, const int *length, int64_t *start, int64_t *end) {
    int64_t total = 4294967000;
    foreach (i, 0, n) {
        start[i] = total;
        if (length[i] > 800) continue;
        total += length[i];
        end[i] = total;
    }
    return total;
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
    static int in[N];
    static int64_t start[N], end[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        int kept = 0;
        for (int i = 0; i < n; i++) in[i] = rnd() % 1000, kept += in[i] % 3 != 0;
        int *out = guarded(kept * sizeof *out);
        int count = keep_some(n, in, out);
        long long total = offsets(n, in, start, end);
        printf("%d: %d %08x %lld %08x %08x\n", n, count, hash(out, kept * sizeof *out), total,
               hash(start, sizeof start), hash(end, sizeof end));
    }
    return 0;
}
