#include "check/check.h"
#include "front/front.h"
#include "kernel/kernel.h"
#include "lower/lower.h"
#include "math/link.h"
#include "normalise/normalise.h"
#include "pipeline/pipeline.h"
#include "report/uniform.h"
#include "widen/widen.h"

// clang-format off
const struct pass passes[] = {
    {STAGE_FRONT, "checks", drop_checks},
    {STAGE_FRONT, "jumps", straighten_jumps},
    {STAGE_FRONT, "markers", read_markers},
    {STAGE_FRONT, "loops", read_loops},
    {STAGE_FRONT, "locals", read_locals},
    {STAGE_FRONT, "names", name_values},
    {STAGE_FRONT, "exits", mark_exit_paths},
    {STAGE_FRONT, "kernels", compile_kernels},
    {STAGE_CPU, "math", link_math},
    {STAGE_CPU, "inline", inline_callees},
    {STAGE_CPU, "promote", promote_locals},
    {STAGE_CPU, "vectorise", vectorise_entries},
    {STAGE_CPU, "monitor", link_monitor},
    {STAGE_CPU, "atomics", lower_group_atomics},
    {STAGE_CPU, "builtins", lower_builtins},
    {STAGE_CPU, "single-lanes", scalarise_single_addresses},
    {STAGE_CPU, "long-functions", split_long_functions},
    {STAGE_CPU, "optimise", optimise},
    {STAGE_CPU, "lone-stores", scalarise_lone_stores},
    {STAGE_CPU, "high-products", fence_high_products},
    {STAGE_CPU, "masks", widen_masks},
    {STAGE_CPU, "counts", mask_counts},
    {STAGE_CPU, "shuffles", split_shuffles},
    {STAGE_CPU, "prologues", anchor_prologues},
    {0},
};
// clang-format on
