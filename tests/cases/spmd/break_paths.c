/* The code before a break runs in its round of the loop: a vote there sees only the lanes that
   leave in that round, and a __uniform counter is still uniform. */
#include <lockstep.h>
#include <stdio.h>

__spmd int find(int n, const int *wanted, int *found) {
    __varying int broken = 0;
    foreach (i, 0, n) {
        for (__uniform int round = 0; round < 6; round++) {
            if (wanted[i] == round) {
                found[i] = round + 1;
                if (ls_reduce_max(wanted[i]) != ls_reduce_min(wanted[i])) broken = 1;
                break;
            }
        }
    }
    return ls_any(broken);
}

int main(void) {
    enum { N = 101 };
    int wanted[N], found[N] = {0}, sum = 0;
    for (int i = 0; i < N; i++) wanted[i] = i * 5 % 7;
    int broken = find(N, wanted, found);
    for (int i = 0; i < N; i++) sum += found[i] * i;
    printf("%d %d\n", broken, sum);
    return 0;
}
