#include "math/link.h"

void link_math(struct unit *unit) { (void)unit; }
