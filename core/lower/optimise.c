/* LLVM's passes for widened code. It is vector code already, and so needs neither the vectorisers
 * nor most of what they are prepared with. */
#include "lower/lower.h"

#include <llvm-c/DebugInfo.h>

#define COMBINE "instcombine<no-verify-fixpoint>"

void optimise(struct unit *unit) {
    LLVMStripModuleDebugInfo(unit->module);
    run_module_passes(unit, "always-inline,globaldce,function("
                            /* Variables become phis, and flags become branches. */
                            "sroa,early-cse,adce,simplifycfg,jump-threading,simplifycfg," COMBINE
                            ",aggressive-instcombine,"
                            "loop-mssa(loop-rotate,licm<allowspeculation>),loop(indvars,loop-"
                            "deletion,loop-unroll-full),"
                            /* Unrolling may have freed private arrays. */
                            "sroa,gvn," COMBINE
                            ",simplifycfg,loop-mssa(licm<allowspeculation>),dse,adce,simplifycfg)");
}
