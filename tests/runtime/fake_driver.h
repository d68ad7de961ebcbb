/* What a test can set and see of a stand-in for a GPU's driver. */
#ifndef TESTS_FAKE_DRIVER_H
#define TESTS_FAKE_DRIVER_H

enum {
    FAKE_DEVICES = 2,
    FAKE_MULTIPROCESSORS = 10,
    FAKE_MEMORY = 1 << 20,
    FAKE_SHARED_BYTES = 100 << 10
};

struct fake_driver {
    /* Each call of this function fails with this result. */
    const char *failing;
    unsigned failure;
    /* The largest group of a function whose registers were not limited. */
    int largest_group;

    /* What is held at present. */
    int contexts, modules, buffers, streams;
    /* A switch is one of the thread's context or device. */
    int loads, launches, early_launches, waits, switches;

    struct fake_launch {
        int device, architecture, count[3], size[3], shared_bytes;
        void *stream;
        char symbol[64];
        unsigned char arguments[4096];
    } launch;
};

extern struct fake_driver fake;

#endif
