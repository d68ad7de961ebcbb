/* With no ISA named, each processor runs the best level that it and its system support.
 * RUN: %compile -O2 %s -o %t && nm %t > %t.symbols
 * DEFINE: %{run} = %t %t.symbols 2>/dev/null | FileCheck %s --match-full-lines -D
 *
 * RUN: %{run}LEVEL=%best_isa
 * RUN: qemu-x86_64 -cpu qemu64 %{run}LEVEL=sse2
 * RUN: qemu-x86_64 -cpu core2duo %{run}LEVEL=sse2
 * RUN: qemu-x86_64 -cpu Nehalem %{run}LEVEL=sse4
 * RUN: qemu-x86_64 -cpu SandyBridge %{run}LEVEL=sse4
 * RUN: qemu-x86_64 -cpu Haswell %{run}LEVEL=avx2
 * RUN: qemu-x86_64 -cpu Haswell,-fma %{run}LEVEL=sse4
 * RUN: qemu-x86_64 -cpu Haswell,-xsave %{run}LEVEL=sse4
 *
 * LOCKSTEP_ISA lowers the pick, and never raises it.
 * RUN: env LOCKSTEP_ISA=sse2 qemu-x86_64 -cpu Haswell %{run}LEVEL=sse2
 * RUN: env LOCKSTEP_ISA=sse4 qemu-x86_64 -cpu Haswell %{run}LEVEL=sse4
 * RUN: env LOCKSTEP_ISA=avx512 qemu-x86_64 -cpu Nehalem %{run}LEVEL=sse4
 * RUN: env LOCKSTEP_ISA=mmx qemu-x86_64 -cpu Haswell %{run}LEVEL=avx2
 *
 * Of a list, it is the best that runs; the lowest is the last resort.
 * RUN: %compile -O0 %isa=avx512,sse4 %s -o %t && nm %t > %t.symbols
 * RUN: qemu-x86_64 -cpu Haswell %{run}LEVEL=sse4
 * RUN: env LOCKSTEP_ISA=sse2 qemu-x86_64 -cpu Haswell %{run}LEVEL=sse4
 *
 * CHECK: 1 2.5 [[LEVEL]]
 * CHECK-NEXT: 2 3.5 [[LEVEL]]
 */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uintptr_t caller;

/* The assembly keeps it out of the SPMD code. */
__attribute__((noinline)) static void note_caller(void) {
    __asm__("");
    caller = (uintptr_t)__builtin_return_address(0);
}

/* The first call must keep its arguments while it picks, and all levels share the static. */
__spmd static double probe(double x, int *count) {
    static int calls;
    note_caller();
    *count = ++calls;
    return x + 0.5;
}

/* Prints the last part of the name of the function that holds `caller`. */
static int print_level(const char *symbols) {
    FILE *file = fopen(symbols, "r");
    if (!file) return EXIT_FAILURE;
    char line[512], nearest[512] = ".";
    uintptr_t own = 0, best = 0;
    while (fgets(line, sizeof line, file))
        if (strstr(line, " T main\n")) own = strtoul(line, NULL, 16);
    int main(int, char **);
    uintptr_t wanted = caller - (uintptr_t)main + own;
    fseek(file, 0, SEEK_SET);
    while (fgets(line, sizeof line, file)) {
        uintptr_t address = strtoul(line, NULL, 16);
        if (address > wanted || address < best || !strchr(line, '.')) continue;
        best = address;
        memcpy(nearest, line, sizeof line);
    }
    fputs(strrchr(nearest, '.') + 1, stdout);
    return fclose(file);
}

int main(int argc, char **argv) {
    for (int i = 2; i < 4 && argc == 2; i++) {
        int count;
        double result = probe(i, &count);
        printf("%d %g ", count, result);
        if (print_level(argv[1]) != 0) return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
