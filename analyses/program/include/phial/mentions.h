/* Which members and classes each method names, and which methods name a member. These read bytecode, so that
 * no IR is built for the many methods that turn out not to matter. Each result is a fact of the reader's
 * cache. */
#ifndef PHIAL_MENTIONS_H
#define PHIAL_MENTIONS_H

#include <phial/pass.h>

PH_BEGIN_API

/* An instruction that names a field, a method or the class of a new object; a method handle, as the
 * instruction that it stands for; or a constant, PH_CLASS or PH_STRING. */
typedef struct ph_mention {
    ph_opcode op;
    bool is_handle;
    ph_detail named;
    const ph_method *in;      /* NULL for a handle that is found in a constant pool */
    const ph_dynamic *lambda; /* the call site, if the handle is its target */
    const void *member;       /* ask ph_mentioned_member */
} ph_mention;

typedef PH_VECTOR(ph_mention) ph_mentions;

/* In the order of the code. NULL if that cannot be read. */
const ph_mentions *ph_mentions_in(ph_reader *reader, const ph_method *method);

ph_mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in);

/* The field or method that a mention resolves to, or NULL. */
const void *ph_mentioned_member(ph_reader *reader, const ph_mention *m);

/* Whether an instruction names this field. */
bool ph_accesses(ph_reader *reader, const ph_ir *ir, ph_value v, const ph_field *field);

typedef PH_VECTOR(const ph_mention *) ph_mention_list;

/* The code of some classes, with its mentions of members by their names. */
typedef struct ph_scope {
    bool is_complete; /* all of them could be read */
    PH_VECTOR(const ph_class *) classes;
    ph_dictionary strings; /* their constants */
    ph_map nestmates;      /* a set of types */
    ph_map mentions;       /* a ph_mention_list by name */
} ph_scope;

/* The class and its nestmates, which alone can name its private members; and the inputs in its package. */
const ph_scope *ph_nest_of(ph_reader *reader, const ph_class *class_);
const ph_scope *ph_package_of(ph_reader *reader, const ph_class *class_);

/* Loops over the mentions of any member of this name, in the order of the code. */
#define ph_each_mention(m, scope, atom)                                                                      \
    for (const ph_mention_list *m##_list =                                                                   \
             (const ph_mention_list *)ph_map_get(&(scope)->mentions, (uintptr_t)(atom), 0);                  \
         m##_list; m##_list = NULL)                                                                          \
        for (const ph_mention **m##_at = m##_list->items, *m = NULL;                                         \
             m##_at < m##_list->items + m##_list->count && ((m) = *m##_at); m##_at++)

PH_END_API
#endif
