#include "options/options.h"
#include "target/isa.h"

#include <stdlib.h>
#include <string.h>

static name_list split_at_commas(struct arena *arena, const char *text) {
    name_list items = {0};
    for (char *rest = arena_printf(arena, "%s", text); rest;)
        push(arena, items, strsep(&rest, ","));
    return items;
}

static bool parse_isa(struct arena *arena, const char *value, struct options *options) {
    options->isa_levels = 0;
    options->host_isa = false;
    name_list names = split_at_commas(arena, value);
    for_each (name, names) {
        unsigned level = 0;
        while (level < ISA_COUNT && strcmp(*name, isas[level].name) != 0) level++;
        if (level < ISA_COUNT)
            options->isa_levels |= 1u << level;
        else if (strcmp(*name, "host") == 0)
            options->host_isa = true;
        else
            return false;
    }
    return true;
}

/* Whether `text` is `prefix`, then `fewest` to `most` digits, then at most one of `suffixes`. */
static bool is_numbered(const char *text, const char *prefix, size_t fewest, size_t most,
                        const char *suffixes) {
    if (strncmp(text, prefix, strlen(prefix)) != 0) return false;
    text += strlen(prefix);
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    return digits >= fewest && digits <= most && (!*rest || (strchr(suffixes, *rest) && !rest[1]));
}

static bool parse_gang(struct arena *arena, const char *value, struct options *options) {
    (void)arena;
    if (!is_numbered(value, "", 1, 2, "")) return false;
    unsigned gang = options->gang = (unsigned)strtoul(value, NULL, 10);
    return gang >= 1 && gang <= 64 && (gang & (gang - 1)) == 0;
}

static bool parse_gpu(struct arena *arena, const char *value, struct options *options) {
    options->gpus = (name_list){0};
    options->no_gpu = strcmp(value, "none") == 0;
    if (options->no_gpu) return true;
    name_list names = split_at_commas(arena, value);
    for_each (name, names) {
        if (!is_numbered(*name, "sm_", 2, 3, "af") && !is_numbered(*name, "gfx", 2, 4, "ac"))
            return false;
        bool is_new = true;
        for_each (earlier, options->gpus) is_new &= strcmp(*earlier, *name) != 0;
        if (is_new) push(arena, options->gpus, *name);
    }
    return true;
}

static bool parse_report(struct arena *arena, const char *value, struct options *options) {
    (void)arena;
    options->report = strcmp(value, "text") == 0   ? REPORT_TEXT
                      : strcmp(value, "json") == 0 ? REPORT_JSON
                                                   : REPORT_NONE;
    return options->report;
}

static bool parse_check(struct arena *arena, const char *value, struct options *options) {
    (void)arena;
    options->check = strcmp(value, "on") == 0;
    return options->check || strcmp(value, "off") == 0;
}

static bool parse_bundles(struct arena *arena, const char *value, struct options *options) {
    (void)arena;
    options->bundles = strcmp(value, "none") == 0  ? BUNDLES_NONE
                       : strcmp(value, "all") == 0 ? BUNDLES_ALL
                                                   : BUNDLES_GPU;
    return options->bundles || strcmp(value, "gpu") == 0;
}

static bool parse_dump(struct arena *arena, const char *value, struct options *options) {
    options->dump_directory = arena_printf(arena, "%s", value);
    return *value;
}

static const struct key {
    const char *name;
    bool (*parse)(struct arena *arena, const char *value, struct options *options);
    const char *values;
} keys[] = {
    {"isa", parse_isa, "a comma list of sse2, sse4, avx2, avx512, neon and host"},
    {"gang", parse_gang, "1, 2, 4, 8, 16, 32 or 64"},
    {"gpu", parse_gpu, "a comma list of sm_NN and gfxNNN, or none"},
    {"report", parse_report, "text or json"},
    {"check", parse_check, "on or off"},
    {"dump", parse_dump, "a directory"},
    {"bundles", parse_bundles, "gpu, none or all"},
};

/* Returns what is wrong with the option, or null. */
static const char *parse_option(struct arena *arena, const char *option, struct options *options) {
    char *value = arena_printf(arena, "%s", option);
    const char *name = strsep(&value, "=");
    const char *known = NULL;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (strcmp(name, key->name) == 0) {
            if (value && key->parse(arena, value, options)) return NULL;
            return arena_printf(arena, "Lockstep's option '%s' takes %s, not '%s'", name,
                                key->values, value ? value : "");
        }
        known = known ? arena_printf(arena, "%s, %s", known, key->name) : key->name;
    }
    return arena_printf(arena, "Lockstep has no option '%s'; its options are %s", name, known);
}

bool parse_options(const struct lockstep_host *host, struct arena *arena, struct options *options) {
    *options = (struct options){0};
    bool valid = true;
    for (size_t i = 0; i < host->option_count; i++) {
        const char *fault = parse_option(arena, host->options[i], options);
        if (!fault) continue;
        host->diagnose(host->context, LOCKSTEP_ERROR, (struct lockstep_location){0}, fault);
        valid = false;
    }
    return valid;
}

bool lockstep_check_options(const struct lockstep_host *host) {
    struct arena arena = {0};
    struct options options;
    bool valid = parse_options(host, &arena, &options);
    arena_free(&arena);
    return valid;
}
