/* The built-ins, as the passes after `markers` see them: calls of "lockstep.NAME.TYPE". */
#ifndef LOCKSTEP_BUILTINS_H
#define LOCKSTEP_BUILTINS_H

#include "support/combiners.h"

/* The header describes a type as its size in bytes and these flags. */
enum { TYPE_SIZE = 0xff, TYPE_SIGNED = 0x100, TYPE_FLOATING = 0x200 };

enum builtin {
    BUILTIN_NONE,

    BUILTIN_LANE,      /* i32 () */
    BUILTIN_GANG_SIZE, /* i32 () */
    BUILTIN_ANY,       /* i1 (i1) */
    BUILTIN_BALLOT,    /* i64 (i1) */
    BUILTIN_REDUCE,    /* T (T, i32 combiner) */
    BUILTIN_SCAN,      /* T (T, i32 combiner), exclusive */
    BUILTIN_BROADCAST, /* T (T, i32 lane); lane numbers wrap round */
    BUILTIN_SHUFFLE,   /* T (T, i32 lane) */

    BUILTIN_RSQRT, /* float (float), within 2 ULP */
    BUILTIN_RCP,   /* float (float), within 2 ULP */

    /* These return their first operand, and say something of it. */
    BUILTIN_TURN,          /* i1 (i1): some active lane holds true */
    BUILTIN_COHERENT,      /* i32 (i32): the lanes mostly agree */
    BUILTIN_UNIFORM_READ,  /* T (T, ptr name): read from a __uniform variable */
    BUILTIN_UNIFORM_WRITE, /* T (T, ptr name): about to be written to one */

    /* void (ptr alloca, ptr name): keeps a local in memory, and says how many copies it has. */
    BUILTIN_UNIFORM_LOCAL,
    BUILTIN_VARYING_LOCAL,
    BUILTIN_GROUPSHARED_LOCAL,

    /* i1 (i32 flags, Y y0, Y y1, X x0, X x1): the condition of a loop's header. */
    BUILTIN_FOREACH,
    /* X or Y (i32 axis): the index, in that same block; axis 0 is x. */
    BUILTIN_INDEX,

    /* For normalise/exit_paths.c: i32 (i32 mark of the loop, or 0 in its header), and i1 (). */
    BUILTIN_LOOP_MARK,
    BUILTIN_NEVER,

    /* The header's markers for these are "__lockstep_NAME", with the same parameters. */
    BUILTIN_GLOBAL_ID,      /* i32 (i32 dimension) */
    BUILTIN_LOCAL_ID,       /* i32 (i32 dimension) */
    BUILTIN_GROUP_ID,       /* i32 (i32 dimension) */
    BUILTIN_LOCAL_SIZE,     /* i32 (i32 dimension) */
    BUILTIN_GROUP_COUNT,    /* i32 (i32 dimension) */
    BUILTIN_BARRIER,        /* void () */
    BUILTIN_DYNAMIC_SHARED, /* ptr () */

    BUILTIN_COUNT
};

enum foreach_flag {
    FOREACH_PARALLEL = 1,
    FOREACH_2D = 2,
    FOREACH_X_SIGNED = 4,
    FOREACH_Y_SIGNED = 8,
    /* The iterations are work-items: none has an order, and none is checked for dependences. */
    FOREACH_WORK_ITEMS = 16,
    /* It covers a group of two dimensions, which most often has 16 work-items each way. */
    FOREACH_SQUARE_GROUP = 32,
};

struct builtin_traits {
    const char *name;
    /* Its result depends on the gang's size, or on which lanes are active. */
    bool observes_lanes;
    bool gives_uniform;
    /* It may be moved, merged and dropped like arithmetic. */
    bool is_pure;
    bool needs_kernel;
};

extern const struct builtin_traits builtin_traits[BUILTIN_COUNT];

/* BUILTIN_NONE unless `value` is a call of one. */
enum builtin builtin_of(LLVMValueRef value);
LLVMValueRef build_builtin(struct unit *unit, enum builtin builtin, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count);
/* The variable that a uniform_read, uniform_write or ..._local call names. */
const char *variable_named_by(LLVMValueRef call);

#endif
