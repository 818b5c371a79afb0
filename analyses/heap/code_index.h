/* Which members each method names, and which methods name a member that few can. It reads bytecode, so that
 * no IR is built for the many methods that turn out not to matter. */
#ifndef PHIAL_HEAP_CODE_INDEX_H
#define PHIAL_HEAP_CODE_INDEX_H

#include <phial/attributes.h>
#include <phial/map.h>
#include <phial/vector.h>
#include <phial/workspace.h>

typedef struct code_index {
    ph_program *program;
    ph_workspace *workspace;
    ph_arena *arena;
    ph_arena scratch;
    ph_map mentions;         /* by class, and then by the index of a method */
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
    bool is_inert; /* a call or a string that a scan has found to have nothing to do with reflection */
    ph_detail named;
    const ph_method *in;      /* NULL for a handle that is found in a constant pool */
    const ph_dynamic *lambda; /* the call site, if the handle is its target */
    const void *member;       /* for ph_mentioned_member */
} mention;

typedef struct mention_list {
    mention *items;
    uint32_t count;
    enum { NOT_READ, READ, UNREADABLE } state;
} mention_list;

/* Code that a virtual call may run: an instance method, or the target of a lambda. */
typedef struct callback {
    const ph_method *in;     /* the method itself, or the one that makes the lambda */
    const ph_handle *lambda; /* or NULL */
} callback;

typedef PH_VECTOR(callback) callback_list;

/* A mention in the chain of those whose names have one hash. */
typedef struct filed_mention {
    mention *mention;
    const struct filed_mention *next;
} filed_mention;

/* The classes that can name some member. */
typedef struct code_scope {
    bool is_complete; /* all of them could be read */
    const filed_mention **chains;
    uint32_t chain_count;

    /* Of a nest. Few are asked for their callbacks. */
    PH_VECTOR(const ph_class *) classes;
    ph_dictionary strings;
    bool has_callbacks;
    ph_map callbacks; /* a callback_list for each name and signature */
} code_scope;

/* The index owns all that these give. The list is NULL if the code cannot be read. */
const mention_list *ph_mentions_in(code_index *index, const ph_method *method);

/* The same without keeping the list for the next call. It points into `file`, which may be NULL. */
mention_list ph_read_mentions(code_index *index, ph_class_file *file, const ph_method *method,
                              bool only_field_reads);

mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in);

/* The field or method that a mention resolves to, or NULL. */
const void *ph_mentioned_member(code_index *index, mention *m);

/* ---- scopes.c ---- */

/* The class and its nestmates. */
const code_scope *ph_nest_of(code_index *index, const ph_class *class_);

/* The inputs in the class's package. Of their mentions it has only those that read a field. */
const code_scope *ph_package_of(code_index *index, const ph_class *class_);

/* The first in a chain that has this name, or NULL; and the chain of a scope for a name. */
const filed_mention *ph_skip_to_name(const filed_mention *chain, ph_atom name);
const filed_mention *ph_chain_for(const code_scope *scope, ph_atom name);

/* Loops over the mentions of any member of this name, in the order of the code. */
#define ph_each_mention(m, scope, name)                                                                      \
    for (const filed_mention *filed = ph_chain_for(scope, name); (filed = ph_skip_to_name(filed, name));     \
         filed = filed->next)                                                                                \
        for (mention *m = filed->mention; m; (m) = NULL)

/* Those in the class's nest. */
callback_list ph_callbacks_for(code_index *index, const ph_class *class_, const ph_method *called);

/* ---- reflected.c ---- */

/* Whether a lookup may find a field or a method. */
bool ph_is_found_by_reflection(code_index *index, const void *member);

/* Whether any of these is kept at run time, and may mark something for a binder or an injector. */
bool ph_may_interest_framework(ph_annotations annotations);
bool ph_is_annotated_field(code_index *index, const ph_field *field);

/* Why code that does not name the member may reach it, or NULL. Besides the above, these count a class that
 * has a native method, or that seems to look up the member by its name. */
const char *ph_exposure_of_field(code_index *index, const ph_field *field);
const char *ph_exposure_of_method(code_index *index, const ph_method *method);

#endif
