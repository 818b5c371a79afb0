/* Which private fields reflection may reach, as far as constant pools tell. */
#include "code_index.h"

#include "evaluator/machine.h"

#include <phial/reflective_api.h>

typedef PH_VECTOR(ph_class_file *) file_list;

bool ph_lists_fields(const ph_class_file *file)
{
    ph_string owner;
    ph_string name;
    for (uint32_t i = 1; i < ph_pool_size(file); i++)
        if (ph_pool_method_names(file, i, &owner, &name) && ph_string_is(name, "getDeclaredFields"))
            return true;
    return false;
}

static bool holds_text(const ph_class_file *file, ph_string text)
{
    for (uint32_t i = 1; i < ph_pool_size(file); i++)
        if (ph_string_equals(ph_pool_text(file, i), text))
            return true;
    return false;
}

static bool may_look_up_fields(code_index *index, const ph_entry *entry)
{
    static const char *const names[] = {"getDeclaredField", "privateLookupIn"};
    ph_mark mark = ph_arena_mark(&index->scratch);
    ph_bytes bytes = {0};
    bool may = false;
    if (!ph_entry_is_in_image(entry) && ph_entry_read(entry, &index->scratch, &bytes, NULL))
        for (size_t i = 0; i < PH_COUNT(names); i++)
            may |= memmem(bytes.data, bytes.size, names[i], strlen(names[i])) != NULL;
    ph_arena_rewind(&index->scratch, mark);
    return may;
}

static void add_reflector(code_index *index, ph_class_file *file)
{
    ph_finder finder = {index->program, index->workspace, index->arena};
    for (uint32_t i = 1; file && i < ph_pool_size(file); i++) {
        ph_constant constant;
        if (!ph_pool_constant(file, i, &constant) || (constant.op != PH_CLASS && constant.op != PH_STRING))
            continue;
        const ph_type *type =
            constant.op == PH_CLASS ? constant.as.type : ph_type_for_name(&finder, *constant.as.string);
        void **files = ph_map_slot(index->arena, &index->reflectors, (uintptr_t)type, 0);
        if (!*files)
            *files = ph_new(index->arena, file_list, 1);
        ph_push(index->arena, (file_list *)*files, file);
    }
}

static bool is_reflected_from_outside(code_index *index, const ph_field *field)
{
    if (!index->has_reflectors) {
        index->has_reflectors = true;
        ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(index->program));
        ph_each(input, &inputs)
            if (may_look_up_fields(index, input->entry))
                add_reflector(index, ph_open_input(index, input));
    }
    const file_list *files = ph_map_get(&index->reflectors, (uintptr_t)field->owner->type, 0);
    for (uint32_t i = 0; files && i < files->count; i++)
        if (ph_class_of(files->items[i]) != field->owner &&
            (ph_lists_fields(files->items[i]) || holds_text(files->items[i], ph_atom_string(field->name))))
            return true;
    return false;
}

/* A synthetic field has no name that source code could rely on, and the JDK's modules are not open to
 * reflection from outside. */
bool ph_may_be_reflected(code_index *index, const ph_field *field)
{
    const code_scope *nest = ph_nest_of(index, field->owner);
    if (ph_dictionary_get(&nest->strings, ph_atom_string(field->name)))
        return true;
    return !(field->flags & PH_ACC_SYNTHETIC) &&
           (nest->lists_fields ||
            (!ph_vm_is_in_jdk(field->owner) && is_reflected_from_outside(index, field)));
}
