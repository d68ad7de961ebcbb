#include "front/front.h"
#include "kernel/kernel.h"
#include "math/link.h"
#include "pipeline/pipeline.h"
#include "support/ir.h"

static void optimise(struct unit *unit) { run_module_passes(unit, "default<O2>"); }

const struct pass passes[] = {
    {STAGE_FRONT, "jumps", straighten_jumps},  {STAGE_FRONT, "markers", read_markers},
    {STAGE_FRONT, "loops", read_loops},        {STAGE_FRONT, "locals", read_locals},
    {STAGE_FRONT, "kernels", compile_kernels}, {STAGE_CPU, "math", link_math},
    {STAGE_CPU, "optimise", optimise},         {0},
};
