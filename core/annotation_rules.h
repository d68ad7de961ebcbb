/* The rules that a plugin must apply while it parses, before there is any IR for the core. They are
 * inline, since GCC's adapter is not linked with the core. */
#ifndef LOCKSTEP_ANNOTATION_RULES_H
#define LOCKSTEP_ANNOTATION_RULES_H

#include <stdbool.h>
#include <string.h>

/* Whether it names one of the header's undefined functions, whose meaning only the core knows. */
static inline bool is_marker_name(const char *name) {
    static const char marker[] = "__lockstep_", plain[] = "__lockstep_plain_";
    return strncmp(name, marker, sizeof marker - 1) == 0 &&
           strncmp(name, plain, sizeof plain - 1) != 0;
}

/* What a `lockstep` attribute stands on. */
enum annotated {
    ON_FUNCTION = 1,
    ON_PARAMETER = 2,
    ON_LOCAL = 4,
    ON_STATIC_LOCAL = 8,
    ON_OTHER = 16
};

/* The attribute's second argument. */
enum gang_argument { NO_GANG, CONSTANT_GANG, BAD_GANG };

/* The error for this use of the attribute, or null. `kind` is its first argument. */
static inline const char *misuse_of_annotation(const char *kind, enum annotated subject,
                                               enum gang_argument gang) {
    static const struct {
        const char *kind;
        bool takes_gang;
        int subjects;
        const char *misplaced;
    } rules[] = {
        {"spmd", true, ON_FUNCTION, "'__spmd' applies only to a function"},
        {"kernel", false, ON_FUNCTION, "'__kernel' applies only to a function"},
        /* A static has one value for the gang already. */
        {"uniform", false, ON_PARAMETER | ON_LOCAL | ON_STATIC_LOCAL,
         "'__uniform' applies only to a local variable or a parameter"},
        {"varying", false, ON_PARAMETER | ON_LOCAL,
         "'__varying' applies only to a local variable or a parameter"},
        {"groupshared", false, ON_LOCAL, "'__groupshared' applies only to a local variable"},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (strcmp(kind, rules[i].kind) != 0 || (gang != NO_GANG && !rules[i].takes_gang)) continue;
        if (!(rules[i].subjects & subject)) return rules[i].misplaced;
        return gang == BAD_GANG ? "'__spmd_gang' takes an integer constant" : NULL;
    }
    return "unknown 'lockstep' attribute; use the annotations of lockstep.h";
}

#endif
