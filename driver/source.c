#include "source.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool takes_next_word(const char *flag) {
    static const char *const flags[] = {"-o",      "-D",       "-U",       "-I",      "-x",
                                        "-MF",     "-MT",      "-MQ",      "-target", "-include",
                                        "-iquote", "-isystem", "-imacros", "-Xclang", "-idirafter"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strcmp(flag, flags[i]) == 0) return true;
    return false;
}

char *find_source(word_list arguments) {
    char *source = NULL;
    for (unsigned i = 0; i < arguments.count; i++) {
        char *word = arguments.at[i];
        if (takes_next_word(word)) i++;
        if (*word == '-' || *word == '@') continue;
        if (source)
            error(EXIT_USAGE, 0, "error: give one file, not both '%s' and '%s'", source, word);
        source = word;
    }
    if (!source) error(EXIT_USAGE, 0, "error: no source file was given; see 'lockstep --help'");
    struct stat facts;
    if (stat(source, &facts) != 0 || access(source, R_OK) != 0)
        error(EXIT_FAILURE, errno, "error: cannot read '%s'", source);
    if (!S_ISREG(facts.st_mode)) error(EXIT_FAILURE, 0, "error: '%s' is not a file", source);
    return source;
}
