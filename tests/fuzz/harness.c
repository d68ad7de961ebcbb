/* Runs each program on several sizes, and prints its seed with a hash of all that it wrote. */
#include "harness.h"
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARRAYS = 32, SLOT_BYTES = 1 << 19, GUARD_BYTES = 1 << 16, MARGIN = 256, SECONDS = 20 };

struct array {
    int key;
    enum element element;
    size_t size, bytes;
    /* `start` to `end` holds the array, and a margin on its unguarded side. */
    unsigned char *start, *data, *end;
};

static struct {
    unsigned char *slots;
    struct array arrays[MOST_ARRAYS];
    int array_count;
    uint64_t trial, hash, tallied;
} state;

static uint64_t mixed(uint64_t x) {
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15 + 1;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
    return x ^ x >> 32;
}

uint32_t scramble(uint32_t value) { return (uint32_t)mixed(value); }
void observe_integer(uint64_t value) { state.hash = mixed(state.hash ^ value); }
void tally(uint32_t value) { __atomic_fetch_add(&state.tallied, mixed(value), __ATOMIC_RELAXED); }

static void observe_bits(double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    observe_integer(bits);
}

/* A reduction may pick either zero. */
void observe_float(double value) { observe_bits(value == 0 ? 0 : value); }

uint32_t sum_varargs(int count, ...) {
    va_list values;
    va_start(values, count);
    uint32_t sum = 0;
    while (count--) sum = sum * 3 + va_arg(values, uint32_t);
    va_end(values);
    return sum;
}

static uint64_t random_integer(uint64_t random, size_t size) {
    uint64_t top = (uint64_t)1 << (8 * size - 1), edges[] = {0, -1, top, top - 1};
    return random % 8 < 4   ? random / 8 % 24 - 4
           : random % 8 < 7 ? mixed(random)
                            : edges[random / 8 % 4];
}

static double random_float(uint64_t random) {
    static const double edges[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e30, 1e-40, 16777217};
    if (random % 32 == 0) return edges[random / 32 % 8];
    return (double)((int)(random / 32 % 2001) - 1000) / (random % 2 ? 100 : 4);
}

static void fill(unsigned char *to, const struct array *array, enum contents contents,
                 uint64_t random) {
    double real = contents == SMALL ? (double)(random % 7 + 1) : random_float(random);
    uint64_t whole = contents == SMALL ? random % 8 : random_integer(random, array->size % 16);
    struct record record = {real, (float)random_float(mixed(random)), (int32_t)whole};
    switch (array->element) {
    case INTEGER: memcpy(to, &whole, array->size); break;
    case BOOLEAN: *to = random & 1; break;
    case FLOAT: memcpy(to, &(float){(float)real}, sizeof(float)); break;
    case DOUBLE: memcpy(to, &real, sizeof real); break;
    case RECORD:
        memcpy(to, &record, sizeof record);
        for (size_t at = offsetof(struct record, pair); at < sizeof record; at++)
            to[at] = (unsigned char)mixed(random + at);
    }
}

static void shuffle(int32_t *numbers, long length, uint64_t random) {
    for (long i = 0; i < length; i++) {
        long other = (long)(mixed(random + i) % (i + 1));
        numbers[i] = numbers[other];
        numbers[other] = (int32_t)i;
    }
}

static unsigned char *slot(int number) {
    return state.slots + GUARD_BYTES + (size_t)number * (SLOT_BYTES + GUARD_BYTES);
}

void *guarded_array(int key, enum element element, size_t size, long length, enum contents contents,
                    int is_writable) {
    for (int i = 0; i < state.array_count; i++)
        if (state.arrays[i].key == key) return state.arrays[i].data;
    size_t bytes = length > 0 ? length * size : 0;
    assert(state.array_count < MOST_ARRAYS && bytes + MARGIN <= SLOT_BYTES);
    unsigned char *first = slot(state.array_count);
    struct array *array = &state.arrays[state.array_count++];
    uint64_t random = mixed(state.trial + key);
    int is_guarded_below = random % 4 == 0;
    *array = (struct array){key, element, size, bytes};
    array->start = is_guarded_below ? first : first + SLOT_BYTES - bytes - MARGIN;
    array->data = is_guarded_below ? first : array->start + MARGIN;
    array->end = array->start + bytes + MARGIN;

    mprotect(first, SLOT_BYTES, PROT_READ | PROT_WRITE);
    memset(array->start, 0x5a, bytes + MARGIN);
    for (long i = 0; i < length; i++)
        fill(array->data + i * size, array, contents, mixed(random + i));
    if (contents == PERMUTATION) shuffle((int32_t *)array->data, length, random);
    if (!is_writable) mprotect(first, SLOT_BYTES, PROT_READ);
    return array->data;
}

static void observe_element(const struct array *array, const unsigned char *at) {
    size_t skipped = array->size;
    if (array->element == FLOAT) {
        observe_bits(*(const float *)at);
    } else if (array->element == DOUBLE) {
        observe_bits(*(const double *)at);
    } else if (array->element == RECORD) {
        observe_bits(((const struct record *)at)->d);
        observe_bits(((const struct record *)at)->x);
        skipped = offsetof(struct record, k);
    } else {
        skipped = 0;
    }
    for (size_t i = skipped; i < array->size; i++) observe_integer(at[i]);
}

/* The order in which arguments are evaluated, and so that of the arrays, is the compiler's. */
static uint64_t hash_of_array(const struct array *array) {
    state.hash = array->key;
    for (size_t at = 0; at < array->bytes; at += array->size)
        observe_element(array, array->data + at);
    const unsigned char *margin = array->data == array->start ? array->end - MARGIN : array->start;
    for (int i = 0; i < MARGIN; i++) observe_integer(margin[i]);
    return state.hash;
}

static void run_trials(long seed, program *run) {
    static const int shapes[][2] = {{0, 3},  {1, 1},  {3, 1},  {5, 3}, {16, 4},
                                    {67, 1}, {19, 7}, {2, 37}, {67, 5}};
    static const int distances[] = {0, 1, 2, 3, 5, 8, 17, 33, 70};
    state.slots = mmap(NULL, (size_t)(MOST_ARRAYS + 1) * (SLOT_BYTES + GUARD_BYTES), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(state.slots != MAP_FAILED);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        uint64_t random = state.trial = mixed(seed * 100 + i);
        int width = shapes[i][0], height = shapes[i][1], n = width * height;
        int q = distances[random % 9] % (n > 133 ? 9 : 71);
        state.array_count = 0;
        run(n, width, height, q, (int64_t)random_integer(random >> 8, 8),
            (float)random_float(random >> 16));
        uint64_t sum = state.hash + state.tallied;
        for (int k = 0; k < state.array_count; k++) sum += hash_of_array(&state.arrays[k]);
        state.hash = sum;
    }
}

/* In a process of its own, so that one program's crash does not hide the others. */
void run_program(long seed, program *run) {
    if (fork() == 0) {
        alarm(SECONDS);
        run_trials(seed, run);
        dprintf(STDOUT_FILENO, "%ld %016llx\n", seed, (unsigned long long)state.hash);
        _exit(0);
    }
    int status = 0;
    wait(&status);
    if (WIFSIGNALED(status)) dprintf(STDOUT_FILENO, "%ld %s\n", seed, strsignal(WTERMSIG(status)));
}

/* The programs have run by now, as constructors. */
int main(void) { return 0; }
