#include "gpu/formats.h"

#include <string.h>

const char *text_of_format(struct unit *unit, LLVMValueRef format) {
    bool is_constant = LLVMIsAGlobalVariable(format) && LLVMIsGlobalConstant(format);
    LLVMValueRef value = is_constant ? LLVMGetInitializer(format) : NULL;
    if (!value || !LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value)) return NULL;
    size_t length;
    const char *text = LLVMGetAsString(value, &length);
    return arena_printf(unit->arena, "%.*s", (int)length, text);
}

char read_conversion(const char **text, unsigned *taken, const char **precision) {
    const char *start = strchrnul(*text, '%');
    const char *letter = *start ? start + 1 + strcspn(start + 1, "diouxXfFeEgGaAcspn%") : start;
    *precision = NULL;
    for (const char *at = start; at < letter; at++) {
        *taken += *at == '*';
        if (*at == '.') *precision = at + 1;
    }
    *taken += *letter && *letter != '%';
    *text = letter + (*letter != 0);
    return *letter;
}
