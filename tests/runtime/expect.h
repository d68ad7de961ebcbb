/* Checks for test programs: the first that fails says where and why, and ends the program. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define EXPECT(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))
#define EXPECT_OK(call) EXPECT((call) == LS_OK)
#define EXPECT_MESSAGE(text) EXPECT(strstr(ls_last_error(), text))
#define EXPECT_FAILS(call, status, text) (EXPECT((call) == (status)), EXPECT_MESSAGE(text))
#define EXPECT_AT(index, got, want) expect_at(__LINE__, #got, index, got, want)

static inline void give_up(int line, const char *what) {
    printf("line %d: expected %s; the last error is: %s\n", line, what, ls_last_error());
    exit(1);
}

static inline void expect_at(int line, const char *what, int index, long long got, long long want) {
    if (got == want) return;
    printf("line %d: at %d, %s is %lld, not %lld\n", line, index, what, got, want);
    exit(1);
}

#endif
