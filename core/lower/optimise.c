/* LLVM's passes for widened code. It is vector code already, and so needs neither the vectorisers
 * nor most of what they are prepared with. */
#include "lower/lower.h"

#define COMBINE "instcombine<no-verify-fixpoint>"

/* In instructions. Past it, some of the passes take quadratic time, and the code is bound by
 * fetching instructions whatever they do. */
enum { LARGEST_OPTIMISED_FUNCTION = 30000 };

static void optimise_function(struct unit *unit, LLVMValueRef function) {
    run_function_passes(unit, function, "sroa,early-cse,adce,simplifycfg");
    if (count_instructions(function) > LARGEST_OPTIMISED_FUNCTION) return;
    run_function_passes(unit, function,
                        /* Variables have become phis, and now flags become branches. */
                        "jump-threading,simplifycfg," COMBINE ",aggressive-instcombine,"
                        "loop-mssa(loop-rotate,licm<allowspeculation>),"
                        "loop(indvars,loop-deletion,loop-unroll-full),"
                        /* Unrolling may have freed private arrays. */
                        "sroa,gvn," COMBINE
                        ",simplifycfg,loop-mssa(licm<allowspeculation>),dse,adce,simplifycfg");
}

void optimise(struct unit *unit) {
    rebuild_line_tables(unit);
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function)) optimise_function(unit, function);
}
