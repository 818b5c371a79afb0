/* The class file around the new code (JVMS 4.1), and the steps that make the code of one method. */
#include "method.h"
#include <phial/ir_text.h>

typedef struct added_members {
    ph_text bytes;
    uint32_t count;
} added_members;

struct ph_class_writer {
    ph_program *program;
    ph_class_file *file;
    ph_arena *arena;
    ph_pool_writer pool;
    ph_bytes *codes; /* by method: the contents of its new Code attribute */
    added_members fields, methods;
    ph_map added; /* by name, and type or signature */
    uint8_t opcodes[PH_OPCODE_COUNT];
    ph_method_writer current; /* not on the stack, since it is changed between a setjmp and its jump */
};

static void list_opcodes(uint8_t opcodes[PH_OPCODE_COUNT])
{
    for (uint32_t opcode = 0; opcode < PH_JVM_OPCODE_COUNT; opcode++) {
        ph_form form = ph_bytecodes[opcode].form;
        if ((form >= PH_FORM_PLAIN && form <= PH_FORM_INVOKE) || form == PH_FORM_THROW)
            opcodes[ph_bytecodes[opcode].meaning] = (uint8_t)opcode;
    }
}

ph_class_writer *ph_class_writer_new(ph_program *program, ph_class_file *file, ph_arena *arena)
{
    ph_class_writer *writer = ph_new(arena, ph_class_writer, 1);
    *writer = (ph_class_writer){program,
                                file,
                                arena,
                                .codes = ph_new(arena, ph_bytes, file->class_->method_count),
                                .fields = {{arena}},
                                .methods = {{arena}}};
    ph_pool_writer_init(&writer->pool, file, arena);
    list_opcodes(writer->opcodes);
    return writer;
}

/* IR that comes straight from bytecode is as legal as that was, and needs types only for its frames. */
static void check_code(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    bool is_edited = ir->origin || !w->old.bytes || ph_entry_is_ir_text(w->file->entry);
    bool is_straight = ir->block_count == 3 && ph_in_count(ir, PH_ENTRY + 1) == 1 && !w->has_paired_monitors;
    ph_follow_initialization(w);
    if (is_edited || (!is_straight && w->file->outline.major_version >= PH_FIRST_WITH_FRAMES))
        ph_find_verification_types(w);
    if (is_edited)
        ph_check_legality(w);
}

static void make_code(ph_method_writer *w)
{
    ph_find_operands(w);
    ph_schedule_stack(w);
    ph_find_liveness(w);
    ph_allocate_locals(w);
    if (w->program)
        check_code(w);
    ph_write_blocks(w);
    if (w->out.max_height > UINT16_MAX)
        ph_fail(w->budget.trap, "it needs more than %d words of stack", UINT16_MAX);
}

static void put_code(ph_text *out, ph_method_writer *w, ph_string *dropped)
{
    ph_put_u2(out, w->out.max_height);
    ph_put_u2(out, w->max_locals);
    ph_put_u4(out, ph_pc(w));
    ph_put_bytes(out, w->out.code.chars, ph_pc(w));
    ph_put_exception_table(out, w);
    size_t count_at = out->length;
    ph_put_u2(out, 0);
    uint32_t count = ph_put_debug_tables(out, w);
    count += ph_put_stack_map(out, w);
    count += ph_put_type_annotations(out, w, dropped);
    ph_patch_u2(out, count_at, count);
}

/* Each later use of the pool is to start afresh, since it may need nothing new. */
static bool fits_pool(ph_class_writer *writer, ph_error *error)
{
    bool fits = !writer->pool.has_overflowed;
    writer->pool.has_overflowed = false;
    return fits || ph_set_error(error, "the constant pool would pass the JVM's limits");
}

/* Appends a member but for its table of attributes. */
static bool add_member(ph_class_writer *writer, added_members *added, uint32_t old_count, uint16_t flags,
                       ph_atom name, uint32_t descriptor, ph_error *error)
{
    uint32_t name_index = ph_utf8_entry(&writer->pool, ph_atom_string(name));
    if (!fits_pool(writer, error))
        return false;
    if (old_count + added->count == UINT16_MAX)
        return ph_set_error(error, "the class would have more than %d such members", UINT16_MAX);
    if (!ph_map_add(writer->arena, &writer->added, name_index, descriptor))
        return ph_set_error(error, "%s was added twice", name);
    ph_put_u2(&added->bytes, flags);
    ph_put_u2(&added->bytes, name_index);
    ph_put_u2(&added->bytes, descriptor);
    added->count++;
    return true;
}

/* JVMS 4.5 and 4.6, for the mistakes that a pass makes when it treats all classes alike. */
static bool suits_class(const ph_class *class_, uint16_t flags, bool is_field, ph_error *error)
{
    enum { CONSTANT = PH_ACC_PUBLIC | PH_ACC_STATIC | PH_ACC_FINAL, FIRST_WITH_INTERFACE_CODE = 52 };
    if (!(class_->flags & PH_ACC_INTERFACE))
        return true;
    if (is_field)
        return (flags & ~PH_ACC_SYNTHETIC) == CONSTANT ||
               ph_set_error(error, "a field of an interface must be public, static and final");
    return (class_->major_version >= FIRST_WITH_INTERFACE_CODE && flags & (PH_ACC_PUBLIC | PH_ACC_PRIVATE) &&
            !(flags & (PH_ACC_PROTECTED | PH_ACC_FINAL | PH_ACC_SYNCHRONIZED))) ||
           ph_set_error(error, "this interface cannot have such a method");
}

bool ph_write_field(ph_class_writer *writer, const ph_field *field, ph_error *error)
{
    const ph_class *class_ = writer->file->class_;
    if (ph_declared_field(writer->program, class_, field->name, field->type))
        return ph_set_error(error, "the class has the field %s already", field->name);
    if (!suits_class(class_, field->flags, true, error) ||
        !add_member(writer, &writer->fields, class_->field_count, field->flags, field->name,
                    ph_descriptor_entry(&writer->pool, field->type), error))
        return false;
    ph_put_u2(&writer->fields.bytes, 0);
    return true;
}

static bool add_method(ph_class_writer *writer, const ph_method *method, const ph_text *code, ph_error *error)
{
    const ph_class *class_ = writer->file->class_;
    ph_text *out = &writer->methods.bytes;
    ph_utf8_entry(&writer->pool, ph_string_of("Code"));
    if ((strcmp(method->name, "<clinit>") != 0 && !suits_class(class_, method->flags, false, error)) ||
        !add_member(writer, &writer->methods, class_->method_count, method->flags, method->name,
                    ph_utf8_entry(&writer->pool, ph_atom_string(method->signature->descriptor)), error))
        return false;
    ph_put_u2(out, 1);
    size_t start = ph_begin_attribute(out, &writer->pool, "Code");
    ph_put_bytes(out, code->chars, code->length);
    ph_end_attribute(out, start);
    return true;
}

static bool is_declared(const ph_class *class_, const ph_method *method)
{
    return (uintptr_t)method - (uintptr_t)class_->methods < class_->method_count * sizeof *method;
}

static bool keep_code(ph_class_writer *writer, const ph_method *method, const ph_text *code, ph_error *error)
{
    const ph_class *class_ = writer->file->class_;
    if (!is_declared(class_, method)) {
        if (ph_declared_method(writer->program, class_, method->name, method->signature->descriptor))
            return ph_set_error(error, "the class has the method %s already", method->name);
        return add_method(writer, method, code, error);
    }
    writer->codes[method - class_->methods] =
        (ph_bytes){ph_copy(writer->arena, code->chars, code->length), code->length};
    return true;
}

static bool try_to_write(ph_method_writer *w, ph_text *code, ph_string *dropped, ph_error *error)
{
    ph_trap trap;
    trap.error = error;
    w->budget.trap = &trap;
    if (setjmp(trap.exit))
        return false;
    make_code(w);
    put_code(code, w, dropped);
    return true;
}

bool ph_write_method(ph_class_writer *writer, const ph_ir *ir, ph_arena *scratch, ph_written_code *written,
                     ph_error *error)
{
    ph_method_writer *w = &writer->current;
    *w = (ph_method_writer){ir,      writer->program,     writer->file, &writer->pool, writer->opcodes,
                            scratch, .source = ir->source};
    if (is_declared(writer->file->class_, ir->method) &&
        ph_read_code(writer->file, ir->method, &w->old, NULL) && ir->method->owner->has_smap)
        w->source = ph_unmapped_source(writer->file, &w->old);
    ph_text code = {scratch};
    ph_string dropped = {0};
    bool has_code = try_to_write(w, &code, &dropped, error);
    if (!fits_pool(writer, error) || !has_code || !keep_code(writer, ir->method, &code, error))
        return false;
    if (written)
        *written = (ph_written_code){ph_pc(w), w->old.length, dropped};
    return true;
}

bool ph_put_unchecked_code(ph_text *out, const ph_ir *ir, ph_pool_writer *pool, uint16_t *pcs)
{
    uint8_t opcodes[PH_OPCODE_COUNT] = {0};
    list_opcodes(opcodes);
    ph_method_writer w = {
        ir, NULL, &(ph_class_file){.class_ = NULL}, pool, opcodes, out->arena, .source = ir->source};
    if (!try_to_write(&w, out, &(ph_string){0}, NULL))
        return false;
    ph_each_value(v, ir)
        pcs[v] = (uint16_t)w.values[v].pc;
    return true;
}

bool ph_has_written_all(const ph_class_writer *writer)
{
    const ph_class *class_ = writer->file->class_;
    for (uint32_t i = 0; i < class_->method_count; i++)
        if (class_->methods[i].code_offset && !writer->codes[i].data)
            return false;
    return true;
}

/* Copies the class file from `*copied` up to some contents of an attribute, and puts others in their place.
 */
static void replace_contents(ph_text *out, const uint8_t **copied, const uint8_t *old, ph_bytes contents)
{
    ph_put_range(out, *copied, old - 4);
    ph_put_u4(out, contents.size);
    ph_put_range(out, contents.data, contents.data + contents.size);
    *copied = old + ph_u4(old - 4);
}

static const uint8_t *end_of_fields(const ph_class_file *file)
{
    ph_cursor cursor = ph_cursor_at_members(file);
    for (uint32_t left = ph_take_u2(&cursor); left > 0; left--) {
        ph_take_bytes(&cursor, 6);
        ph_take_attributes(file, &cursor, "");
    }
    return cursor.at;
}

static void put_members(ph_text *out, const ph_class_writer *writer)
{
    const ph_class_file *file = writer->file;
    const ph_class *class_ = file->class_;
    const uint8_t *fields = ph_cursor_at_members(file).at;
    const uint8_t *methods = end_of_fields(file);
    ph_put_range(out, file->outline.bytes.data + file->outline.body, fields);
    ph_put_u2(out, class_->field_count + writer->fields.count);
    ph_put_range(out, fields + 2, methods);
    ph_put_bytes(out, writer->fields.bytes.chars, writer->fields.bytes.length);
    ph_put_u2(out, class_->method_count + writer->methods.count);
    const uint8_t *copied = methods + 2;
    for (uint32_t i = 0; i < class_->method_count; i++)
        if (writer->codes[i].data)
            replace_contents(out, &copied, file->outline.bytes.data + class_->methods[i].code_offset,
                             writer->codes[i]);
    ph_put_range(out, copied, file->attributes.data);
    ph_put_bytes(out, writer->methods.bytes.chars, writer->methods.bytes.length);
}

static void put_attributes(ph_text *out, ph_class_writer *writer)
{
    ph_bytes all = writer->file->attributes;
    ph_bytes old = ph_class_attribute(writer->file, "BootstrapMethods");
    ph_text rows = {writer->arena};
    uint32_t name =
        writer->pool.bootstraps.length ? ph_utf8_entry(&writer->pool, ph_string_of("BootstrapMethods")) : 0;
    const uint8_t *copied = all.data + 2;
    if (name)
        ph_put_bootstraps(&rows, &writer->pool);
    ph_put_u2(out, ph_u2(all.data) + (name && !old.data));
    if (name && old.data) {
        replace_contents(out, &copied, old.data, (ph_bytes){(const uint8_t *)rows.chars, rows.length});
    } else if (name) {
        ph_put_u2(out, name);
        ph_put_u4(out, rows.length);
        ph_put_bytes(out, rows.chars, rows.length);
    }
    ph_put_range(out, copied, all.data + all.size);
}

ph_bytes ph_written_class(ph_class_writer *writer)
{
    enum { MAGIC_AND_VERSION = 8 };
    ph_bytes old = writer->file->outline.bytes;
    ph_text out = {writer->arena};
    ph_text_room(&out, old.size + old.size / 4);
    ph_put_range(&out, old.data, old.data + MAGIC_AND_VERSION);
    ph_put_pool(&out, &writer->pool);
    put_members(&out, writer);
    put_attributes(&out, writer);
    return (ph_bytes){(const uint8_t *)out.chars, out.length};
}
