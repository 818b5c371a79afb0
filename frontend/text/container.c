/* A file of IR text as a container of classes.
 *
 * The rest of phial knows classes by their class files, and some analyses read bytecode. So opening the file
 * writes a class file for each class, with code from its IR. A method's IR is not built from that code: its
 * text is read again, and each instruction gets the index that its bytecode has. A method with a mistake has
 * empty code, and the mistake is told when its IR is asked for. */
#include "archive/encoding.h"
#include "archive/opener.h"
#include "syntax.h"
#include "writer/method.h"

typedef struct method_text {
    ph_text_place start;
    const uint16_t *bcis; /* by value; NULL if the method has no bytecode */
} method_text;

typedef struct class_text {
    ph_bytes class_file;
    const char *end;
    PH_VECTOR(method_text) methods;
} class_text;

typedef struct member_table {
    ph_text bytes;
    uint32_t count;
} member_table;

typedef struct reader {
    ph_opener *opener;
    const ph_container *container;
    ph_scanner s;
    ph_arena class_arena, method_arena;
    ph_error error;
    ph_trap trap;

    /* Of the current class, if its `type` is set. */
    ph_class_declaration declaration;
    class_text *text;
    ph_pool_writer pool;
    member_table fields, methods;
    ph_map members; /* by name, and type or signature */
} reader;

static bool read_class(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    *bytes = ((const class_text *)((const ph_member *)entry)->handle)->class_file;
    return true;
}

static const char *locate_class(const ph_entry *entry, ph_arena *arena)
{
    return ph_copy_string(arena, ph_string_of(ph_container_of(entry)->location));
}

static const ph_container_kind text_kind = {read_class, locate_class};

bool ph_entry_is_ir_text(const ph_entry *entry)
{
    return ph_container_of(entry)->kind == &text_kind;
}

/* ---- Class files ---- */

static void put_index_attribute(ph_text *out, ph_pool_writer *pool, const char *name, uint32_t index)
{
    size_t start = ph_begin_attribute(out, pool, name);
    ph_put_u2(out, index);
    ph_end_attribute(out, start);
}

static void put_class_body(ph_text *out, reader *r)
{
    const ph_class_declaration *class_ = &r->declaration;
    ph_put_u2(out, class_->flags);
    ph_put_u2(out, ph_class_entry(&r->pool, class_->type));
    ph_put_u2(out, class_->superclass ? ph_class_entry(&r->pool, class_->superclass) : 0);
    ph_put_u2(out, class_->interfaces.count);
    ph_each(interface, &class_->interfaces)
        ph_put_u2(out, ph_class_entry(&r->pool, *interface));
    for (const member_table *table = &r->fields; table; table = table == &r->fields ? &r->methods : NULL) {
        ph_put_u2(out, table->count);
        ph_put_bytes(out, table->bytes.chars, table->bytes.length);
    }
    ph_put_u2(out, (class_->source_file.length > 0) + (class_->nest_host != NULL) +
                       (class_->nest_members.count > 0) + (r->pool.bootstrap_count > 0));
    if (class_->source_file.length)
        put_index_attribute(out, &r->pool, "SourceFile", ph_utf8_entry(&r->pool, class_->source_file));
    if (class_->nest_host)
        put_index_attribute(out, &r->pool, "NestHost", ph_class_entry(&r->pool, class_->nest_host));
    if (class_->nest_members.count) {
        size_t start = ph_begin_attribute(out, &r->pool, "NestMembers");
        ph_put_u2(out, class_->nest_members.count);
        ph_each(member, &class_->nest_members)
            ph_put_u2(out, ph_class_entry(&r->pool, *member));
        ph_end_attribute(out, start);
    }
    if (r->pool.bootstrap_count) {
        size_t start = ph_begin_attribute(out, &r->pool, "BootstrapMethods");
        ph_put_bootstraps(out, &r->pool);
        ph_end_attribute(out, start);
    }
}

static void add_class(reader *r)
{
    ph_arena *lasting = r->opener->arena;
    ph_text body = {&r->class_arena};
    ph_text file = {&r->class_arena};
    put_class_body(&body, r);
    ph_put(&file, "\xCA\xFE\xBA\xBE");
    ph_put_u2(&file, r->declaration.minor_version);
    ph_put_u2(&file, r->declaration.major_version);
    ph_put_pool(&file, &r->pool);
    ph_put_bytes(&file, body.chars, body.length);
    r->text->class_file = (ph_bytes){ph_copy(lasting, file.chars, file.length), file.length};
    ph_string name = ph_atom_string(r->declaration.type->name);
    name.chars = ph_copy_string(lasting, name);
    if (r->pool.has_overflowed)
        ph_refuse(r->opener, r->container->location,
                  ph_format(&r->class_arena, "%s has more constants than a class file holds", name.chars));
    else
        ph_add_member(r->opener, r->container, name, r->text, NULL);
}

static void end_class(reader *r)
{
    if (r->declaration.type)
        add_class(r);
    r->declaration = (ph_class_declaration){0};
    r->s.own = NULL;
    ph_arena_reset(&r->class_arena);
}

static void begin_class(reader *r, ph_class_declaration declaration)
{
    r->declaration = declaration;
    r->s.own = declaration.type;
    r->text = ph_new(r->opener->arena, class_text, 1);
    r->text->end = r->s.end;
    r->fields = r->methods = (member_table){{&r->class_arena}};
    r->members = (ph_map){0};
    ph_pool_writer_init(&r->pool, NULL, &r->class_arena);
}

/* A member of another class than the current one begins that class. Its table of attributes must follow. */
static void begin_member(reader *r, ph_text_place place, const ph_type *owner, uint16_t flags, ph_atom name,
                         const ph_type *type, const ph_signature *signature)
{
    if (owner->sort != PH_TYPE_CLASS)
        ph_mistake(&r->s, place, "%s is no class", ph_type_name(r->s.arena, owner));
    if (owner != r->declaration.type) {
        end_class(r);
        begin_class(r, ph_default_declaration(&r->s, owner));
    }
    member_table *table = type ? &r->fields : &r->methods;
    if (!ph_map_add(&r->class_arena, &r->members, (uintptr_t)name,
                    type ? (uintptr_t)type : (uintptr_t)signature))
        ph_mistake(&r->s, place, "%s is declared twice", name);
    if (table->count == UINT16_MAX)
        ph_mistake(&r->s, place, "a class cannot have more than %d such members", UINT16_MAX);
    table->count++;
    ph_put_u2(&table->bytes, flags);
    ph_put_u2(&table->bytes, ph_utf8_entry(&r->pool, ph_atom_string(name)));
    ph_put_u2(&table->bytes, type ? ph_descriptor_entry(&r->pool, type)
                                  : ph_utf8_entry(&r->pool, ph_atom_string(signature->descriptor)));
}

static void read_field(reader *r, ph_text_place place)
{
    const ph_type *owner;
    ph_constant value;
    ph_field field = ph_parse_field_declaration(&r->s, &owner, &value);
    begin_member(r, place, owner, field.flags, field.name, field.type, NULL);
    ph_put_u2(&r->fields.bytes, value.op != PH_NONE);
    if (value.op != PH_NONE)
        put_index_attribute(&r->fields.bytes, &r->pool, "ConstantValue", ph_constant_entry(&r->pool, value));
}

/* Returns false at a mistake. */
static bool try_to_scan(ph_scanner *s, const ph_method *method, const uint16_t *bcis, const ph_ir **ir,
                        ph_error *error)
{
    ph_trap trap = {error};
    s->trap = &trap;
    if (setjmp(trap.exit))
        return false;
    *ir = ph_parse_ir(s, method, bcis);
    return true;
}

static void skip_to_declaration(ph_scanner *s)
{
    while (ph_has_more(s) && !ph_is_at_declaration(s))
        ph_skip_line(s);
}

static void put_code(ph_text *out, reader *r, ph_method *method)
{
    enum { EMPTY_CODE_SIZE = 12 };
    ph_class owner = {r->declaration.type, .flags = r->declaration.flags};
    ph_scanner s = r->s;
    const ph_ir *ir;
    ph_text code = {&r->method_arena};
    method->owner = &owner;
    uint16_t *bcis =
        try_to_scan(&s, method, NULL, &ir, NULL) ? ph_new(r->opener->arena, uint16_t, ir->value_count) : NULL;
    size_t start = ph_begin_attribute(out, &r->pool, "Code");
    if (bcis && ph_put_unchecked_code(&code, ir, &r->pool, bcis)) {
        ph_put_bytes(out, code.chars, code.length);
        ph_last(&r->text->methods).bcis = bcis;
    } else {
        ph_put_bytes(out, (const char[EMPTY_CODE_SIZE]){0}, EMPTY_CODE_SIZE);
    }
    ph_end_attribute(out, start);
    method->owner = NULL;
    skip_to_declaration(&r->s);
}

static void read_method(reader *r, ph_text_place place)
{
    const ph_type *owner;
    ph_method method = ph_parse_method_declaration(&r->s, &owner);
    bool has_code = !(method.flags & (PH_ACC_ABSTRACT | PH_ACC_NATIVE));
    begin_member(r, place, owner, method.flags, method.name, NULL, method.signature);
    ph_push(r->opener->arena, &r->text->methods, (method_text){r->s.here});
    ph_put_u2(&r->methods.bytes, has_code);
    if (has_code)
        put_code(&r->methods.bytes, r, &method);
}

static void read_declaration(reader *r)
{
    ph_text_place place = r->s.here;
    r->s.arena = &r->method_arena;
    ph_arena_reset(&r->method_arena);
    if (ph_accept_word(&r->s, "class")) {
        end_class(r);
        r->s.arena = &r->class_arena;
        begin_class(r, ph_parse_class_declaration(&r->s));
    } else if (ph_accept_word(&r->s, "field")) {
        read_field(r, place);
    } else if (ph_accept_word(&r->s, "method")) {
        read_method(r, place);
    } else {
        ph_expected(&r->s, "'class', 'field' or 'method'");
    }
}

/* A class whose own line has a mistake is left out, since its supertypes are not known. */
static void recover(reader *r, ph_text_place failed)
{
    ph_refuse(r->opener, r->container->location, r->error.cause);
    r->s.here = failed;
    bool is_class = ph_is_at_word(&r->s, "class");
    do {
        ph_skip_line(&r->s);
        skip_to_declaration(&r->s);
    } while (is_class && ph_has_more(&r->s) && !ph_is_at_word(&r->s, "class"));
}

static bool try_to_read_declaration(reader *r)
{
    if (setjmp(r->trap.exit))
        return false;
    read_declaration(r);
    return true;
}

static ph_scanner scanner_over(ph_string text)
{
    ph_scanner s = {{text.chars, text.chars, 1}, text.chars + text.length};
    if (text.length && ph_peek(&s) == '\n')
        ph_skip_line(&s);
    return s;
}

bool ph_is_ir_text(ph_bytes bytes, ph_arena *arena, ph_string *text)
{
    if (!bytes.size || !ph_decode_text(bytes, arena, text, NULL))
        return false;
    ph_scanner s = scanner_over(*text);
    return ph_is_at_declaration(&s);
}

bool ph_open_ir_text(ph_opener *opener, const char *location, ph_string text)
{
    ph_container *container = ph_new(opener->arena, ph_container, 1);
    *container = ph_new_container(opener, &text_kind, location);
    container->is_trusted = true;
    ph_arena empty = {.allocator = opener->arena->allocator};
    reader r = {opener, container, scanner_over(text), empty, empty, .trap.error = &r.error};
    r.s.universe = ph_universe_new(empty.allocator);
    r.s.trap = &r.trap;
    while (ph_has_more(&r.s)) {
        ph_text_place place = r.s.here;
        if (!try_to_read_declaration(&r))
            recover(&r, place);
    }
    end_class(&r);
    ph_arena_free(&r.class_arena);
    ph_arena_free(&r.method_arena);
    ph_universe_free(r.s.universe);
    return true;
}

const ph_ir *ph_build_ir_from_text(ph_program *program, const ph_method *method, ph_arena *arena,
                                   ph_error *error)
{
    const ph_class *class_ = method->owner;
    const class_text *text = ((const ph_member *)class_->entry)->handle;
    const method_text *body = &text->methods.items[method - class_->methods];
    ph_scanner s = {
        body->start, text->end, ph_universe_of(ph_program_universe(program), class_->type->loader),
        program,     arena,     class_->type};
    const ph_ir *ir;
    return try_to_scan(&s, method, body->bcis, &ir, error) ? ir : NULL;
}
