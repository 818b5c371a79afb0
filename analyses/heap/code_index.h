/* Which members each method names, and which methods name a member that few can. It reads bytecode, so that
 * no IR is built for the many methods that turn out not to matter. */
#ifndef PHIAL_HEAP_CODE_INDEX_H
#define PHIAL_HEAP_CODE_INDEX_H

#include <phial/map.h>
#include <phial/vector.h>
#include <phial/workspace.h>

typedef struct code_index {
    ph_program *program;
    ph_workspace *workspace;
    ph_arena *arena;
    ph_arena scratch;
    ph_map mentions;         /* by method */
    ph_map members;          /* by reference */
    ph_map scopes;           /* by host, or by the first class of a package */
    ph_map answers;          /* for immutability.c */
    const ph_map *reflected; /* the members that resolved reflection finds */
    ph_map trusted;          /* the members that were taken not to be among those */
} code_index;

/* An instruction that names a field, a method or the class of a new object; a method handle, as the
 * instruction that it stands for; or a constant, PH_CLASS or PH_STRING. */
typedef struct mention {
    ph_opcode op;
    bool is_handle;
    ph_detail named;
    const ph_method *in;      /* NULL for a handle that is found in a constant pool */
    const ph_dynamic *lambda; /* the call site, if the handle is its target */
} mention;

typedef PH_VECTOR(mention) mention_list;

/* Code that a virtual call may run: an instance method, or the target of a lambda. */
typedef struct callback {
    const ph_method *in;     /* the method itself, or the one that makes the lambda */
    const ph_handle *lambda; /* or NULL */
} callback;

typedef PH_VECTOR(callback) callback_list;

/* The classes that can name some member. */
typedef struct code_scope {
    bool is_complete; /* all of them could be read */
    ph_map by_name;   /* a mention_list for each atom */
    ph_map callbacks; /* a callback_list for each name and signature */
    ph_dictionary strings;
} code_scope;

/* The index owns all that these give. The list is NULL if the code cannot be read. */
const mention_list *ph_mentions_in(code_index *index, const ph_method *method);

mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in);

/* The field or method that a mention resolves to, or NULL. */
const void *ph_mentioned_member(code_index *index, const mention *m);

/* The class and its nestmates. */
const code_scope *ph_nest_of(code_index *index, const ph_class *class_);

/* The inputs in the class's package. */
const code_scope *ph_package_of(code_index *index, const ph_class *class_);

/* The mentions of any member of this name. */
mention_list ph_mentions_of(const code_scope *scope, ph_atom name);

callback_list ph_callbacks_for(const code_scope *scope, const ph_method *called);

/* ---- reflected.c ---- */

/* Whether a lookup that is resolved, or partly so, finds a field or a method. */
bool ph_is_found_by_reflection(code_index *index, const void *member);

/* These also count a class that has a native method, or that seems to look up the member by its name. */
bool ph_may_be_reflected(code_index *index, const ph_field *field);
bool ph_may_be_called_unseen(code_index *index, const ph_method *method);

#endif
