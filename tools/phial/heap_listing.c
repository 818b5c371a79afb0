#include "heap_listing.h"
#include "driver.h"

/* A label shows no more of an object than this. */
enum { MOST_DRAWN_LINES = 24 };

#define each_static(field, class_)                                                                           \
    for (const ph_field *field = (class_)->fields;                                                           \
         field && field < (class_)->fields + (class_)->field_count; field++)                                 \
        if (field->flags & PH_ACC_STATIC)

/* Strings are shown as values. */
static bool is_object(ph_known value)
{
    return value.kind > PH_KNOWN_STRING;
}

/* 0 for a value that is no object. */
static uint32_t id_of(const heap_listing *listing, ph_known value)
{
    return (uint32_t)(uintptr_t)ph_map_get(&listing->ids, value.as.bits, value.kind);
}

static void number(heap_listing *listing, ph_known value)
{
    if (!is_object(value) || id_of(listing, value))
        return;
    ph_push(listing->arena, &listing->objects, value);
    *ph_map_slot(listing->arena, &listing->ids, value.as.bits, value.kind) =
        (void *)(uintptr_t)listing->objects.count;
}

void mark_for_open_world(const heap_listing *listing)
{
    ph_assume_open_world(listing->heap);
    ph_each(class_, &listing->classes)
        each_static(field, *class_)
            ph_mark_read(listing->heap, field);
}

void list_objects(heap_listing *listing)
{
    uint32_t next = 0;
    ph_each(class_, &listing->classes) {
        each_static(field, *class_)
            number(listing, ph_initial_static(listing->heap, field));
        for (; next < listing->objects.count; next++) {
            ph_snapshot snapshot = ph_snapshot_of(listing->heap, listing->objects.items[next]);
            for (uint32_t i = 0; i < snapshot.count; i++)
                number(listing, snapshot.values[i]);
        }
    }
    ph_seal_heap(listing->heap);
}

static const ph_type *type_at(ph_known object, ph_snapshot snapshot, uint32_t index)
{
    return snapshot.fields ? snapshot.fields[index]->type : object.as.object->type->component;
}

/* Fields of one name are told apart by their class, but for the one that hides the others. */
static void put_field_name(ph_text *text, ph_snapshot snapshot, uint32_t index)
{
    const ph_field *field = snapshot.fields[index];
    for (uint32_t i = snapshot.count; snapshot.fields[--i]->owner != field->owner;)
        if (snapshot.fields[i]->name == field->name) {
            ph_put_field(text, field);
            return;
        }
    ph_put_visible(text, ph_atom_string(field->name));
}

/* The last link only: the holder tells the one before. Holders that are not listed are passed over. */
static void put_why(ph_text *text, const heap_listing *listing, ph_reach reach)
{
    while (reach.holder.kind && !id_of(listing, reach.holder))
        reach = ph_reach_of(listing->heap, reach.holder);
    if (!reach.holder.kind) {
        reach.field ? ph_put_field(text, reach.field) : ph_put_method(text, reach.method);
        return;
    }
    ph_put_format(text, "#%u", id_of(listing, reach.holder));
    if (reach.field) {
        ph_put_char(text, '.');
        ph_put_visible(text, ph_atom_string(reach.field->name));
    } else {
        ph_put_format(text, "[%u]", reach.index);
    }
}

/* ---- Text ---- */

static void put_value(ph_text *text, const heap_listing *listing, const ph_type *type, ph_known value)
{
    if (value.kind == PH_KNOWN_OBJECT)
        ph_put_format(text, "#%u", id_of(listing, value));
    else if (value.kind == PH_KNOWN_INT && type->sort == PH_TYPE_BOOLEAN)
        ph_put(text, value.as.integer ? "true" : "false");
    else
        ph_put_known(text, value);
}

static void put_class(ph_text *text, const heap_listing *listing, const ph_class *class_, uint32_t most_lines)
{
    ph_simulation simulation = ph_simulate(listing->heap, class_);
    ph_put_type(text, class_->type);
    ph_put_loader(text, class_->type);
    ph_put(text, simulation.is_whole ? ": simulated" : ": not simulated: ");
    if (!simulation.is_whole)
        ph_put_visible(text, ph_string_of(simulation.reason));
    uint32_t lines = 0;
    each_static(field, class_) {
        if (lines++ == most_lines) {
            ph_put(text, "\n  ...");
            break;
        }
        ph_put(text, "\n  ");
        ph_put_visible(text, ph_atom_string(field->name));
        ph_put(text, " = ");
        put_value(text, listing, field->type, ph_initial_static(listing->heap, field));
    }
}

static void put_heading(ph_text *text, const heap_listing *listing, ph_known object)
{
    const ph_dynamic *lambda = ph_lambda_site_of(listing->heap, object);
    ph_reach reach = ph_reach_of(listing->heap, object);
    ph_contents contents;
    ph_put_format(text, "#%u ", id_of(listing, object));
    ph_put_type(text, object.as.object->type);
    if (lambda) {
        ph_put(text, ", a lambda of ");
        ph_put_method_ref(text, ph_lambda_target(lambda)->method);
    }
    ph_put(text, ph_fold_contents(listing->heap, object, &contents) ? ", immutable" : "");
    ph_put(text, reach.is_reachable ? ", reachable from " : ", not reachable");
    if (reach.is_reachable)
        put_why(text, listing, reach);
}

static void put_object(ph_text *text, const heap_listing *listing, ph_known object, uint32_t most_lines)
{
    ph_snapshot snapshot = ph_snapshot_of(listing->heap, object);
    put_heading(text, listing, object);
    ph_put(text, snapshot.fields ? "" : "\n  [");
    for (uint32_t i = 0; i < PH_MIN(snapshot.count, most_lines); i++) {
        ph_put(text, snapshot.fields ? "\n  " : i ? ", " : "");
        if (snapshot.fields) {
            put_field_name(text, snapshot, i);
            ph_put(text, " = ");
        }
        put_value(text, listing, type_at(object, snapshot, i), snapshot.values[i]);
    }
    if (snapshot.count > most_lines)
        ph_put(text, snapshot.fields ? "\n  ..." : ", ...");
    ph_put(text, snapshot.fields ? "" : "]");
}

void put_heap_text(ph_text *text, const heap_listing *listing)
{
    ph_each(class_, &listing->classes) {
        put_class(text, listing, *class_, UINT32_MAX);
        ph_put_char(text, '\n');
    }
    ph_each(object, &listing->objects)
        if (object->kind == PH_KNOWN_OBJECT) {
            put_object(text, listing, *object, UINT32_MAX);
            ph_put_char(text, '\n');
        }
}

/* ---- JSON Lines ---- */

static void json_value(ph_json *json, const heap_listing *listing, const ph_type *type, ph_known value)
{
    if (is_object(value)) {
        ph_json_open(json, '{');
        ph_json_int(ph_json_key(json, "ref"), id_of(listing, value));
        ph_json_close(json, '}');
    } else if (value.kind == PH_KNOWN_INT && type->sort == PH_TYPE_BOOLEAN) {
        ph_json_bool(json, value.as.integer);
    } else {
        ph_json_known(json, value, listing->arena);
    }
}

static void put_class_record(ph_context *cx, const heap_listing *listing, const ph_class *class_)
{
    ph_simulation simulation = ph_simulate(listing->heap, class_);
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "class"), ph_type_name(listing->arena, class_->type));
    ph_json_loader(&json, "loader", class_->type);
    ph_json_bool(ph_json_key(&json, "simulated"), simulation.is_whole);
    if (!simulation.is_whole)
        ph_json_chars(ph_json_key(&json, "reason"), simulation.reason);
    if (!simulation.is_whole && simulation.is_own_code_whole)
        ph_json_bool(ph_json_key(&json, "blocked"), true);
    ph_json_open(ph_json_key(&json, "statics"), '{');
    each_static(field, class_) {
        ph_known value = ph_initial_static(listing->heap, field);
        if (value.kind)
            json_value(ph_json_key(&json, field->name), listing, field->type, value);
    }
    ph_json_close(&json, '}');
    ph_json_end_record(&json);
}

/* A list has no way to leave out an item, so an array with one that is not known shows only its length. */
static void json_parts(ph_json *json, const heap_listing *listing, ph_known object, ph_text *name)
{
    ph_snapshot snapshot = ph_snapshot_of(listing->heap, object);
    for (uint32_t i = 0; i < snapshot.count && !snapshot.fields; i++)
        if (!snapshot.values[i].kind) {
            ph_json_int(ph_json_key(json, "length"), snapshot.count);
            return;
        }
    ph_json_open(ph_json_key(json, snapshot.fields ? "fields" : "items"), snapshot.fields ? '{' : '[');
    for (uint32_t i = 0; i < snapshot.count; i++) {
        if (!snapshot.values[i].kind)
            continue;
        if (snapshot.fields) {
            name->length = 0;
            put_field_name(name, snapshot, i);
            ph_json_key(json, ph_text_chars(name));
        }
        json_value(json, listing, type_at(object, snapshot, i), snapshot.values[i]);
    }
    ph_json_close(json, snapshot.fields ? '}' : ']');
}

static void json_text(ph_json *json, const char *key, ph_text *text)
{
    ph_json_string(ph_json_key(json, key), ph_text_string(text));
    text->length = 0;
}

static void put_object_record(ph_context *cx, const heap_listing *listing, ph_known object, ph_text *text)
{
    const ph_dynamic *lambda = ph_lambda_site_of(listing->heap, object);
    ph_reach reach = ph_reach_of(listing->heap, object);
    ph_contents contents;
    ph_json json = ph_begin_record(cx);
    ph_json_int(ph_json_key(&json, "id"), id_of(listing, object));
    text->length = 0;
    ph_put_type(text, ph_known_type(ph_program_universe(ph_program_of(cx)), object));
    json_text(&json, "type", text);
    if (lambda) {
        ph_put_method_ref(text, ph_lambda_target(lambda)->method);
        json_text(&json, "lambda", text);
    }
    ph_json_bool(ph_json_key(&json, "reachable"), reach.is_reachable);
    if (reach.is_reachable) {
        put_why(text, listing, reach);
        json_text(&json, "from", text);
    }
    if (ph_fold_contents(listing->heap, object, &contents))
        ph_json_bool(ph_json_key(&json, "immutable"), true);
    if (object.kind != PH_KNOWN_OBJECT) {
        ph_json_open(ph_json_key(&json, "fields"), '{');
        ph_json_known(ph_json_key(&json, "name"), object, listing->arena);
        ph_json_close(&json, '}');
    } else {
        json_parts(&json, listing, object, text);
    }
    ph_json_end_record(&json);
}

void put_heap_records(ph_context *cx, const heap_listing *listing)
{
    ph_text text = {listing->arena};
    for (uint32_t i = 0; i < listing->classes.count && flush_if_large(cx); i++)
        put_class_record(cx, listing, listing->classes.items[i]);
    for (uint32_t i = 0; i < listing->objects.count && flush_if_large(cx); i++)
        put_object_record(cx, listing, listing->objects.items[i], &text);
}

/* ---- DOT. Node n is the object with id n + 1, and the classes follow. ---- */

static void draw_reference(ph_drawing *drawing, const heap_listing *listing, uint32_t from, ph_string label,
                           ph_known value)
{
    if (id_of(listing, value))
        ph_draw_edge(drawing, from, id_of(listing, value) - 1, label, NULL);
}

static void draw_objects(ph_drawing *drawing, const heap_listing *listing)
{
    static const ph_look unreachable = {.color = "#9e9e9e", .style = "dashed"};
    ph_text label = {listing->arena};
    ph_each(object, &listing->objects) {
        label.length = 0;
        if (object->kind == PH_KNOWN_OBJECT)
            put_object(&label, listing, *object, MOST_DRAWN_LINES);
        else
            ph_put_known(&label, *object);
        ph_draw_node(drawing, ph_string_of(ph_format(listing->arena, "object%u", id_of(listing, *object))),
                     ph_text_string(&label),
                     ph_reach_of(listing->heap, *object).is_reachable ? NULL : &unreachable);
    }
    for (uint32_t node = 0; node < listing->objects.count; node++) {
        ph_snapshot snapshot = ph_snapshot_of(listing->heap, listing->objects.items[node]);
        for (uint32_t i = 0; i < snapshot.count; i++) {
            label.length = 0;
            snapshot.fields ? put_field_name(&label, snapshot, i) : ph_put_int(&label, i);
            draw_reference(drawing, listing, node, ph_text_string(&label), snapshot.values[i]);
        }
    }
}

void draw_heap(ph_drawing *drawing, const heap_listing *listing)
{
    static const ph_look whole = {.fill = "#e8f5e9", .style = "filled,bold"};
    static const ph_look partial = {.fill = "#ffebee", .style = "filled,bold"};
    ph_text label = {listing->arena};
    ph_begin_figure(drawing, ph_string_of("heap"));
    draw_objects(drawing, listing);
    for (uint32_t i = 0; i < listing->classes.count; i++) {
        const ph_class *class_ = listing->classes.items[i];
        label.length = 0;
        put_class(&label, listing, class_, MOST_DRAWN_LINES);
        uint32_t node = ph_draw_node(drawing, ph_string_of(ph_format(listing->arena, "class%u", i)),
                                     ph_text_string(&label),
                                     ph_simulate(listing->heap, class_).is_whole ? &whole : &partial);
        each_static(field, class_)
            draw_reference(drawing, listing, node, ph_atom_string(field->name),
                           ph_initial_static(listing->heap, field));
    }
}
