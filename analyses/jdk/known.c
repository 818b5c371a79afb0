#include <math.h>
#include <phial/known.h>
#include <phial/vector.h>

static const ph_opcode constant_opcodes[] = {
    [PH_KNOWN_NULL] = PH_NULL,     [PH_KNOWN_INT] = PH_INT,
    [PH_KNOWN_LONG] = PH_LONG,     [PH_KNOWN_FLOAT] = PH_FLOAT,
    [PH_KNOWN_DOUBLE] = PH_DOUBLE, [PH_KNOWN_STRING] = PH_STRING,
    [PH_KNOWN_CLASS] = PH_CLASS,   [PH_KNOWN_METHOD_TYPE] = PH_METHOD_TYPE,
};

ph_known ph_known_of_constant(ph_constant constant)
{
    for (size_t kind = 0; kind < PH_COUNT(constant_opcodes); kind++)
        if (constant_opcodes[kind] == constant.op)
            return (ph_known){(ph_known_kind)kind, {constant.as.bits}};
    return (ph_known){PH_NOT_KNOWN};
}

ph_constant ph_constant_of_known(ph_known value)
{
    return (ph_constant){value.kind < PH_COUNT(constant_opcodes) ? constant_opcodes[value.kind] : PH_NONE,
                         {value.as.bits}};
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
bool ph_known_equals(ph_known a, ph_known b)
{
    if (a.kind != b.kind || a.as.bits == b.as.bits)
        return a.kind == b.kind;
    if (a.kind == PH_KNOWN_STRING)
        return ph_string_equals(*a.as.string, *b.as.string);
    if (a.kind != PH_KNOWN_ARRAY || a.as.array->type != b.as.array->type ||
        a.as.array->count != b.as.array->count)
        return false;
    for (uint32_t i = 0; i < a.as.array->count; i++)
        if (!ph_known_equals(a.as.array->items[i], b.as.array->items[i]))
            return false;
    return true;
}

const ph_type *ph_known_type(ph_universe *universe, ph_known value)
{
    const ph_common_types *common = ph_common(universe);
    const char *name = NULL;
    switch (value.kind) {
    case PH_NOT_KNOWN: return NULL;
    case PH_KNOWN_NULL: return common->null;
    case PH_KNOWN_INT: return common->primitive[PH_TYPE_INT];
    case PH_KNOWN_LONG: return common->primitive[PH_TYPE_LONG];
    case PH_KNOWN_FLOAT: return common->primitive[PH_TYPE_FLOAT];
    case PH_KNOWN_DOUBLE: return common->primitive[PH_TYPE_DOUBLE];
    case PH_KNOWN_STRING: return common->string;
    case PH_KNOWN_CLASS: return common->class_;
    case PH_KNOWN_ARRAY: return value.as.array->type;
    case PH_KNOWN_METHOD_TYPE: return common->method_type;
    case PH_KNOWN_FIELD: name = "java/lang/reflect/Field"; break;
    case PH_KNOWN_METHOD:
        name = value.as.method->name[0] == '<' ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method";
        break;
    case PH_KNOWN_LOOKUP: name = "java/lang/invoke/MethodHandles$Lookup"; break;
    case PH_KNOWN_LOADER: name = "java/lang/ClassLoader"; break;
    case PH_KNOWN_PACKAGE: name = "java/lang/Package"; break;
    case PH_KNOWN_OBJECT: return value.as.object->type;
    }
    return name ? ph_type_named(universe, ph_string_of(name)) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
void ph_put_known(ph_text *text, ph_known value)
{
    switch (value.kind) {
    case PH_NOT_KNOWN: ph_put_char(text, '?'); break;
    case PH_KNOWN_FIELD: ph_put_field(text, value.as.field); break;
    case PH_KNOWN_METHOD: ph_put_method(text, value.as.method); break;
    case PH_KNOWN_METHOD_TYPE: ph_put_visible(text, ph_atom_string(value.as.signature->descriptor)); break;
    case PH_KNOWN_LOOKUP:
    case PH_KNOWN_LOADER:
    case PH_KNOWN_PACKAGE:
        ph_put(text, value.kind == PH_KNOWN_LOOKUP   ? "lookup in "
                     : value.kind == PH_KNOWN_LOADER ? "loader of "
                                                     : "package of ");
        ph_put_type(text, value.as.type);
        break;
    case PH_KNOWN_OBJECT:
        ph_put(text, value.as.object->is_exact ? "new " : "lambda ");
        ph_put_type(text, value.as.object->type);
        break;
    case PH_KNOWN_ARRAY:
        ph_put_char(text, '{');
        ph_each(item, value.as.array) {
            ph_put(text, item == value.as.array->items ? "" : ", ");
            ph_put_known(text, *item);
        }
        ph_put_char(text, '}');
        break;
    default: ph_put_constant(text, ph_constant_of_known(value));
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
void ph_json_known(ph_json *json, ph_known value, ph_arena *arena)
{
    ph_text text = {arena};
    switch (value.kind) {
    case PH_KNOWN_NULL: ph_json_raw(json, "null"); break;
    case PH_KNOWN_INT:
    case PH_KNOWN_LONG: ph_json_int(json, value.as.integer); break;
    case PH_KNOWN_FLOAT:
    case PH_KNOWN_DOUBLE: {
        bool is_single = value.kind == PH_KNOWN_FLOAT;
        is_single ? ph_put_float(&text, value.as.single) : ph_put_double(&text, value.as.real);
        /* JSON has no number for NaN or the infinities. */
        (isfinite(is_single ? value.as.single : value.as.real) ? ph_json_raw
                                                               : ph_json_chars)(json, ph_text_chars(&text));
        break;
    }
    case PH_KNOWN_STRING: ph_json_string(json, *value.as.string); break;
    case PH_KNOWN_CLASS: ph_json_chars(json, ph_type_name(arena, value.as.type)); break;
    case PH_KNOWN_ARRAY:
        ph_json_open(json, '[');
        ph_each(item, value.as.array)
            ph_json_known(json, *item, arena);
        ph_json_close(json, ']');
        break;
    default: ph_put_known(&text, value); ph_json_string(json, ph_text_string(&text));
    }
}
