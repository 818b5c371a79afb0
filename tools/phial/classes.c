#include "counts.h"
#include "driver.h"
#include "messages.h"

#include <phial/closure.h>
#include <phial/survey.h>

enum { MOST_NEEDERS_SHOWN = 3 };

static const char *const levels[] = {"hierarchy", "signatures", "bodies", NULL};
static unsigned level = PH_BODIES - 1;
static bool resolves_everything, builds_bodies, only_phantoms, only_duplicates, summarizes;
static const char *supertype;

static const char *level_name(const ph_resolved_class *resolved)
{
    return resolved->class_->is_phantom ? "phantom" : levels[resolved->level - 1];
}

static void put_class_record(ph_context *cx, const ph_resolved_class *resolved, ph_arena *scratch)
{
    const ph_class *class_ = resolved->class_;
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "class"), ph_type_name(scratch, class_->type));
    ph_json_loader(&json, "loader", class_->type);
    ph_json_chars(ph_json_key(&json, "level"), level_name(resolved));
    if (class_->entry)
        ph_json_chars(ph_json_key(&json, "origin"), ph_entry_location(class_->entry, scratch));
    if (resolved->needed_by.count) {
        ph_json_open(ph_json_key(&json, "needed_by"), '[');
        ph_each(needer, &resolved->needed_by)
            ph_json_chars(&json, ph_type_name(scratch, (*needer)->type));
        ph_json_close(&json, ']');
    }
    ph_json_end_record(&json);
}

static void put_class_line(ph_text *out, const ph_resolved_class *resolved, ph_arena *scratch)
{
    ph_put_format(out, "%-10s %s", level_name(resolved), ph_type_name(scratch, resolved->class_->type));
    ph_put_loader(out, resolved->class_->type);
    if (resolved->class_->entry) {
        ph_put(out, "  ");
        ph_put_visible(out, ph_string_of(ph_entry_location(resolved->class_->entry, scratch)));
    }
    for (uint32_t i = 0; i < resolved->needed_by.count && i < MOST_NEEDERS_SHOWN; i++)
        ph_put_format(out, "%s%s", i ? ", " : "  needed by ",
                      ph_type_name(scratch, resolved->needed_by.items[i]->type));
    if (resolved->needed_by.count > MOST_NEEDERS_SHOWN)
        ph_put_format(out, " and %u more", resolved->needed_by.count - MOST_NEEDERS_SHOWN);
    ph_put_char(out, '\n');
}

static void put_class(ph_context *cx, const ph_resolved_class *resolved)
{
    ph_mark mark = ph_arena_mark(ph_arena_of(cx));
    if (ph_format_of(cx) == PH_FORMAT_TEXT)
        put_class_line(ph_output(cx), resolved, ph_arena_of(cx));
    else
        put_class_record(cx, resolved, ph_arena_of(cx));
    ph_arena_rewind(ph_arena_of(cx), mark);
    flush_if_large(cx);
}

static void put_duplicate(ph_context *cx, const ph_input_class *hidden, const ph_entry *used, bool is_apart)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_type *type = ph_type_of_input(ph_program_of(cx), hidden);
    const char *name = type ? ph_type_name(arena, type) : ph_copy_string(arena, hidden->name);
    if (ph_format_of(cx) == PH_FORMAT_TEXT) {
        ph_put_visible(ph_output(cx), ph_string_of(ph_format(arena, "%s  %s is %s %s", name,
                                                             ph_entry_location(hidden->entry, arena),
                                                             is_apart ? "kept apart from" : "hidden by",
                                                             ph_entry_location(used, arena))));
        ph_put_char(ph_output(cx), '\n');
        return;
    }
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "class"), name);
    ph_json_chars(ph_json_key(&json, "origin"), ph_entry_location(hidden->entry, arena));
    ph_json_chars(ph_json_key(&json, is_apart ? "apart_from" : "hidden_by"), ph_entry_location(used, arena));
    ph_json_end_record(&json);
}

/* These two look at the whole class path, whether or not the inputs refer to a class. */
static void survey(ph_context *cx)
{
    ph_program *program = ph_program_of(cx);
    ph_classes supers = supertype ? ph_find_classes(program, supertype, ph_arena_of(cx)) : (ph_classes){0};
    if (supertype && !supers.count)
        ph_give_up(cx, "%s is not on the class path", supertype);
    ph_input_classes files = ph_all_class_files(ph_program_class_path(program), ph_arena_of(cx));
    ph_each(file, &files) {
        ph_class_path *path = ph_program_class_path(program);
        const ph_entry *on_class_path = only_duplicates ? ph_class_path_find(path, file->name) : NULL;
        const ph_entry *used = ph_find_through(path, file->loader, file->name);
        if (on_class_path && on_class_path != file->entry)
            put_duplicate(cx, file, used == file->entry ? on_class_path : used, used == file->entry);
        const ph_type *type = supertype && used == file->entry ? ph_type_of_input(program, file) : NULL;
        ph_each(super, &supers)
            if (type && type != (*super)->type && ph_is_subtype(program, type, (*super)->type) == PH_YES)
                put_class(cx, &(ph_resolved_class){ph_load(program, type, PH_HIERARCHY), PH_HIERARCHY});
    }
}

static void report(ph_context *cx)
{
    if (supertype || only_duplicates) {
        survey(cx);
        return;
    }
    ph_closure_options options = {builds_bodies ? PH_BODIES : level + 1, resolves_everything,
                                  settings.threads};
    ph_closure closure = ph_resolve_closure(ph_program_of(cx), &options, ph_arena_of(cx));
    count_row rows[] = {{"phantoms"},
                        {levels[0]},
                        {levels[1]},
                        {levels[2]},
                        {"methods_built", ph_totals(cx)->methods},
                        {"bytes", ph_program_size(ph_program_of(cx))}};
    ph_each(resolved, &closure) {
        const ph_class *class_ = (*resolved)->class_;
        if (class_->fault && ph_is_input(class_) && !builds_bodies)
            complain("%s: %s", ph_entry_location(class_->entry, ph_arena_of(cx)), class_->fault);
        rows[class_->is_phantom ? 0 : (*resolved)->level].number++;
        if (!summarizes && (class_->is_phantom || !only_phantoms))
            put_class(cx, *resolved);
    }
    if (summarizes)
        put_counts(cx, rows, PH_COUNT(rows));
}

static void accept(ph_context *cx, const ph_ir *ir)
{
}

static status run(void)
{
    return run_pass(&(ph_pass){"classes", .run = builds_bodies ? accept : NULL, .run_program = report},
                    (ph_run_options){.keep = builds_bodies});
}

static const option_spec options[] = {
    {"level", NULL, "how far to load the inputs; default: bodies", .choice = &level, levels},
    {"resolve-all", NULL, "load the signatures of all that is referred to,\nhowever indirectly",
     .flag = &resolves_everything},
    {"build-all", NULL, "build and keep the IR of all inputs first", .flag = &builds_bodies},
    {"phantoms", NULL, "list only the classes that are missing", .flag = &only_phantoms},
    {"duplicates", NULL, "list the class files that share a name with another", .flag = &only_duplicates},
    {"subtypes", "CLASS", "list its subtypes on the whole class path", .text = &supertype},
    {"summary", NULL, "count by level, and give the memory in use", .flag = &summarizes},
    {0},
};

const command classes_command = {
    "classes",
    "list the classes that the inputs need, and where they are",
    .description = "Lists the inputs and the classes that they refer to, each with its origin and\n"
                   "the level to which it must be loaded. A missing class is a phantom, and is shown\n"
                   "with the classes that need it.\n\n"
                   "  phial classes --phantoms app.jar -cp 'lib/*'\n"
                   "  phial classes --subtypes java.util.Map app.jar\n",
    .takes = TAKES_INPUTS | TAKES_EACH | TAKES_FORMAT,
    .options = options,
    .run = run,
};
