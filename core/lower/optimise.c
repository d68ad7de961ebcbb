#include "lower/lower.h"

#include <llvm-c/DebugInfo.h>

void optimise(struct unit *unit) {
    LLVMStripModuleDebugInfo(unit->module);
    run_module_passes(unit, "always-inline,globaldce,default<O2>");
}
