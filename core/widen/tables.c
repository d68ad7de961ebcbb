#include "widen/memory.h"

LLVMValueRef look_up_in_registers(struct widener *w, LLVMValueRef load, struct scattered places) {
    (void)w, (void)load, (void)places;
    return NULL;
}
