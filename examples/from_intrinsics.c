/* Ports a loop from AVX2 intrinsics, and times both: which of many points is nearest to a place?
 *
 *     lockstep gcc -O2 -march=x86-64-v3 -ffp-contract=off from_intrinsics.c -o from_intrinsics
 *     ./from_intrinsics
 *
 * Without contraction, both round alike and so find the same points. */
#include <immintrin.h>
#include <lockstep.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { POINTS = 4003, PLACES = 20000, ROUNDS = 3 };

static float squared_length(float x, float y) { return x * x + y * y; }

/* Before: a loop of eight lanes, a merge of the lanes, and a loop for the rest. For AVX2 alone. */
static int nearest_by_intrinsics(int count, const float *xs, const float *ys, float x, float y) {
    __m256 least = _mm256_set1_ps(INFINITY);
    __m256i indices = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), nearest = _mm256_set1_epi32(-1);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 dx = _mm256_sub_ps(_mm256_loadu_ps(xs + i), _mm256_set1_ps(x));
        __m256 dy = _mm256_sub_ps(_mm256_loadu_ps(ys + i), _mm256_set1_ps(y));
        __m256 distance = _mm256_add_ps(_mm256_mul_ps(dx, dx), _mm256_mul_ps(dy, dy));
        __m256 is_nearer = _mm256_cmp_ps(distance, least, _CMP_LT_OQ);
        least = _mm256_min_ps(distance, least);
        nearest = _mm256_blendv_epi8(nearest, indices, _mm256_castps_si256(is_nearer));
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32(8));
    }

    float distances[8], best = INFINITY;
    int candidates[8], found = -1;
    _mm256_storeu_ps(distances, least);
    _mm256_storeu_si256((__m256i *)candidates, nearest);
    for (int lane = 0; lane < 8; lane++)
        if (distances[lane] < best || (distances[lane] == best && candidates[lane] < found))
            best = distances[lane], found = candidates[lane];

    for (; i < count; i++) {
        float distance = squared_length(xs[i] - x, ys[i] - y);
        if (distance < best) best = distance, found = i;
    }
    return found;
}

/* After: only the loop for the rest remains. It is for any processor, and ties fall as in C. */
__spmd static int nearest_by_lockstep(int count, const float *xs, const float *ys, float x,
                                      float y) {
    float best = INFINITY;
    int found = -1;
    foreach (i, 0, count) {
        float distance = squared_length(xs[i] - x, ys[i] - y);
        if (distance < best) best = distance, found = i;
    }
    return found;
}

typedef int search(int count, const float *xs, const float *ys, float x, float y);

/* Gives the milliseconds of the fastest round. */
static double search_all(search *nearest, const float *xs, const float *ys, int *found) {
    double fastest = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        for (int i = 0; i < PLACES; i++)
            found[i] = nearest(POINTS, xs, ys, (float)(i % 197), 0.01f * (float)i);
        double milliseconds = 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
        if (milliseconds < fastest) fastest = milliseconds;
    }
    return fastest;
}

int main(void) {
    static float xs[POINTS], ys[POINTS];
    for (int i = 0; i < POINTS; i++) xs[i] = (float)(i * 37 % 199), ys[i] = (float)(i * i % 211);

    static int before[PLACES], after[PLACES];
    printf("intrinsics %.1f ms | ", search_all(nearest_by_intrinsics, xs, ys, before));
    printf("Lockstep %.1f ms\n", search_all(nearest_by_lockstep, xs, ys, after));

    int same = 0;
    for (int i = 0; i < PLACES; i++) same += before[i] == after[i];
    printf("%d of %d answers are the same\n", same, PLACES);
    return same == PLACES ? EXIT_SUCCESS : EXIT_FAILURE;
}
