#include "system.h"

extern bool is_reporting __asm__(MONITOR_PREFIX "is_reporting");

void begin_report(void) {
    while (__atomic_exchange_n(&is_reporting, true, __ATOMIC_RELAXED)) continue;
    fflush(NULL);
}

void end_report(void) {
    fflush(stderr);
    abort();
}

static void print(const char *text) { fputs(text, stderr); }

void say_words(const struct place *place, const char *format, const char *const *words) {
    print(place->text);
    print(": ");
    for (; *format; format++) {
        if (*format == '%')
            print(*words++);
        else
            fputc(*format, stderr);
    }
    print("\n");
    while ((place = place->caller)) {
        print(place->text);
        print(": note: called from here\n");
    }
}

const char *spell_tuple(char text[TUPLE_BYTES], const uint64_t *numbers, int count,
                        unsigned signs) {
    char *start = text + TUPLE_BYTES;
    *--start = '\0';
    if (count > 1) *--start = ')';
    for (int i = count; i--;) {
        bool is_negative = signs >> i & 1 && (int64_t)numbers[i] < 0;
        uint64_t rest = is_negative ? -numbers[i] : numbers[i];
        do *--start = (char)('0' + rest % 10);
        while (rest /= 10);
        if (is_negative) *--start = '-';
        if (i) *--start = ' ', *--start = ',';
    }
    if (count > 1) *--start = '(';
    return start;
}
