/* Turns a copy of the host's module into a GPU's: each kernel gets an entry that the driver can
 * start, and its __groupshared variables; all else becomes internal. */
#include "gpu/gpu.h"
#include "support/edit.h"
#include "support/symbols.h"

static void forget_host(LLVMValueRef function) {
    static const char *const strings[] = {"target-cpu",
                                          "target-features",
                                          "tune-cpu",
                                          "frame-pointer",
                                          "probe-stack",
                                          "patchable-function-entry",
                                          "instrument-function-entry",
                                          "instrument-function-exit",
                                          "instrument-function-entry-inlined",
                                          "instrument-function-exit-inlined",
                                          "fentry-call"};
    static const char *const flags[] = {"ssp",     "sspstrong", "sspreq",
                                        "uwtable", "optsize",   "minsize"};
    for (unsigned i = 0; i < COUNT_OF(strings); i++) remove_string_attribute(function, strings[i]);
    for (unsigned i = 0; i < COUNT_OF(flags); i++) remove_attribute(function, flags[i]);
}

static void make_internal(LLVMValueRef global) {
    LLVMSetSection(global, "");
    if (LLVMIsDeclaration(global)) return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

void keep_only_entries(struct unit *unit, const struct gpu_target *target) {
    for_each_variable (global, unit->module) {
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global);
        else
            make_internal(global);
    }
    for_each_function (function, unit->module) {
        forget_host(function);
        if (!is_gpu_entry(target, function)) make_internal(function);
    }
    run_module_passes(unit, "globaldce");
}

/* The entry's parameters have the layout of the packed arguments. These types are sure of it as
 * they are; the rest are passed as bytes. */
static bool passes_as_value(const struct unit *unit, const struct argument *argument,
                            LLVMTypeRef type) {
    uint64_t bits = LLVMSizeOfTypeInBits(unit->layout, type);
    return !argument->is_indirect && is_scalar(type) && (bits == 32 || bits == 64);
}

static void add_parameter_attribute(struct unit *unit, LLVMValueRef function, unsigned position,
                                    const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(function, position + 1, make_attribute(unit, name, value));
}

static LLVMTypeRef parameter_type(const struct unit *unit, const struct gpu_target *target,
                                  const struct argument *argument, LLVMTypeRef type) {
    if (!passes_as_value(unit, argument, type))
        return LLVMPointerTypeInContext(unit->context, target->argument_space);
    return type == pointer_type(unit)
               ? LLVMPointerTypeInContext(unit->context, target->buffer_space)
               : type;
}

static LLVMValueRef as_generic(struct unit *unit, LLVMValueRef pointer) {
    return LLVMBuildPointerCast(unit->builder, pointer, pointer_type(unit), "");
}

/* LLVM would take `restrict` to mean that other work-items do not write there either. */
static bool is_restrict(const struct kernel *kernel, unsigned i) {
    return has_free_threads(kernel) && !kernel->arguments[i].is_indirect &&
           LLVMGetEnumAttributeAtIndex(kernel->stub, i + 1, attribute_kind("noalias"));
}

static LLVMValueRef receive_value(struct unit *unit, const struct kernel *kernel, unsigned i,
                                  LLVMValueRef entry, unsigned position) {
    LLVMValueRef parameter = LLVMGetParam(entry, position);
    bool is_written = i < LLVMCountParams(kernel->stub);
    unsigned multiple = is_written && kernel->multiples ? kernel->multiples[i] : 0;
    if (kind_of(parameter) != LLVMPointerTypeKind)
        return multiple ? LLVMBuildAnd(unit->builder, parameter,
                                       const_int(LLVMTypeOf(parameter), -(int64_t)multiple), "")
                        : parameter;
    if (is_restrict(kernel, i)) add_parameter_attribute(unit, entry, position, "noalias", 0);
    if (multiple) add_parameter_attribute(unit, entry, position, "align", multiple);
    return as_generic(unit, parameter);
}

static LLVMValueRef receive_bytes(struct unit *unit, const struct gpu_target *target,
                                  const struct argument *argument, LLVMTypeRef type,
                                  LLVMValueRef entry, unsigned position) {
    LLVMTypeRef bytes = LLVMArrayType2(int_type(unit, 8), argument->bytes);
    LLVMAddAttributeAtIndex(
        entry, position + 1,
        LLVMCreateTypeAttribute(unit->context, attribute_kind(target->bytes_attribute), bytes));
    add_parameter_attribute(unit, entry, position, "align", packed_alignment(argument));
    LLVMValueRef place = as_generic(unit, LLVMGetParam(entry, position));
    if (argument->is_indirect) return place;
    LLVMValueRef value = LLVMBuildLoad2(unit->builder, type, place, "");
    LLVMSetAlignment(value, packed_alignment(argument));
    return value;
}

void add_entry(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
               LLVMValueRef body) {
    unsigned count = LLVMCountParams(body), passed = 0;
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(body, i));
        if (kernel->arguments[i].bytes)
            types[passed++] = parameter_type(unit, target, &kernel->arguments[i], type);
    }
    LLVMValueRef entry = add_function_like(unit, body, "entry",
                                           LLVMFunctionType(void_type(unit), types, passed, false));
    LLVMValueRef namesake = find_symbol(unit->module, kernel->gpu_symbol);
    if (namesake) set_name(namesake, "renamed");
    set_name(entry, kernel->gpu_symbol);
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(entry, target->kernel_convention);

    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, entry, "entry"));
    LLVMValueRef *values = new_array(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0, position = 0; i < count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(body, i));
        if (is_restrict(kernel, i)) add_parameter_attribute(unit, body, i, "noalias", 0);
        if (!argument->bytes)
            values[i] = LLVMConstNull(type);
        else if (passes_as_value(unit, argument, type))
            values[i] = receive_value(unit, kernel, i, entry, position++);
        else
            values[i] = receive_bytes(unit, target, argument, type, entry, position++);
    }
    mark_for_inlining(unit, build_call(unit, body, values, count));
    LLVMBuildRetVoid(unit->builder);
}

/* The copy's allocas are in the same order as the original's. */
void place_shared_variables(struct unit *unit, const struct gpu_target *target,
                            const struct kernel *kernel, LLVMValueRef body) {
    struct map is_shared = {.arena = unit->arena};
    for_each (local, kernel->shared) map_add(&is_shared, *local);
    LLVMValueRef original = first_instruction(kernel->body);
    for_each_in_block (local, LLVMGetEntryBasicBlock(body)) {
        if (map_get(&is_shared, original)) {
            LLVMTypeRef type =
                LLVMArrayType2(int_type(unit, 8), MAX(fixed_alloca_bytes(unit, local), 1));
            LLVMValueRef global =
                LLVMAddGlobalInAddressSpace(unit->module, type, "shared", target->shared_space);
            LLVMSetInitializer(global, LLVMGetUndef(type));
            LLVMSetLinkage(global, LLVMInternalLinkage);
            LLVMSetAlignment(global, LLVMGetAlignment(local));
            replace_instruction(local, LLVMConstAddrSpaceCast(global, pointer_type(unit)));
        }
        original = LLVMGetNextInstruction(original);
    }
}
