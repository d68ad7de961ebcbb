#include "analysis/provenance.h"

#define KIND "lockstep.provenance"

void set_provenance(struct unit *unit, LLVMValueRef access, struct provenance provenance) {
    LLVMMetadataRef parts[] = {LLVMValueAsMetadata(const_i32(unit, provenance.pointer)),
                               LLVMValueAsMetadata(const_i32(unit, provenance.motion))};
    LLVMSetMetadata(access, metadata_kind(unit, KIND),
                    LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, parts,
                                                                            COUNT_OF(parts))));
}

bool read_provenance(const struct unit *unit, LLVMValueRef access, struct provenance *provenance) {
    LLVMValueRef node = LLVMGetMetadata(access, metadata_kind(unit, KIND)), parts[2];
    if (!node) return false;
    LLVMGetMDNodeOperands(node, parts);
    *provenance =
        (struct provenance){LLVMConstIntGetZExtValue(parts[0]), LLVMConstIntGetZExtValue(parts[1])};
    return true;
}

bool same_provenance(const struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    return LLVMGetMetadata(a, metadata_kind(unit, KIND)) ==
           LLVMGetMetadata(b, metadata_kind(unit, KIND));
}
