/* What the kernel programs share. Each stops at its first fault. */
#ifndef CASES_DEVICE_H
#define CASES_DEVICE_H

#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>

static ls_device *dev;

static inline void must(int good) {
    if (good) return;
    printf("error: %s\n", ls_last_error());
    exit(1);
}

static inline void *upload(const void *from, size_t bytes) {
    void *p = ls_alloc(dev, bytes);
    must(p != NULL && ls_copy(dev, p, from, bytes) == LS_OK);
    return p;
}

static inline void expect(const char *what, int at, long long got, long long want) {
    if (got == want) return;
    printf("%s[%d] is %lld, not %lld\n", what, at, got, want);
    exit(1);
}

#endif
