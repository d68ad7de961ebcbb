#include "kernel/kernel.h"
#include "support/ir.h"

void compile_kernels(struct unit *unit) {
    for_each_function (function, unit->module)
        if (string_attribute(function, "lockstep-kernel"))
            report_error(unit, function, "kernels are not supported yet");
}
