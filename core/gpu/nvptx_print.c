/* printf through the driver's vprintf, which knows only part of C's formats, and prints wrong
 * values for the rest. */
#include "gpu/formats.h"
#include "kernel/kernel.h"

#include <string.h>

/* The driver takes the values in memory, each aligned to its size. */
static LLVMValueRef pack_values(struct unit *unit, value_list values) {
    if (!values.count) return LLVMConstNull(pointer_type(unit));
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, values.count);
    for (unsigned i = 0; i < values.count; i++) types[i] = LLVMTypeOf(values.at[i]);
    LLVMTypeRef type = LLVMStructTypeInContext(unit->context, types, values.count, false);
    LLVMValueRef packed = build_local(unit, type, "printed");
    for (unsigned i = 0; i < values.count; i++)
        LLVMBuildStore(unit->builder, values.at[i],
                       LLVMBuildStructGEP2(unit->builder, type, packed, i, ""));
    return packed;
}

static bool is_printable(const char *start, const char *end, const char *precision) {
    char letter = end[-1];
    bool is_wide_text = (letter == 'c' || letter == 's') && end[-2] == 'l';
    return !(precision && *precision == '*') && letter != 'F' && letter != 'n' && !is_wide_text &&
           start + 1 + strspn(start + 1, "#+- *.0123456789hljzt") == end - 1;
}

/* Narrows the value as `h` or `hh` would. */
static void shorten(struct unit *unit, LLVMValueRef *value, unsigned bits, bool is_signed) {
    LLVMTypeRef type = LLVMTypeOf(*value);
    if (type != int_type(unit, 32)) return;
    *value = LLVMBuildIntCast2(unit->builder,
                               LLVMBuildTrunc(unit->builder, *value, int_type(unit, bits), ""),
                               type, is_signed, "");
}

/* The same format in the driver's terms, or null after an error. It may change the values. */
static const char *translate(struct unit *unit, LLVMValueRef call, const char *text,
                             value_list values) {
    char *result = new_array(unit->arena, char, strlen(text) + 1), *to = result;
    unsigned taken = 0;
    for (const char *end = text, *precision; *text; text = end) {
        const char *start = strchrnul(text, '%');
        to = mempcpy(to, text, start - text);
        char letter = read_conversion(&end, &taken, &precision);
        if (*start && (!letter || !is_printable(start, end, precision))) {
            report_error(unit, call, "on an NVIDIA GPU, printf cannot take '%.*s'",
                         (int)(end - start), start);
            note_inlined_calls(unit, call);
            return NULL;
        }
        unsigned halvings = 0;
        for (const char *at = start; at < end; at++) {
            halvings += *at == 'h';
            if (*at != 'h') *to++ = strchr("jzt", *at) ? 'l' : *at;
        }
        if (halvings && letter != '%' && taken <= values.count)
            shorten(unit, &values.at[taken - 1], halvings == 1 ? 16 : 8, strchr("di", letter));
    }
    return result;
}

LLVMValueRef build_nvptx_print(struct unit *unit, LLVMValueRef call, LLVMValueRef format,
                               value_list values) {
    const char *text = text_of_format(unit, format),
               *translated = text ? translate(unit, call, text, values) : NULL;
    if (translated && strcmp(translated, text) != 0)
        format = LLVMBuildGlobalString(unit->builder, translated, "format");
    return build_named_call(unit, "vprintf", int_type(unit, 32),
                            VALUES(format, pack_values(unit, values)));
}
