/* One module on its way through the core, with what every pass needs. */
#ifndef LOCKSTEP_UNIT_H
#define LOCKSTEP_UNIT_H

#include "core.h"
#include "support/map.h"
#include "target/isa.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

struct unit {
    const struct lockstep_host *host;
    const struct options *options;
    struct arena *arena;

    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;

    /* Null until the module is bound to a target; `isa` stays null for a GPU. */
    LLVMTargetMachineRef machine;
    const struct isa *isa;
    /* The machine's processor, and its features beyond that processor's as "+fma,+avx512vbmi". */
    const char *cpu, *features;
    bool has_fma, has_estimates;
    /* Of the copies for several ISAs, one holds the vector variants that other files call. */
    bool makes_exports;
    /* The copy for the highest ISA makes the report, if one is wanted. */
    bool makes_report;
    struct map remarks_made;

    unsigned error_count;
};

/* `blamed` is an instruction or a function, and gives the place. */
struct lockstep_location location_of(struct unit *unit, LLVMValueRef blamed);
struct lockstep_location location_at(struct unit *unit, LLVMMetadataRef place);
void report_error(struct unit *unit, LLVMValueRef blamed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void report_note(struct unit *unit, LLVMValueRef blamed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
