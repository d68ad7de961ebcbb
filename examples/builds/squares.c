/* The program that each build file in this folder builds. It needs the plugin for its lanes, and
 * the runtime for its threads. */
#include <lockstep.h>
#include <stdio.h>

__spmd static long sum_of_squares(int n) {
    long sum = 0;
    parallel_foreach (i, 0, n) sum += (long)i * i;
    return sum;
}

__spmd static int lanes(void) { return ls_gang_size(); }

int main(void) {
    printf("%ld, on %s\n", sum_of_squares(100000), lanes() > 1 ? "several lanes" : "one lane");
    return 0;
}
