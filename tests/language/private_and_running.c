/* Outer locals that are private to an iteration, and running sums. */
// RUN: %same_as_plain -O2 -ffp-contract=off
#include "trial.h"

struct point {
    float x, y, z;
};

static void split(int value, int *high, int *low) { *high = value / 10, *low = value % 10; }
static __attribute__((noinline)) void fill(int *to, int count, int from) {
    for (int k = 0; k < count; k++) to[k] = from + k;
}

TRIAL(declared_at_the_top) {
    int j, k, high, low, last = -1;
    float t;
    struct point p, q;
    foreach (i, 0, n) {
        split(in[i], &high, &low);
        p.x = real[i], p.y = high, p.z = low;
        q = p;
        for (j = 0, t = 0; j < high; j++)
            for (k = 0; k < low; k++) t += q.x + q.z;
        out[i] = (int)(t * 4);
        if (low == 7) last = i;
    }
    return n ? last + j * 1000 + q.y : last;
}

TRIAL(bit_fields_at_the_top) {
    struct {
        unsigned low : 4, high : 5;
    } digits = {0};
    union {
        uint32_t word;
        uint8_t bytes[4];
    } pixel;
    foreach (i, 0, n) {
        digits.low = in[i] % 10, digits.high = in[i] / 10;
        out[i] = digits.high - digits.low;
    }
    foreach (i, 0, n) {
        pixel.bytes[0] = pixel.bytes[2] = in[i], pixel.bytes[1] = i, pixel.bytes[3] = 1;
        out[1000 + i] = pixel.word;
    }
    return digits.high;
}

struct padded {
    int pair[2];
    float triple[3];
    short last;
};

static struct padded bumped(struct padded value) {
    if (value.last % 2) value.pair[value.last % 4 / 2] += (int)value.triple[1];
    return value;
}

TRIAL(struct_parameter_with_padding) {
    foreach (i, 0, n)
        if (in[i] > 9)
            out[i] = bumped((struct padded){{i}, {0, real[i]}, (short)in[i]}).pair[i % 2];
    return 0;
}

TRIAL(assigned_on_some_paths) {
    int t;
    float kept = -1;
    foreach (i, 0, n) {
        if (in[i] > 50) {
            t = in[i] * 3;
            out[i] = t;
            kept = real[i];
        }
    }
    return kept;
}

TRIAL(arrays_at_the_top) {
    int window[9], sorted[9], digits[4];
    foreach (i, 0, n) {
        for (int k = 0; k < 9; k++) window[k] = in[i + k];
        memcpy(sorted, window, sizeof window);
        for (int a = 1; a < 9; a++)
            for (int b = a; b > 0 && sorted[b] < sorted[b - 1]; b--) {
                int t = sorted[b];
                sorted[b] = sorted[b - 1], sorted[b - 1] = t;
            }
        memset(digits, 0, sizeof digits);
        for (int k = 0; k < 9; k++) digits[window[k] % 4]++;
        out[i] = sorted[4] * 100 + digits[in[i] % 4];
    }
    return n ? sorted[0] + digits[1] : 0;
}

TRIAL(stack_at_the_top) {
    int stack[32], depth;
    foreach (i, 0, n) {
        depth = 0;
        for (int rest = in[i]; rest; rest /= 2) stack[depth++] = rest % 3;
        while (depth) out[i] = out[i] * 3 + stack[--depth];
    }
    return 0;
}

TRIAL(buffer_filled_by_a_call) {
    char text[16];
    int run[8];
    foreach (i, 0, n) {
        snprintf(text, sizeof text, "%d", in[i] * i);
        fill(run, 8, in[i]);
        out[i] = (int)strlen(text) * 1000 + text[0] + run[i % 8];
    }
    return 0;
}

TRIAL(scratch_of_unknown_size) {
    int length = n % 5 + 2, scratch[length];
    int *heap = malloc(length * sizeof *heap);
    foreach (i, 0, n) {
        for (int k = 0; k < length; k++) scratch[k] = in[i + k];
        for (int k = 0; k < length; k++) heap[k] = scratch[length - 1 - k] * k;
        out[i] = heap[in[i] % length];
    }
    free(heap);
    return 0;
}

TRIAL(arrays_under_threads) {
    unsigned t[5] = {0};
    parallel_foreach (i, 0, n) {
        for (int k = 0; k < 5; k++) t[k] = in[i] + k;
        for (int j = 0; j < in[i] % 5; j++) t[j] ^= t[3];
        out[i] = t[i % 5];
    }
    return t[0] + t[4];
}

TRIAL(element_named_outside_too) {
    unsigned char t[5] = {0};
    int *heap = calloc(8, sizeof *heap), *third = heap + 2;
    foreach (i, 0, n) {
        for (int k = 0; k < 5; k++) t[k] = in[i] + k;
        for (int k = 0; k < 8; k++) heap[k] = t[k % 5] + t[1];
        out[i] = *third;
    }
    free(heap);
    return t[1];
}

TRIAL(last_struct) {
    struct point found = {0};
    const float *at = real;
    foreach (i, 0, n)
        if (in[i] % 7 == 0) found = (struct point){real[i], i, 1}, at = real + i;
    return found.x + found.y + found.z + (at - real);
}

TRIAL(compaction) {
    int count = 0, *back = out + ROOM;
    foreach (i, 0, n) {
        if (in[i] < 30)
            out[count++] = i;
        else if (in[i] > 60)
            *--back = in[i];
    }
    return count * 1000 + (out + ROOM - back);
}

TRIAL(branchless_compaction) {
    size_t count = 0;
    foreach (i, 0, n) {
        out[count] = in[i];
        count += in[i] > 40;
    }
    return count;
}

TRIAL(compaction_in_place) {
    int count = 0;
    foreach (i, 0, n)
        if (out[i] % 2) out[count++] = out[i] + i;
    return count;
}

TRIAL(expansion) {
    int count = 0;
    foreach (i, 0, n) {
        for (int k = 0; k < in[i] % 6; k++) out[count++] = i + k;
        if (in[i] > 80) out[count++] = -1;
    }
    return count;
}

TRIAL(offsets) {
    unsigned short offset = 65000;
    long sum = 0;
    foreach (i, 0, n) {
        out[2 * i] = offset;
        offset += in[i];
        sum -= in[i] - 40;
        out[2 * i + 1] = (int)sum;
    }
    return offset + sum;
}

TRIAL(prefix_sum_in_place) {
    int sum = 0;
    foreach (i, 0, n) {
        int count = out[i];
        out[i] = sum;
        sum += count;
    }
    return sum;
}

TRIAL(reading_cursor) {
    const int *from = in;
    int at = 0;
    foreach (i, 0, n) {
        int a = *from++, b = *from++;
        out[i] = a - b;
        if (a > b) out[i] += in[at++];
    }
    return from - in + at;
}

TRIAL(sum_of_a_running_sum) {
    int a = 1, b = 0, peak = 0;
    foreach (i, 0, n) {
        a += in[i] - 50;
        b += a;
        if (a > peak) peak = a;
    }
    return a + 7.0 * b + 1000000.0 * peak;
}

TRIAL(bounded_compaction) {
    int count = 0;
    foreach (i, 0, n)
        if (in[i] > 50) {
            if (count < 20) out[count] = i;
            count++;
        }
    return count;
}

TRIAL(walk_of_a_rectangle) {
    int *to = out, kept = 2000;
    foreach_2d (y, 0, n / 20, x, 0, 19) {
        *to++ = y * 100 + x;
        if (in[y + x] > 70) out[kept++] = x;
    }
    return to - out + kept;
}

TRIAL(after_a_call) {
    int count = 0;
    foreach (i, 0, n) {
        char text[8];
        if (snprintf(text, sizeof text, "%d", in[i]) == 1) out[count++] = text[0] - '0';
    }
    return count;
}

TRIAL(own_array_with_an_index_that_folds) {
    foreach (i, 0, n) {
        int pair[2], first = in[i], second = first - in[i] + 1, *at = pair;
        if (in[i] > 50) at[second] = i;
        if (in[i] > 70) out[i] = at[second];
    }
    return 0;
}

TRIAL(addend_written_through_another_pointer) {
    int *volatile hidden = out + 1;
    int *next = hidden, total = 0;
    foreach (i, 0, n) {
        next[i] = in[i] + (total < 0);
        total += out[i + 1];
    }
    return total;
}

TRIAL(writes_past_the_sum) {
    int count = 0, width = n % 3 + 4;
    foreach (i, 0, n) {
        for (int k = 0; k < width; k++) out[count + k] = i * 4 + k;
        count += in[i] % 4;
    }
    foreach (i, 0, n) {
        int length = in[i] % 5;
        for (int k = 0; k <= length; k++) out[count + k] = k < length ? i : -1;
        count += length;
    }
    char *end = (char *)(out + count);
    foreach (i, 0, n)
        if (in[i + 1] > 30) {
            for (int k = 0; k < 7; k++) end[k] = (char)(i + k);
            end += in[i] % 7;
        }
    return (double)(end - (char *)out);
}

TRIAL(left_for_the_next_run) {
    int latest[8];
    for (int round = 0; round < n % 3 + 3; round++)
        foreach (i, 0, n) {
            latest[round] = i;
            out[i] += round ? latest[round - 1 + (i & 1)] : 0;
        }
    return 0;
}

TRIAL(continue_past_variable_length_arrays) {
    foreach (i, 0, n) {
        int outer[n % 3 + 1], sum = 0;
        outer[0] = in[i];
        if (in[i] % 4 == 0) continue;
        foreach (k, 0, n % 5) {
            {
                int inner[n % 4 + 1];
                inner[0] = in[i + k];
                if (inner[0] > 60) continue;
            }
            sum += k + outer[0];
        }
        out[i] = sum;
    }
    return 0;
}

/* The first inner loop is the first to compute an address that is used after it. */
TRIAL(own_array_after_an_inner_loop) {
    parallel_foreach (i, 0, n) {
        out[i] = 0;
        if (n % 2) {
            struct point own[3] = {{(float)i, 1, 2}};
            int rounds = 0;
            while (own[2].y < 1 && rounds++ < in[i] % 4) continue;
            for (int k = 0; k < rounds; k++) own[in[i + k] % 3].x = own[in[i + k] % 3].x * 3 + 1;
            out[i] = (int)(own[2].z + own[0].x);
        }
    }
    return 0;
}
