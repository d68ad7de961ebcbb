#include "ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char ENTRY[] = ".entry ", BODY_START[] = "\n{\n", BODY_END[] = "\n}";
static const char VERSION[] = ".version ", TARGET[] = ".target sm_";

/* Copies up to the end of `mark`, and returns false if it is absent. */
static bool copy_through(FILE *out, const char **text, const char *mark) {
    const char *found = strstr(*text, mark);
    if (!found) return false;
    fwrite(*text, 1, found - *text + strlen(mark), out);
    *text = found + strlen(mark);
    return true;
}

/* Copies up to the number after `mark`, and raises that to `least`. */
static void raise_number(FILE *out, const char **text, const char *mark, const char *least) {
    if (!copy_through(out, text, mark)) return;
    size_t length = strspn(*text, "0123456789.");
    if (length > strlen(least) || strncmp(*text, least, length) >= 0) return;
    fputs(least, out);
    *text += length;
}

char *lsi_add_waits(const char *ptx) {
    char *copy = NULL;
    size_t bytes;
    FILE *out = open_memstream(&copy, &bytes);
    if (!out) return NULL;
    raise_number(out, &ptx, VERSION, "7.8");
    raise_number(out, &ptx, TARGET, "90");
    while (copy_through(out, &ptx, ENTRY) && copy_through(out, &ptx, BODY_START))
        fputs("griddepcontrol.wait;\n", out);
    fputs(ptx, out);
    bool has_failed = ferror(out);
    if (fclose(out) == 0 && !has_failed) return copy;
    free(copy);
    return NULL;
}

/* A load of memory that is said to be constant may be moved above the wait. */
bool lsi_can_start_early(const char *ptx, const char *symbol) {
    size_t length = strlen(symbol);
    while ((ptx = strstr(ptx, ENTRY))) {
        ptx += strlen(ENTRY);
        if (strncmp(ptx, symbol, length) != 0 || ptx[length] != '(') continue;
        const char *body = strstr(ptx, BODY_START), *end = body ? strstr(body, BODY_END) : NULL;
        const char *load = body ? strstr(body, "ld.global.nc") : NULL;
        return end && (!load || load > end);
    }
    return false;
}
