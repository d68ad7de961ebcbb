#include "output.h"
#include "line_table.h"
#include "processor.h"

namespace lockstep {

string code_generation_attributes() {
    string text = describe_processor().attributes;
    if (flag_asynchronous_unwind_tables || flag_unwind_tables) text += " uwtable";
    if (flag_stack_clash_protection) text += R"( "probe-stack"="inline-asm")";
    if (!flag_delete_null_pointer_checks) text += " null_pointer_is_valid";
    return text;
}

std::vector<string> module_flags() {
    std::vector<string> flags = describe_processor().module_flags;
    flags.emplace_back(R"(i32 2, !"Debug Info Version", i32 3)");
    if (flag_pic) flags.emplace_back(R"(i32 8, !"PIC Level", i32 2)");
    if (flag_pie) flags.emplace_back(R"(i32 7, !"PIE Level", i32 2)");
    return flags;
}

bool wants_line_table() { return debug_info_level > DINFO_LEVEL_NONE && dwarf_debuginfo_p(); }

void write_assembly(FILE *out, string assembly) {
    /* GCC says whether the stack is executable: its nested functions may need it to be. */
    size_t note = assembly.rfind("\n\t.section\t\".note.GNU-stack\"");
    if (note != string::npos) assembly.erase(note, assembly.find('\n', note + 1) - note);
    processor target = describe_processor();
    fprintf(out, "\t.pushsection .text\n%s", target.before_assembly);
    if (wants_line_table())
        write_with_line_table(out, assembly);
    else
        fputs(assembly.c_str(), out);
    fprintf(out, "\t.popsection\n%s", target.after_assembly);
}

} // namespace lockstep
