#include "fixture.h"

#include "assembler.h"
#include "files.h"
#include "test.h"

#include <phial/print.h>
#include <phial/verify.h>
#include <stdlib.h>

static void collect(void *messages, ph_severity severity, const char *message)
{
    ph_put_format(messages, "%s: %s\n", severity == PH_ERROR ? "error" : "warning", message);
}

static fixture *new_fixture(void)
{
    fixture *f = calloc(1, sizeof *f);
    assert_non_null(f);
    f->messages.arena = &f->arena;
    f->folder = make_temporary_folder(&f->arena);
    return f;
}

static fixture *open_input(fixture *f, const char *input)
{
    f->input = input;
    f->program = ph_program_open(&(ph_sources){&input, 1, .diagnostics = {collect, &f->messages}});
    if (!f->program)
        fail_msg("%s", ph_text_chars(&f->messages));
    f->workspace = ph_workspace_new(f->program);
    return f;
}

fixture *fixture_assemble(const char *source)
{
    fixture *f = new_fixture();
    assembled_classes classes = assemble(&f->arena, source);
    /* Files are numbered, since a class may have a name that no file can. */
    for (uint32_t i = 0; i < classes.count; i++)
        write_file(&f->arena, ph_format(&f->arena, "%s/classes/%u.class", f->folder, i),
                   classes.items[i].bytes);
    return open_input(f, ph_format(&f->arena, "%s/classes", f->folder));
}

fixture *fixture_ir_text(const char *text)
{
    fixture *f = new_fixture();
    const char *path = ph_format(&f->arena, "%s/input.ir", f->folder);
    write_file(&f->arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
    return open_input(f, path);
}

fixture *fixture_java(const char *group)
{
    fixture *f = new_fixture();
    return open_input(f, ph_format(&f->arena, FIXTURE_CLASSES("%s"), group));
}

fixture *fixture_open(const char *input)
{
    return open_input(new_fixture(), input);
}

void fixture_close(fixture *f)
{
    ph_workspace_free(f->workspace);
    ph_program_close(f->program);
    remove_folder(f->folder);
    ph_arena_free(&f->arena);
    free(f);
}

const ph_method *fixture_method(fixture *f, const char *name)
{
    char *class_name = ph_copy_string(&f->arena, (ph_string){name, strcspn(name, "(")});
    char *dot = strrchr(class_name, '.');
    assert_non_null(dot);
    *dot = '\0';
    const ph_class *class_ = ph_find_class(f->program, class_name);
    const ph_method *method =
        class_ ? ph_declared_method(f->program, class_, dot + 1, strchr(name, '(')) : NULL;
    if (!method)
        fail_msg("there is no method %s\n%s", name, ph_text_chars(&f->messages));
    return method;
}

static const char *text_of(fixture *f, const ph_ir *ir)
{
    ph_text text = {&f->arena};
    ph_put_ir(&text, ph_printer_new(ir, NULL, &f->arena));
    return ph_text_chars(&text);
}

const ph_ir *fixture_ir(fixture *f, const char *name, unsigned pis)
{
    ph_error error;
    const ph_ir *ir = ph_build_ir(f->workspace, fixture_method(f, name), &(ph_pi_options){pis}, &error);
    if (!ir || !ph_verify(ir, &f->arena, &error))
        fail_msg("%s: %s", name, error.cause);
    return ir;
}

const char *fixture_text(fixture *f, const char *name, unsigned pis)
{
    return text_of(f, fixture_ir(f, name, pis));
}

const char *fixture_refusal(fixture *f, const char *name)
{
    ph_error *error = ph_new(&f->arena, ph_error, 1);
    const ph_ir *ir = ph_build_ir(f->workspace, fixture_method(f, name), NULL, error);
    if (ir)
        fail_msg("expected no IR, but got:\n%s", text_of(f, ir));
    return error->cause;
}

ph_value find_value(const ph_ir *ir, ph_opcode op, unsigned skipped)
{
    ph_each_value(v, ir)
        if (ph_op(ir, v) == op && skipped-- == 0)
            return v;
    fail_msg("too few values are a %s", ph_opcodes[op].name);
    return 0;
}
