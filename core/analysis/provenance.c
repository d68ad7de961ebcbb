#include "analysis/provenance.h"

#define KIND "lockstep.provenance"

void set_provenance(struct unit *unit, LLVMValueRef access, struct provenance provenance) {
    LLVMMetadataRef parts[] = {LLVMValueAsMetadata(const_i32(unit, provenance.pointer)),
                               LLVMValueAsMetadata(const_i32(unit, provenance.motion))};
    set_list_metadata(unit, access, KIND, parts, COUNT_OF(parts));
}

bool read_provenance(const struct unit *unit, LLVMValueRef access, struct provenance *provenance) {
    LLVMValueRef node = LLVMGetMetadata(access, metadata_kind(unit, KIND)), parts[2];
    if (!node) return false;
    LLVMGetMDNodeOperands(node, parts);
    *provenance =
        (struct provenance){LLVMConstIntGetZExtValue(parts[0]), LLVMConstIntGetZExtValue(parts[1])};
    return true;
}
