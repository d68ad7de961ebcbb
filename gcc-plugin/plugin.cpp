/* The adapter's place in GCC: its callbacks, and the order of its work. */
#include "announcements.h"
#include "attributes.h"
#include "diagnostics.h"
#include "functions.h"
#include "output.h"
#include "processor.h"

#include <plugin-version.h>

namespace lockstep {
namespace {

/* Marks a function that is always_inline only for the adapter's sake. */
constexpr const char *borrowed_attribute = "lockstep borrowed";

struct compilation {
    std::vector<string> options;
    /* Whether any function so far has an annotation or calls a marker. */
    bool is_needed = false;
    bool has_failed = false;
    string assembly;
};

/* Calls `use` with the core's view of this compilation. */
template <class Use> void with_host(const compilation &state, location_table *locations, Use use) {
    processor target = describe_processor();
    std::vector<const char *> options;
    for (const string &option : state.options) options.push_back(option.c_str());
    lockstep_lines lines = wants_line_table() ? LOCKSTEP_LINE_DIRECTIVES : LOCKSTEP_NO_LINES;
    use(lockstep_host{main_input_filename, target.triple, target.cpu.c_str(),
                      target.features.c_str(), target.names_isa, flag_pic != 0, lines,
                      options.data(), options.size(), report_for_core, locations});
}

/* At -O0, GCC gives a C99 inline function a CFG only if it is always_inline. */
void borrow_inline_body(tree function) {
    if (!DECL_EXTERNAL(function) || opt_for_fn(function, optimize) ||
        has_attribute(function, "always_inline"))
        return;
    for (const char *name : {borrowed_attribute, "always_inline"})
        DECL_ATTRIBUTES(function) =
            tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(function));
}

void return_inline_body(tree function) {
    if (!has_attribute(function, borrowed_attribute)) return;
    DECL_ATTRIBUTES(function) = remove_attribute("always_inline", DECL_ATTRIBUTES(function));
}

void on_attributes(void *, void *) { register_attributes(); }

void on_start(void *, void *data) {
    with_host(*static_cast<compilation *>(data), nullptr,
              [](const lockstep_host &host) { lockstep_check_options(&host); });
}

void on_declaration(void *decl, void *) {
    if (TREE_CODE(static_cast<tree>(decl)) == FUNCTION_DECL)
        remember_parameters(static_cast<tree>(decl));
}

void on_parsed_function(void *function, void *data) {
    compilation &state = *static_cast<compilation *>(data);
    if (add_announcements(static_cast<tree>(function)) && !std::exchange(state.is_needed, true)) {
        /* An LTO object has no room for assembly. A plain one links into the same programs. */
        flag_generate_lto = 0;
        flag_lto = nullptr;
        cgraph_node *node;
        FOR_EACH_DEFINED_FUNCTION(node) borrow_inline_body(node->decl);
    }
    if (state.is_needed) borrow_inline_body(static_cast<tree>(function));
}

void compile(compilation &state, module_writer &module) {
    const char *triple = describe_processor().triple;
    if (!triple) {
        tree first = module.selected.entries.front()->decl;
        report(LOCKSTEP_ERROR, first, DECL_SOURCE_LOCATION(first),
               "SPMD code needs a 64-bit target with vector instructions");
        return;
    }
    for (cgraph_node *entry : module.selected.entries) translate_function(module, entry, true);
    for (cgraph_node *copy : module.selected.copies) translate_function(module, copy, false);
    string ir = module.finish(triple);
    with_host(state, &module.locations, [&](const lockstep_host &host) {
        auto *compile_text = lockstep_load_core(&host);
        char *assembly = compile_text ? compile_text(&host, ir.c_str()) : nullptr;
        if (assembly) state.assembly = assembly;
        free(assembly);
    });
}

/* Here every reachable function has a CFG, and none has been optimised. */
void on_whole_file(void *, void *data) {
    compilation &state = *static_cast<compilation *>(data);
    if (!state.is_needed) return;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node) return_inline_body(node->decl);

    selection selected;
    module_writer module(selected);
    if (!selected.entries.empty() && !seen_error()) compile(state, module);
    state.has_failed = seen_error();
    if (state.has_failed) return;

    FOR_EACH_DEFINED_FUNCTION(node) remove_announcements(node);
    for (const thunk &wanted : module.thunks) define_thunk(wanted);
    for (cgraph_node *entry : selected.entries) forward_to_entry(entry);
    for (cgraph_node *unreached : selected.unreached) replace_with_trap(unreached);
    symtab->process_new_functions();
}

/* GCC expects no error between its check and its first IPA passes, some of which would crash. */
void on_gate(void *runs, void *data) {
    if (static_cast<compilation *>(data)->has_failed) *static_cast<bool *>(runs) = false;
}

void on_finish(void *, void *data) {
    const compilation &state = *static_cast<compilation *>(data);
    if (!state.assembly.empty() && !seen_error()) write_assembly(asm_out_file, state.assembly);
}

} // namespace
} // namespace lockstep

LOCKSTEP_EXPORT int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
    using namespace lockstep;
    if (strcmp(version->basever, gcc_version.basever) != 0) {
        error("this build of Lockstep is for GCC %s", gcc_version.basever);
        return 1;
    }
    /* C++ files and the link step share their flags with the C files of a project. In C++ the
     * attribute only tells the header to refuse SPMD code. */
    if (lang_GNU_CXX() || lang_GNU_C())
        register_callback(plugin->base_name, PLUGIN_ATTRIBUTES, on_attributes, nullptr);
    if (!lang_GNU_C()) return 0;

    static compilation state;
    for (int i = 0; i < plugin->argc; i++) {
        const plugin_argument &option = plugin->argv[i];
        state.options.push_back(option.value ? cat(option.key, "=", option.value) : option.key);
    }
    const std::pair<plugin_event, plugin_callback_func> callbacks[] = {
        {PLUGIN_START_UNIT, on_start},
        {PLUGIN_FINISH_DECL, on_declaration},
        {PLUGIN_PRE_GENERICIZE, on_parsed_function},
        {PLUGIN_ALL_IPA_PASSES_START, on_whole_file},
        {PLUGIN_OVERRIDE_GATE, on_gate},
        {PLUGIN_FINISH_UNIT, on_finish},
    };
    for (auto [event, callback] : callbacks)
        register_callback(plugin->base_name, event, callback, &state);
    return 0;
}
