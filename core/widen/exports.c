#include "widen/widen.h"
void export_lane_function(struct workshop *workshop, LLVMValueRef entry) {
    (void)workshop, (void)entry;
}
bool widen_imported_call(struct widener *w, LLVMValueRef call) {
    (void)w, (void)call;
    return false;
}
