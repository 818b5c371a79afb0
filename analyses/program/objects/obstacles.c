#include <phial/objects.h>

/* C stands for the obstacle's class, F for its field and M for its method. */
static const char *const clauses[] = {
    [PH_NO_OBSTACLE] = "nothing is in the way",
    [PH_CLASS_IS_UNKNOWN] = "C or a supertype is missing or unreadable",
    [PH_CLASS_HAS_FINALIZER] = "C has a finalizer",
    [PH_CLASS_IS_ABSTRACT] = "C is abstract",
    [PH_CLASS_IS_ONLY_IDENTITY] = "a plain C is made only for its identity",
    [PH_FIELD_IS_NOT_FINAL] = "the field F is not final",
    [PH_FIELD_IS_WRITTEN_AGAIN] = "M writes the field F again",
    [PH_CONSTRUCTOR_IS_UNKNOWN] = "one of its constructors is missing or unreadable",
    [PH_CONSTRUCTOR_LEAKS_THIS] = "M lets `this` out",
    [PH_CONSTRUCTOR_READS_FIELD] = "M reads a field of the unfinished object",
    [PH_CONSTRUCTOR_NEEDS_ITS_FRAME] = "M holds a monitor, or makes a call that depends on its caller",
    [PH_CONSTRUCTOR_IS_TOO_LARGE] = "the code of M is too large to inline",
    [PH_CONSTRUCTOR_IS_INACCESSIBLE] = "M, or what it writes, is not accessible",
    [PH_CONSTRUCTION_IS_IRREGULAR] = "the object is not constructed by just one call, before any use",
};

void ph_put_obstacle(ph_text *text, ph_obstacle obstacle)
{
    for (const char *c = clauses[obstacle.kind]; *c; c++) {
        if (*c == 'C')
            ph_put_type(text, obstacle.class_->type);
        else if (*c == 'F')
            ph_put_field(text, obstacle.field);
        else if (*c == 'M')
            ph_put_method(text, obstacle.method);
        else
            ph_put_char(text, *c);
    }
}
