#include "drive.h"

#include <phial/attributes.h>
#include <phial/inference.h>
#include <phial/print.h>
#include <phial/vector.h>
#include <phial/verify.h>
#include <phial/workspace.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t verified;

size_t verified_count(void)
{
    return verified;
}

void count_verified(size_t count)
{
    verified += count;
}

void require(bool condition, const char *fault)
{
    if (condition)
        return;
    fprintf(stderr, "fault: %s\n", fault);
    abort();
}

static void check_message(void *user, ph_severity severity, const char *message)
{
    require(*message && !strchr(message, '\n'), "a message is not one line");
}

static void drive_method(ph_program *program, ph_workspace *workspace, const ph_method *method, unsigned pis,
                         ph_arena *arena)
{
    ph_error error = {""};
    const ph_ir *ir = ph_build_ir(workspace, method, &(ph_pi_options){pis}, &error);
    if (!ir) {
        require(error.cause[0], "a method was refused without a cause");
        return;
    }
    require(ph_verify(ir, arena, &error), error.cause);
    ph_print_options options = {.type = {ph_types_pass.annotate, ph_infer_types(program, ir, arena)}};
    ph_put_ir(&(ph_text){arena}, ph_printer_new(ir, &options, arena));
    verified++;
}

static void drive_declaration(ph_annotations annotations, const ph_generic_signature *generics,
                              ph_arena *arena)
{
    ph_text text = {arena};
    ph_each(annotation, &annotations)
        ph_put_annotation(&text, annotation);
    if (generics) {
        ph_each(type, &generics->types)
            ph_put_generic_type(&text, type);
        ph_each(type, &generics->classes)
            ph_put_type(&text, *type);
    }
    require(!strchr(ph_text_chars(&text), '\n'), "a declaration is not one line");
}

static void drive_attributes(ph_class_file *file, ph_arena *arena)
{
    const ph_class *class_ = ph_class_of(file);
    drive_declaration(ph_class_annotations(file), ph_class_generics(file), arena);
    for (const ph_field *field = class_->fields; field < class_->fields + class_->field_count; field++)
        drive_declaration(ph_field_annotations(file, field), ph_field_generics(file, field), arena);
    ph_each_method(method, class_) {
        drive_declaration(ph_method_annotations(file, method), ph_method_generics(file, method), arena);
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            drive_declaration(ph_parameter_annotations(file, method, i), NULL, arena);
        ph_is_inlined(file, method, 0);
        ph_annotation_default(file, method);
        ph_declared_exceptions(file, method);
    }
    ph_record_components components = ph_record_components_of(file);
    ph_each(component, &components)
        drive_declaration(component->annotations, component->generics, arena);
    ph_inner_classes_of(file);
    ph_nesting_of(file);
    ph_enclosing_method(file);
    ph_nest_members(file);
    ph_permitted_subclasses(file);
}

static void drive_class(ph_program *program, ph_workspace *workspace, ph_string name, ph_arena *arena)
{
    const ph_type *type = ph_type_named(ph_program_universe(program), name);
    ph_error error = {""};
    ph_class_file *file = ph_open_class(workspace, type, &error);
    if (!file) {
        require(error.cause[0], "a class was refused without a cause");
        return;
    }
    drive_attributes(file, arena);
    ph_each_method(method, ph_class_of(file)) {
        drive_method(program, workspace, method, 0, arena);
        drive_method(program, workspace, method, PH_PI_ALL, arena);
        ph_arena_reset(arena);
    }
}

void drive_program(ph_program *program)
{
    ph_arena arena = {0};
    ph_workspace *workspace = ph_workspace_new(program);
    ph_input_classes classes = ph_class_path_inputs(ph_program_class_path(program));
    ph_each(input, &classes) {
        require(*ph_entry_location(input->entry, &arena), "a class has no location");
        drive_class(program, workspace, input->name, &arena);
        ph_workspace_clear(workspace);
    }
    ph_warn_of_gaps(program);
    ph_workspace_free(workspace);
    ph_arena_free(&arena);
}

ph_program *open_input(const char *path, const char *jdk)
{
    return ph_program_open(&(ph_sources){&path, 1, .jdk = jdk, .threads = 1, .diagnostics = {check_message}});
}

void drive(ph_bytes input)
{
    int file = memfd_create("input", 0);
    require(file >= 0 && write(file, input.data, input.size) == (ssize_t)input.size,
            "cannot store the input");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    ph_program *program = open_input(path, NULL);
    if (program) {
        drive_program(program);
        ph_program_close(program);
    }
    close(file);
}
