#include "writer.h"

namespace lockstep {

writer::writer(module_writer &module, tree function)
    : module(module), function(function), scope(module.locations.open_scope(function)),
      location(module.locations.describe(function, scope, DECL_SOURCE_LOCATION(function))),
      function_location(location) {}

void writer::move_to(location_t place) {
    if (LOCATION_LOCUS(place) > BUILTINS_LOCATION)
        location = module.locations.describe(function, scope, place);
}

value writer::intrinsic(const string &type, const string &name, const std::vector<value> &arguments,
                        const string &flags) {
    string list;
    for (const value &argument : arguments) append_item(list, cat(argument));
    string call = cat("call", flags, " ", type, " @llvm.", name, "(", list, ")");
    if (type != "void") return emit(type, call);
    act(call);
    return {};
}

string writer::allocate(const string &type, unsigned alignment) {
    string name = cat("%v", serial++);
    allocas += cat("  ", name, " = alloca ", type, ", align ", alignment, ", !dbg ",
                   function_location, "\n");
    return name;
}

string writer::new_label() { return cat("extra", serial++); }

void writer::start_block(const string &label) { body += label + ":\n"; }

} // namespace lockstep
