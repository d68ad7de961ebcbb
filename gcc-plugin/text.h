/* Building the text of LLVM IR. */
#ifndef LOCKSTEP_GCC_TEXT_H
#define LOCKSTEP_GCC_TEXT_H

#include "gcc-api.h"

namespace lockstep {

using std::string;

/* A scalar or a vector. A complex number is two scalars of `type`. */
struct value {
    string type, text, imaginary = {};
};

inline void append(string &out, std::string_view text) { out += text; }
inline void append(string &out, long long number) { out += std::to_string(number); }
inline void append(string &out, const value &operand) {
    out.append(operand.type).append(" ").append(operand.text);
}

template <class... Parts> string cat(const Parts &...parts) {
    string out;
    (append(out, parts), ...);
    return out;
}

inline void append_item(string &list, const string &item) {
    list.append(list.empty() ? "" : ", ").append(item);
}

inline bool starts_with(std::string_view text, std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
}

inline string hex_byte(unsigned char byte) {
    const char *digits = "0123456789ABCDEF";
    return {digits[byte >> 4], digits[byte & 15]};
}

inline string in_quotes(std::string_view text) {
    string out = "\"";
    for (char c : text)
        out += ISPRINT(c) && c != '"' && c != '\\' ? string(1, c) : "\\" + hex_byte(c);
    return out + "\"";
}

inline string source_name(tree decl) {
    return DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "";
}

inline string symbol_name(tree decl) {
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

} // namespace lockstep

#endif
