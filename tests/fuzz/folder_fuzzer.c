/* What lies beside the classes: manifests and their Class-Path, classpath.idx, module descriptors, service
 * lists, and the resources that name classes. An input is a bundle. */
#include "bundle.h"
#include "drive.h"

#include <phial/module.h>
#include <phial/named_classes.h>
#include <phial/resources.h>
#include <phial/survey.h>
#include <phial/text.h>
#include <phial/vector.h>

static void put_strings(ph_text *text, ph_strings strings)
{
    ph_each(string, &strings)
        ph_put_bytes(text, string->chars, string->length);
}

/* Copying every string lets a sanitizer see one that lies out of bounds. */
static void drive_module(const ph_module *module, ph_arena *arena)
{
    ph_text text = {arena};
    put_strings(&text, (ph_strings){&module->name, 1});
    put_strings(&text, module->required);
    put_strings(&text, module->used);
    put_strings(&text, module->packages);
    const ph_directives lists[] = {module->exported, module->opened, module->provided};
    for (size_t i = 0; i < PH_COUNT(lists); i++)
        ph_each(directive, &lists[i]) {
            put_strings(&text, (ph_strings){&directive->subject, 1});
            put_strings(&text, directive->objects);
        }
}

static void drive_resources(ph_program *program, ph_arena *arena)
{
    ph_class_path *path = ph_program_class_path(program);
    ph_resources resources = ph_list_resources(path, "", arena);
    ph_each(resource, &resources) {
        ph_string text;
        ph_error error = {""};
        require(ph_resource_read_text(resource, arena, &text, &error) || error.cause[0],
                "a resource was refused without a cause");
        require(*ph_resource_location(resource, arena), "a resource has no location");
    }
    ph_named_classes named = ph_classes_named_by_resources(program, 1, arena);
    ph_each(one, &named)
        require(!one->class_->is_phantom, "a resource is said to name a class that does not exist");
}

static void drive_input(const char *input)
{
    ph_program *program = open_input(input, small_jdk());
    if (!program)
        return;
    ph_arena arena = {0};
    ph_class_path *path = ph_program_class_path(program);
    ph_modules modules = ph_all_modules(path, &arena);
    ph_each(module, &modules)
        drive_module(module, &arena);
    ph_all_providers(path, &arena);
    ph_manifest_launches(path, &arena);
    drive_resources(program, &arena);
    drive_program(program);
    ph_arena_free(&arena);
    ph_program_close(program);
}

/* With app.jar as the input, the rest can be reached only through its Class-Path. */
static void drive_folder(const char *folder)
{
    ph_arena arena = {0};
    drive_input(folder);
    drive_input(ph_format(&arena, "%s/app.jar", folder));
    ph_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle_unpacked((ph_bytes){data, size}, drive_folder);
    return 0;
}
