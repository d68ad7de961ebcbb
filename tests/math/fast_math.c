/* The user's flags do not reach into the library, whose reductions reassociation would undo.
 * RUN: %compile -O2 -ffast-math -fshort-wchar %s -lm -o %t
 * RUN: env LOCKSTEP_ISA=sse2 %t && %t
 */
#include <lockstep.h>
#include <math.h>

enum { COUNT = 1000 };
static float x[COUNT], results[5][COUNT];

__spmd static void evaluate(void) {
    foreach (i, 0, COUNT) {
        results[0][i] = expf(x[i]);
        results[1][i] = logf(x[i]);
        results[2][i] = powf(1.4f, x[i]);
        results[3][i] = sinf(x[i]);
        results[4][i] = floorf(x[i]);
    }
}

int main(void) {
    for (int i = 0; i < COUNT; i++) x[i] = 0.0837f * (float)(i + 1);
    evaluate();
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        double expected[] = {exp(x[i]), log(x[i]), pow(1.4f, x[i]), sin(x[i]), floor(x[i])};
        for (int f = 0; f < 5; f++)
            wrong += fabs(results[f][i] - expected[f]) > 3.5 * 0x1p-23 * fabs(expected[f]);
    }
    return wrong != 0;
}
