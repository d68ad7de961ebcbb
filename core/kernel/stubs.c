/* What the runtime sees of a kernel: its block of arguments, its descriptor, and the stub that
 * packs the one and passes the other. */
#include "bundle/bundle.h"
#include "support/edit.h"

#include <stdlib.h>
#include <string.h>

/* For a struct that is passed through a pointer to a copy. */
static bool describe_indirect(struct unit *unit, LLVMValueRef function, unsigned position,
                              struct argument *argument) {
    if (!is_passed_by_value(unit, function, position, &argument->bytes)) return false;
    argument->alignment = parameter_alignment(function, position, 8);
    return argument->is_indirect = true;
}

void lay_out_arguments(struct unit *unit, struct kernel *kernel) {
    unsigned count = LLVMCountParams(kernel->stub);
    kernel->arguments = new_array(unit->arena, struct argument, count);
    for (unsigned i = 0; i < count; i++) {
        struct argument *argument = &kernel->arguments[i];
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel->stub, i));
        if (!describe_indirect(unit, kernel->stub, i, argument)) {
            argument->bytes = LLVMABISizeOfType(unit->layout, type);
            argument->alignment = LLVMABIAlignmentOfType(unit->layout, type);
        }
        if (!argument->bytes) continue;
        argument->offset = round_up(kernel->argument_bytes, packed_alignment(argument));
        kernel->argument_bytes = argument->offset + argument->bytes;
    }
}

static LLVMValueRef add_constant(struct unit *unit, const char *name, LLVMValueRef value) {
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

static LLVMValueRef add_bytes(struct unit *unit, const char *name, const void *bytes,
                              size_t count) {
    return add_constant(unit, name, LLVMConstStringInContext2(unit->context, bytes, count, true));
}

static LLVMValueRef add_text(struct unit *unit, const char *text) {
    return text ? add_bytes(unit, "kernel.text", text, strlen(text) + 1)
                : LLVMConstNull(pointer_type(unit));
}

static LLVMValueRef add_struct(struct unit *unit, const char *name, LLVMValueRef *fields,
                               unsigned count) {
    return add_constant(unit, name, LLVMConstStructInContext(unit->context, fields, count, false));
}

static LLVMValueRef add_image(struct unit *unit, const struct gpu_image *image) {
    LLVMValueRef code = add_bytes(unit, "kernel.code", image->code, image->bytes);
    /* A driver reads an ELF file's headers in place. */
    LLVMSetAlignment(code, sizeof(uint64_t));
    return add_struct(unit, "kernel.image",
                      VALUES(const_i32(unit, image->kind), const_i32(unit, image->architecture),
                             const_i64(unit, (int64_t)image->hash),
                             const_i64(unit, (int64_t)image->bytes), code));
}

static void run_at_load(struct unit *unit, LLVMValueRef function) {
    enum { DEFAULT_PRIORITY = 65535 };
    LLVMValueRef row = LLVMConstStructInContext(
        unit->context,
        VALUES(const_i32(unit, DEFAULT_PRIORITY), function, LLVMConstNull(pointer_type(unit))),
        false);
    LLVMValueRef rows = LLVMConstArray2(LLVMTypeOf(row), &row, 1);
    LLVMValueRef table = LLVMAddGlobal(unit->module, LLVMTypeOf(rows), "llvm.global_ctors");
    LLVMSetInitializer(table, rows);
    LLVMSetLinkage(table, LLVMAppendingLinkage);
}

/* Returns the list that descriptors point to. The runtime hears of the images at load time, since
 * they decide which device is the default. */
static LLVMValueRef embed_images(struct unit *unit, image_list images, LLVMValueRef model) {
    value_list globals = {0};
    for_each (image, images) push(unit->arena, globals, add_image(unit, image));
    if (globals.count) {
        LLVMValueRef announce = add_function_like(
            unit, model, "announce", LLVMFunctionType(void_type(unit), NULL, 0, false));
        build_at_end(unit, append_block(unit, announce, "entry"));
        for_each (global, globals)
            build_named_call(unit, "__lockstep_announce", void_type(unit), global, 1);
        LLVMBuildRetVoid(unit->builder);
        run_at_load(unit, announce);
    }
    push(unit->arena, globals, LLVMConstNull(pointer_type(unit)));
    return add_constant(unit, "kernel.images",
                        LLVMConstArray2(pointer_type(unit), globals.at, globals.count));
}

/* The fields are those of struct bundled_entry. */
static LLVMValueRef add_bundled_entry(struct unit *unit, const struct kernel *kernel,
                                      unsigned number) {
    if (number >= kernel->bundles.count) return LLVMConstNull(pointer_type(unit));
    const struct bundle *bundle = &kernel->bundles.at[number];
    unsigned char clear_bits[MOST_BUNDLE_ARGUMENT_BYTES] = {0};
    /* All hosts are little-endian. */
    for (unsigned i = 0; i < LLVMCountParams(kernel->stub); i++)
        if (bundle->multiples[i])
            clear_bits[kernel->arguments[i].offset] = bundle->multiples[i] - 1;
    LLVMValueRef symbol = add_text(unit, bundle->symbol);
    LLVMValueRef bits = add_bytes(unit, "kernel.bits", clear_bits, kernel->argument_bytes);
    return add_struct(unit, "kernel.bundled",
                      VALUES(symbol, bits, const_i32(unit, bundle->size[0]),
                             const_i32(unit, bundle->size[1]),
                             const_i32(unit, bundle->fewest_threads)));
}

/* The fields are those of struct kernel_descriptor. */
static LLVMValueRef add_descriptor(struct unit *unit, const struct kernel *kernel,
                                   LLVMValueRef images) {
    LLVMValueRef fields[] = {
        const_i32(unit, DESCRIPTOR_VERSION),
        const_i32(unit, sizeof(struct kernel_descriptor)),
        add_text(unit, source_name(kernel->stub)),
        kernel->run_groups,
        const_i64(unit, (int64_t)kernel->shared_bytes),
        const_i64(unit, (int64_t)kernel->saved_bytes),
        const_i64(unit, (int64_t)kernel->saved_item_bytes),
        images,
        add_text(unit, kernel->gpu_symbol),
        const_i64(unit, (int64_t)kernel->argument_bytes),
        add_bundled_entry(unit, kernel, 0),
        add_bundled_entry(unit, kernel, 1),
        add_bundled_entry(unit, kernel, 2),
    };
    return add_struct(unit, "kernel.descriptor", fields, COUNT_OF(fields));
}

static void build_stub(struct unit *unit, const struct kernel *kernel, LLVMValueRef descriptor) {
    LLVMValueRef stub = kernel->stub;
    delete_body(stub);
    remove_string_attribute(stub, "lockstep-kernel");
    remove_attribute(stub, "memory");
    remove_attribute(stub, "noreturn");
    build_at_end(unit, append_block(unit, stub, "entry"));
    LLVMValueRef block =
        build_local(unit, LLVMArrayType2(int_type(unit, 8), kernel->argument_bytes), "arguments");
    LLVMSetAlignment(block, ARGUMENT_ALIGNMENT);
    for (unsigned i = 0; i < LLVMCountParams(stub); i++) {
        const struct argument *argument = &kernel->arguments[i];
        LLVMValueRef place = build_offset(unit, block, const_i64(unit, (int64_t)argument->offset));
        unsigned alignment = packed_alignment(argument);
        if (argument->is_indirect)
            LLVMBuildMemCpy(unit->builder, place, alignment, LLVMGetParam(stub, i), 1,
                            const_i64(unit, (int64_t)argument->bytes));
        else
            LLVMSetAlignment(LLVMBuildStore(unit->builder, LLVMGetParam(stub, i), place),
                             alignment);
    }
    build_named_call(unit, "__lockstep_launch", void_type(unit), VALUES(descriptor, block));
    LLVMBuildRetVoid(unit->builder);
}

void build_stubs(struct unit *unit, kernel_list kernels, image_list images) {
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMValueRef image_table = embed_images(unit, images, kernels.at[0].stub);
    for_each (kernel, kernels) build_stub(unit, kernel, add_descriptor(unit, kernel, image_table));
}
