/* Missing classes. The JDK looks for some that only other platforms have, and those are no dependency of the
 * user's. */
#include "engine.h"

void ph_cg_note_missing(engine *e, const ph_method *needer, const ph_type *type)
{
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS || ph_load_if_present(e->program, type))
        return;
    cone *c = ph_cg_cone_of(e, type);
    if (needer && !ph_cg_is_application(needer->owner))
        ph_push(e->arena, &e->missed_by_jdk, c);
    else
        c->is_missed_by_application = true;
}

void ph_cg_blame_missing(engine *e, site *s, const ph_class *missing)
{
    if (s->call.reason)
        return;
    ph_cg_note_missing(e, s->call.caller, missing->type);
    ph_cg_note_missing_call(e, s->call.caller);
    ph_cg_give_reason(e, s,
                      ph_format(e->arena, "the class %s is missing", ph_type_name(e->arena, missing->type)));
}

void ph_cg_excuse_jdk(engine *e)
{
    ph_each(c, &e->missed_by_jdk)
        if (!(*c)->is_missed_by_application)
            ph_excuse_missing((*c)->type->loaded);
}
