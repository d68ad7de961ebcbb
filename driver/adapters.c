#include "adapters.h"

#include <glob.h>
#include <string.h>

/* Debian's names: clang-22 for clang-22.so, x86_64-linux-gnu-gcc-12 for gcc-12-x86_64.so. */
word_list adapted_compilers(struct arena *arena, const char *prefix) {
    word_list compilers = {0};
    glob_t found = {0};
    glob(arena_printf(arena, "%s/lib/lockstep/{gcc,clang}-*.so", prefix), GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *name = arena_printf(arena, "%s", strrchr(found.gl_pathv[i], '/') + 1);
        *strrchr(name, '.') = '\0';
        char *target = strrchr(name, '-');
        if (*name == 'g') {
            *target++ = '\0';
            name = arena_printf(arena, "%s-linux-gnu-%s", target, name);
        }
        push(arena, compilers, name);
    }
    globfree(&found);
    return compilers;
}
