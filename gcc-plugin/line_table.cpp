/* The assembler builds one line table for a file, and a plugin cannot learn which file numbers GCC
 * has taken in it. So this writes a second table by hand, in DWARF 4. */
#include "line_table.h"

namespace lockstep {
namespace {

/* GCC does not install its dwarf2.h. */
enum {
    DW_TAG_compile_unit = 0x11,
    DW_TAG_subprogram = 0x2e,
    DW_AT_name = 0x03,
    DW_AT_stmt_list = 0x10,
    DW_AT_low_pc = 0x11,
    DW_AT_high_pc = 0x12,
    DW_AT_comp_dir = 0x1b,
    DW_FORM_addr = 0x01,
    DW_FORM_string = 0x08,
    DW_FORM_sec_offset = 0x17,
    DW_LNS_copy = 1,
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_set_file = 4,
    DW_LNS_set_column = 5,
    DW_LNS_negate_stmt = 6,
    DW_LNS_set_prologue_end = 10,
    DW_LNE_end_sequence = 1,
    DW_LNE_set_address = 2,
};

struct row {
    unsigned file, line, column;
    bool is_statement, ends_prologue;
};

struct source_lines {
    std::vector<string> files;
    std::vector<row> rows;
    std::vector<string> functions;
};

/* The strings in a line of LLVM's assembly, joined as the parts of a path. */
string quoted_path(const string &line) {
    string path;
    bool is_inside = false;
    for (size_t i = 0; i < line.size(); i++) {
        if (line[i] == '"') {
            is_inside = !is_inside;
            if (is_inside && !path.empty()) path += '/';
        } else if (is_inside && line[i] != '\\') {
            path += line[i];
        } else if (is_inside && ISDIGIT(line[++i])) {
            path += static_cast<char>(strtol(line.substr(i, 3).c_str(), nullptr, 8));
            i += 2;
        } else if (is_inside) {
            size_t control = std::string_view("bfnrt").find(line[i]);
            path += control == string::npos ? line[i] : "\b\f\n\r\t"[control];
        }
    }
    return path;
}

void write_string(FILE *out, const char *text) {
    fputs("\t.string ", out);
    output_quoted_string(out, text);
    fputc('\n', out);
}

void write_path(FILE *out, const char *path) { write_string(out, remap_debug_filename(path)); }

/* The core's symbols are NAME.ANYTHING or lockstep.NAME.ANYTHING. */
string source_name_in(string symbol) {
    for (std::string_view prefix : {"\"", "lockstep."})
        if (starts_with(symbol, prefix)) symbol.erase(0, prefix.size());
    return symbol.substr(0, symbol.find_first_of(".,\""));
}

/* Each row and each function gets labels. The unit covers one range, so code in other sections gets
 * no rows. */
source_lines write_code(FILE *out, const string &assembly) {
    source_lines table;
    bool is_in_text = true, is_statement = true;
    fputs(".Llockstep_start:\n", out);
    for (size_t start = 0, end; (end = assembly.find('\n', start)) != string::npos;
         start = end + 1) {
        string line = assembly.substr(start, end + 1 - start);
        std::istringstream words(line);
        string directive;
        words >> directive;
        row next = {};
        if (directive == ".file" && words >> next.file) {
            table.files.push_back(quoted_path(line));
        } else if (directive == ".loc" && words >> next.file >> next.line >> next.column) {
            for (string word; words >> word && ISALPHA(word[0]);) {
                if (word == "is_stmt") words >> is_statement;
                next.ends_prologue |= word == "prologue_end";
            }
            next.is_statement = is_statement;
            if (!is_in_text || !next.line) continue;
            fprintf(out, ".Llockstep_row%zu:\n", table.rows.size());
            table.rows.push_back(next);
        } else {
            if (directive == ".text" || directive == ".section") is_in_text = directive == ".text";
            string symbol;
            if (is_in_text && directive == ".type" && words >> symbol &&
                symbol.find("function", symbol.rfind(',')) != string::npos) {
                fprintf(out, ".Llockstep_begin%zu:\n", table.functions.size());
                table.functions.push_back(source_name_in(symbol));
            }
            if (is_in_text && starts_with(directive, ".Lfunc_end"))
                fprintf(out, ".Llockstep_end%zu:\n", table.functions.size() - 1);
            fputs(line.c_str(), out);
        }
    }
    fputs("\t.text\n.Llockstep_end:\n", out);
    return table;
}

void write_rows(FILE *out, const std::vector<row> &rows) {
    fprintf(out, "\t.byte 0, 9, %d\n\t.8byte .Llockstep_start\n", DW_LNE_set_address);
    row last = {1, 1, 0, true, false};
    string label = ".Llockstep_start";
    auto operation = [&](int code, const string &operand = "") {
        fprintf(out, "\t.byte %d\n\t%s\n", code, operand.c_str());
    };
    auto advance_to = [&](const string &next) {
        operation(DW_LNS_advance_pc, cat(".uleb128 ", next, " - ", label));
        label = next;
    };
    for (size_t i = 0; i < rows.size(); last = rows[i++]) {
        const row &now = rows[i];
        advance_to(cat(".Llockstep_row", static_cast<long long>(i)));
        if (now.file != last.file) operation(DW_LNS_set_file, cat(".uleb128 ", now.file));
        if (now.line != last.line)
            operation(DW_LNS_advance_line, cat(".sleb128 ", now.line, " - ", last.line));
        if (now.column != last.column) operation(DW_LNS_set_column, cat(".uleb128 ", now.column));
        if (now.is_statement != last.is_statement) operation(DW_LNS_negate_stmt);
        if (now.ends_prologue) operation(DW_LNS_set_prologue_end);
        operation(DW_LNS_copy);
    }
    advance_to(".Llockstep_end");
    fprintf(out, "\t.byte 0, 1, %d\n", DW_LNE_end_sequence);
}

/* `unique` keeps the section apart from the one that the assembler fills. The bytes are the usual
 * parameters of the line machine, the operand counts of its opcodes, and no directories. */
void write_table(FILE *out, const source_lines &table) {
    fputs(R"(	.section .debug_line,"",%progbits,unique,1
.Llockstep_lines:
	.4byte .Llockstep_lines_end - . - 4
	.2byte 4
	.4byte .Llockstep_program - . - 4
	.byte 1, 1, 1, -5, 14, 13
	.byte 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1
	.byte 0
)",
          out);
    for (const string &file : table.files) {
        write_path(out, file.c_str());
        fputs("\t.byte 0, 0, 0\n", out);
    }
    fputs("\t.byte 0\n.Llockstep_program:\n", out);
    write_rows(out, table.rows);
    fputs(".Llockstep_lines_end:\n", out);
}

void write_abbreviation(FILE *out, int code, int tag,
                        std::initializer_list<std::pair<int, int>> more) {
    fprintf(out, "\t.byte %d, %d, %d\n", code, tag, tag == DW_TAG_compile_unit);
    fprintf(out, "\t.byte %d, %d, %d, %d, %d, %d\n", DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc,
            DW_FORM_addr, DW_AT_name, DW_FORM_string);
    for (auto [name, form] : more) fprintf(out, "\t.byte %d, %d\n", name, form);
    fputs("\t.byte 0, 0\n", out);
}

/* gdb sets one breakpoint for a line in each function that it knows. */
void write_unit(FILE *out, const std::vector<string> &functions) {
    fputs("\t.section .debug_abbrev\n.Llockstep_abbreviations:\n", out);
    write_abbreviation(out, 1, DW_TAG_compile_unit,
                       {{DW_AT_comp_dir, DW_FORM_string}, {DW_AT_stmt_list, DW_FORM_sec_offset}});
    write_abbreviation(out, 2, DW_TAG_subprogram, {});
    fputs(R"(	.byte 0
	.section .debug_info
.Llockstep_unit:
	.4byte .Llockstep_unit_end - . - 4
	.2byte 4
	.4byte .Llockstep_abbreviations
	.byte 8, 1
	.8byte .Llockstep_start, .Llockstep_end
)",
          out);
    write_path(out, main_input_filename);
    write_path(out, get_src_pwd());
    fputs("\t.4byte .Llockstep_lines\n", out);
    for (size_t i = 0; i < functions.size(); i++) {
        fprintf(out, "\t.byte 2\n\t.8byte .Llockstep_begin%zu, .Llockstep_end%zu\n", i, i);
        write_string(out, functions[i].c_str());
    }
    fputs(R"(	.byte 0
.Llockstep_unit_end:
	.section .debug_aranges
	.4byte 44
	.2byte 2
	.4byte .Llockstep_unit
	.byte 8, 0, 0, 0, 0, 0
	.8byte .Llockstep_start, .Llockstep_end - .Llockstep_start, 0, 0
)",
          out);
}

} // namespace

void write_with_line_table(FILE *out, const string &assembly) {
    source_lines table = write_code(out, assembly);
    write_table(out, table);
    write_unit(out, table.functions);
}

} // namespace lockstep
