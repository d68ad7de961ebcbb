/* printf and assert, through the buffer that HIP prints when a kernel has ended. It is the format
 * of Clang's -mprintf-kind=buffered, which needs no device library.
 *
 * The buffer begins with two words: the bytes in use, and the most. A record is a word with its
 * size and stream, then the format and each value, all padded to 8 bytes. A string is copied. */
#include "gpu/amdgpu.h"
#include "gpu/formats.h"
#include "support/flow.h"

#include <stdlib.h>

enum { BUFFER_HEADING = 8, RECORD_HEADING = 4, SIZE_SHIFT = 2, PADDING = 8 };

enum stream { TO_STDOUT, TO_STDERR };

struct field {
    /* 64 bits, or a string and its i32 length. */
    LLVMValueRef value, length;
    /* It is the format of a new record. */
    bool opens_record;
    /* With the padding; for a format, those of the whole record too. */
    LLVMValueRef bytes, record_bytes;
};

typedef ARRAY_OF(struct field) field_list;

static LLVMValueRef add(struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildAdd(unit->builder, a, b, "");
}

/* As strnlen. A negative precision is a large limit. */
static LLVMValueRef build_length(struct unit *unit, LLVMValueRef string, LLVMValueRef limit) {
    LLVMBuilderRef builder = unit->builder;
    struct counted_loop count = begin_count(
        unit, const_i64(unit, 0), LLVMBuildZExtOrBitCast(builder, limit, int_type(unit, 64), ""));
    LLVMValueRef letter =
        LLVMBuildLoad2(builder, int_type(unit, 8), build_offset(unit, string, count.index), "");
    leave_unless(unit, count.loop, LLVMBuildIsNotNull(builder, letter, ""));
    end_count(unit, count, 1);
    return LLVMBuildTrunc(builder, read_variable(unit, count.counter), int_type(unit, 32), "");
}

static struct field string_field(struct unit *unit, LLVMValueRef string, LLVMValueRef length) {
    LLVMValueRef bytes = LLVMBuildAnd(unit->builder, add(unit, length, const_i32(unit, PADDING)),
                                      const_i32(unit, -PADDING), "");
    return (struct field){string, length, .bytes = bytes};
}

static struct field number_field(struct unit *unit, LLVMValueRef value) {
    LLVMTypeRef wide = int_type(unit, 64);
    if (is_floating(LLVMTypeOf(value)))
        value = LLVMBuildFPCast(unit->builder, value, LLVMDoubleTypeInContext(unit->context), "");
    else if (kind_of(value) == LLVMIntegerTypeKind)
        value = LLVMBuildIntCast2(unit->builder, value, wide, true, "");
    return (struct field){value, .bytes = const_i32(unit, PADDING)};
}

static void open_record(struct unit *unit, field_list *fields, LLVMValueRef format,
                        LLVMValueRef length) {
    struct field field = string_field(unit, format, length);
    field.opens_record = true;
    push(unit->arena, *fields, field);
}

static LLVMValueRef limit_of(struct unit *unit, const char *precision, const LLVMValueRef *string) {
    if (precision && *precision == '*' && LLVMTypeOf(string[-1]) == int_type(unit, 32))
        return string[-1];
    return const_i32(unit, precision ? strtol(precision, NULL, 10) : -1);
}

/* HIP skips as many bytes of a string as it has printed, which a width changes. So a string is the
 * last value of its record, and the rest of the format opens another. */
static field_list split_format(struct unit *unit, LLVMValueRef format, const char *text,
                               value_list values) {
    field_list fields = {0};
    unsigned first = 0, taken = 0;
    for (const char *start = text, *end = text, *precision; *start; start = end, first = taken) {
        char letter;
        do letter = read_conversion(&end, &taken, &precision);
        while (letter && letter != 's');
        open_record(unit, &fields, build_offset(unit, format, const_i64(unit, start - text)),
                    const_i32(unit, end - start));
        for (unsigned i = first; i < MIN(taken, values.count); i++) {
            LLVMValueRef value = values.at[i];
            bool is_string = letter && i + 1 == taken && kind_of(value) == LLVMPointerTypeKind;
            push(unit->arena, fields,
                 is_string ? string_field(unit, value,
                                          build_length(unit, value,
                                                       limit_of(unit, precision, &values.at[i])))
                           : number_field(unit, value));
        }
    }
    return fields;
}

static field_list keep_format_whole(struct unit *unit, LLVMValueRef format, value_list values) {
    field_list fields = {0};
    open_record(unit, &fields, format, build_length(unit, format, const_i32(unit, -1)));
    for_each (value, values) push(unit->arena, fields, number_field(unit, *value));
    return fields;
}

/* Returns the size of them all. */
static LLVMValueRef measure_records(struct unit *unit, field_list fields) {
    LLVMValueRef total = const_i32(unit, 0), record = total;
    for (unsigned i = fields.count; i--;) {
        record = add(unit, record, fields.at[i].bytes);
        if (!fields.at[i].opens_record) continue;
        fields.at[i].record_bytes = add(unit, record, const_i32(unit, RECORD_HEADING));
        total = add(unit, total, fields.at[i].record_bytes);
        record = const_i32(unit, 0);
    }
    return total;
}

/* Returns the offset of the room. If there is none, the function being built returns. */
static LLVMValueRef reserve(struct unit *unit, LLVMValueRef buffer, LLVMValueRef bytes) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = int_type(unit, 32);
    LLVMValueRef most =
        LLVMBuildLoad2(builder, word, build_offset(unit, buffer, const_i64(unit, 4)), "");
    LLVMValueRef guess = new_variable(unit, const_i32(unit, 0));
    struct repetition loop = begin_loop(unit);
    LLVMValueRef used = read_variable(unit, guess);
    LLVMValueRef is_full =
        LLVMBuildICmp(builder, LLVMIntUGT, bytes, LLVMBuildSub(builder, most, used, ""), "");
    struct conditional full = begin_if(unit, is_full, EITHER_WAY);
    LLVMBuildRetVoid(builder);
    build_at_end(unit, full.after);
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(builder, buffer, used, add(unit, used, bytes),
                               LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
    write_variable(unit, guess, LLVMBuildExtractValue(builder, outcome, 0, ""));
    repeat_if(unit, loop,
              LLVMBuildNot(builder, LLVMBuildExtractValue(builder, outcome, 1, ""), ""));
    return add(unit, used, const_i32(unit, BUFFER_HEADING));
}

static void store(struct unit *unit, LLVMValueRef value, LLVMValueRef place) {
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, place),
                     MIN(size_of(unit, LLVMTypeOf(value)), RECORD_HEADING));
}

/* They take one stretch of the buffer, so no other work-item's output comes between them. */
static void write_records(struct unit *unit, field_list fields, enum stream stream) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef buffer = load_hidden_argument(
        unit, LLVMPointerTypeInContext(unit->context, AMD_GLOBAL), HIDDEN_PRINT_BUFFER);
    LLVMValueRef place =
        build_offset(unit, buffer, reserve(unit, buffer, measure_records(unit, fields)));
    for_each (field, fields) {
        if (field->opens_record) {
            LLVMValueRef size =
                LLVMBuildShl(builder, field->record_bytes, const_i32(unit, SIZE_SHIFT), "");
            store(unit, add(unit, size, const_i32(unit, stream)), place);
            place = build_offset(unit, place, const_i32(unit, RECORD_HEADING));
        }
        if (field->length) {
            LLVMBuildMemCpy(builder, place, RECORD_HEADING, field->value, 1, field->length);
            store(unit, const_int(int_type(unit, 8), 0), build_offset(unit, place, field->length));
        } else {
            store(unit, field->value, place);
        }
        place = build_offset(unit, place, field->bytes);
    }
}

/* HIP supplies the buffer only to a code object that lists a format. This one is never used. */
static void ask_for_buffer(struct unit *unit) {
    static const char list[] = "llvm.printf.fmts", entry[] = "0:0:ffffffff,unused";
    if (LLVMGetNamedMetadataNumOperands(unit->module, list)) return;
    LLVMMetadataRef text = LLVMMDStringInContext2(unit->context, entry, strlen(entry));
    LLVMAddNamedMetadataOperand(
        unit->module, list,
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, &text, 1)));
}

/* Null if it can be printed. */
static const char *fault_in(LLVMValueRef value, bool knows_format) {
    if (!is_scalar(LLVMTypeOf(value))) return "printf takes only numbers and pointers";
    if (kind_of(value) == LLVMPointerTypeKind && !knows_format)
        return "printf needs a constant format to print a string or a pointer";
    return NULL;
}

/* The work has control flow, so it gets a function of its own. */
static void print(struct unit *unit, LLVMValueRef call, enum stream stream, LLVMValueRef format,
                  value_list values) {
    const char *text = text_of_format(unit, format);
    value_list arguments = {0}, parameters = {0};
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, values.count + 1);
    for_each (value, values) {
        const char *fault = fault_in(*value, text);
        if (fault) {
            report_error(unit, call, "on an AMD GPU, %s", fault);
            note_inlined_calls(unit, call);
            return;
        }
        push(unit->arena, arguments, *value);
    }
    push(unit->arena, arguments, format);
    for (unsigned i = 0; i < arguments.count; i++) types[i] = LLVMTypeOf(arguments.at[i]);
    LLVMValueRef printer = LLVMAddFunction(
        unit->module, "print", LLVMFunctionType(void_type(unit), types, arguments.count, false));
    LLVMSetLinkage(printer, LLVMInternalLinkage);
    build_call(unit, printer, arguments.at, arguments.count);

    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, printer, "entry"));
    for (unsigned i = 0; i < values.count; i++)
        push(unit->arena, parameters, LLVMGetParam(printer, i));
    format = LLVMGetLastParam(printer);
    write_records(unit,
                  text ? split_format(unit, format, text, parameters)
                       : keep_format_whole(unit, format, parameters),
                  stream);
    LLVMBuildRetVoid(unit->builder);
    ask_for_buffer(unit);
    build_before(unit, call);
}

LLVMValueRef build_amd_print(struct unit *unit, LLVMValueRef call, LLVMValueRef format,
                             value_list values) {
    print(unit, call, TO_STDOUT, format, values);
    return const_i32(unit, values.count);
}

void build_amd_failed_assertion(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef format =
        LLVMBuildGlobalString(unit->builder, "%s:%u: %s: Assertion `%s` failed.\n", "format");
    LLVMValueRef values[] = {operand(call, 1), operand(call, 2), operand(call, 3),
                             operand(call, 0)};
    print(unit, call, TO_STDERR, format, (value_list){.at = values, .count = COUNT_OF(values)});
    build_intrinsic(unit, "llvm.trap", NULL, 0, NULL, 0);
}
