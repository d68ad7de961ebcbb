/* Calls library.c through its header, as C and as C++. */
#include "library.h"
#include "shapes.h"

#include <stdio.h>

int main(void) {
    float in[] = {1, 2}, out[2];
    point points[] = {{1, 2}, {3, 6}};
    struct flags flags = {'a', 5, -3, -(1LL << 50), 4};
    struct tight tight[] = {{1, 0.5, true}, {7, 2, false}};
    struct spaced spaced = {0, 8};
    series all = {2, in, NULL, LARGE, {0}};
    combine(2, MODE_SCALE, 3, in, out);
    odd_layouts(&flags, 2, tight, &spaced);
    printf("%g %g %g\n", out[1], centre(2, points, points[0]).y, total_of(&all));
    printf("%d %lld %g %g %g\n", flags.offset, (long long)flags.far >> 50, tight[0].value,
           tight[1].value, spaced.value);
    return 0;
}
