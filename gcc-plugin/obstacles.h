/* Finds what keeps a function from being translated. */
#ifndef LOCKSTEP_GCC_OBSTACLES_H
#define LOCKSTEP_GCC_OBSTACLES_H

#include "gcc-api.h"

namespace lockstep {

inline constexpr char target_intrinsic[] = "a target intrinsic";

struct obstacle {
    location_t location;
    const char *what;
};

/* An SPMD function must be translated, so its target intrinsics go through thunks. Any other is
 * better left whole. */
std::optional<obstacle> find_obstacle(function *body, bool is_spmd);

} // namespace lockstep

#endif
