/* A program to test on, with its messages and a workspace.
 *
 *     fixture *f = fixture_assemble("static method twice (I)I  iload 0 2 imul ireturn");
 *     assert_contains(fixture_text(f, "Test.twice", 0), "imul v1, 2");
 *     fixture_close(f);
 *
 * The fixture owns all that it gives. What cannot be done fails the test.
 */
#ifndef PHIAL_TESTS_SUPPORT_FIXTURE_H
#define PHIAL_TESTS_SUPPORT_FIXTURE_H

#include <phial/workspace.h>

/* The folder of the classes that the build compiles from tests/fixtures/GROUP, with `javac -g`. */
#define FIXTURE_CLASSES(group) BINARY_DIR "/tests/fixtures/" group

typedef struct fixture {
    ph_arena arena;     /* the test may use it too */
    const char *input;  /* for the command line */
    const char *folder; /* empty at first, and removed with the fixture */
    ph_program *program;
    ph_workspace *workspace;
    ph_text messages; /* one line each, after "warning: " or "error: " */
} fixture;

/* Opens the classes that assembler.h makes of a text, or those of tests/fixtures/GROUP, or any other input.
 */
fixture *fixture_assemble(const char *source);
fixture *fixture_java(const char *group);
fixture *fixture_open(const char *input);

/* The same for IR in the complete text form. */
fixture *fixture_ir_text(const char *text);

void fixture_close(fixture *f);

/* The method a.B.name, or a.B.name(I)V where it has overloads. */
const ph_method *fixture_method(fixture *f, const char *name);

/* Its verified IR with these PH_PI_*, or that as text. */
const ph_ir *fixture_ir(fixture *f, const char *name, unsigned pis);
const char *fixture_text(fixture *f, const char *name, unsigned pis);

/* Why the method has no IR. */
const char *fixture_refusal(fixture *f, const char *name);

/* The value with this opcode that has `skipped` others before it. */
ph_value find_value(const ph_ir *ir, ph_opcode op, unsigned skipped);

#endif
