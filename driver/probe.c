/* The program that `lockstep doctor` builds and runs with each compiler. */
#include <lockstep.h>
#include <stdio.h>

enum { COUNT = 64 };

__spmd static int counts_on_lanes(void) {
    int sum = 0;
    parallel_foreach (i, 0, COUNT) sum += i;
    return sum == COUNT * (COUNT - 1) / 2 && ls_gang_size() > 1;
}

__kernel static void number(int *out) { out[ls_global_id(0)] = ls_global_id(0); }

static const char *try_device(ls_device *device) {
    int numbers[COUNT], *buffer = device ? ls_alloc(device, sizeof numbers) : NULL;
    if (!buffer || ls_launch(device, ls_grid1(COUNT, 0), number(buffer)) != LS_OK ||
        ls_copy(device, numbers, buffer, sizeof numbers) != LS_OK)
        return ls_last_error();
    ls_free(device, buffer);
    return numbers[COUNT - 1] == COUNT - 1 ? "works" : "gives a wrong result";
}

static void print_instruction_sets(void) {
#ifdef __x86_64__
    printf("  instruction sets: sse2%s%s%s\n", __builtin_cpu_supports("x86-64-v2") ? " sse4" : "",
           __builtin_cpu_supports("x86-64-v3") ? " avx2" : "",
           __builtin_cpu_supports("x86-64-v4") ? " avx512" : "");
#else
    puts("  instruction sets: neon");
#endif
}

int main(int count, char **arguments) {
    if (count != 2 || !counts_on_lanes()) return 1;
    printf("%s: works\n", arguments[1]);
    print_instruction_sets();
    static const char *const names[] = {"cpu", "cuda", "hip"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ls_device *device = ls_device_open(names[i]);
        printf("  device %s: %s\n", names[i], try_device(device));
        if (device) ls_device_close(device);
    }
    return 0;
}
