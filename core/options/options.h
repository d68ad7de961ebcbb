/* The plugin's options; docs/options.md describes them. Nothing here needs LLVM. */
#ifndef LOCKSTEP_OPTIONS_H
#define LOCKSTEP_OPTIONS_H

#include "core.h"
#include "support/arena.h"

typedef ARRAY_OF(const char *) name_list;

/* Zero is every default. */
struct options {
    /* Bit n stands for enum isa_level n. */
    unsigned isa_levels;
    /* `isa` lists "host". */
    bool host_isa;
    unsigned gang;
    /* As "sm_90" or "gfx942", each once. Empty for the default, and for "none". */
    name_list gpus;
    bool no_gpu;
    enum { BUNDLES_GPU, BUNDLES_NONE, BUNDLES_ALL } bundles;
    enum { REPORT_NONE, REPORT_TEXT, REPORT_JSON } report;
    bool check;
    const char *dump_directory;
};

/* Reports each bad option to the host. Of several values for one key, the last counts. */
bool parse_options(const struct lockstep_host *host, struct arena *arena, struct options *options);

#endif
