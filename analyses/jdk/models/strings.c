/* The models of strings and builders. Each UTF-16 unit is one sequence of modified UTF-8, so searching and
 * splicing work on the bytes, and only indices need converting. */
#include "model.h"
#include <phial/arithmetic.h>

#define OUT_OF_BOUNDS "java/lang/StringIndexOutOfBoundsException"

/* ---- Units ---- */

static bool begins_unit(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static int64_t unit_count(ph_string string)
{
    int64_t count = 0;
    for (size_t i = 0; i < string.length; i++)
        count += begins_unit(string.chars[i]);
    return count;
}

/* The string must not be empty. */
static uint32_t take_unit(ph_string *string)
{
    ph_string unit = {string->chars, 1};
    while (unit.length < string->length && !begins_unit(unit.chars[unit.length]))
        unit.length++;
    *string = (ph_string){string->chars + unit.length, string->length - unit.length};
    return ph_take_code_point(&unit);
}

/* These two clamp the index. */
static ph_string from_unit(ph_string string, int64_t index)
{
    while (index-- > 0 && string.length)
        take_unit(&string);
    return string;
}

static ph_string before_unit(ph_string string, int64_t index)
{
    return (ph_string){string.chars, string.length - from_unit(string, index).length};
}

static bool has_at(ph_string string, size_t offset, ph_string part)
{
    return offset <= string.length && part.length <= string.length - offset &&
           ph_string_equals((ph_string){string.chars + offset, part.length}, part);
}

static bool is_ascii(ph_string string)
{
    return unit_count(string) == (int64_t)string.length;
}

static void put_string(ph_text *text, ph_string string)
{
    ph_put_bytes(text, string.chars, string.length);
}

/* ---- Operands ---- */

static ph_string string_at(const ph_model_call *call, uint32_t index)
{
    return *operand(call, index).as.string;
}

static int64_t int_at(const ph_model_call *call, uint32_t index)
{
    return operand(call, index).as.integer;
}

bool ph_put_string_value(ph_text *text, const ph_finder *finder, const ph_type *declared, ph_known value)
{
    switch (value.kind) {
    case PH_KNOWN_NULL: ph_put(text, "null"); return true;
    case PH_KNOWN_STRING: put_string(text, *value.as.string); return true;
    case PH_KNOWN_CLASS: return ph_put_class_string(text, finder, value.as.type);
    case PH_KNOWN_INT:
    case PH_KNOWN_LONG:
        if (ph_narrowed(declared->sort, ph_long_number(value.as.integer)).integer != value.as.integer)
            return false;
        if (declared->sort == PH_TYPE_BOOLEAN)
            ph_put(text, value.as.integer ? "true" : "false");
        else if (declared->sort == PH_TYPE_CHAR)
            ph_put_unit(text, (uint32_t)value.as.integer);
        else
            ph_put_int(text, value.as.integer);
        return true;
    default: return false; /* floats too, whose digits changed in Java 19 */
    }
}

/* As a method takes its last operand: unlike concatenation, it reads the items of a char[]. */
static bool put_last_operand(ph_text *text, const ph_model_call *call)
{
    const ph_signature *signature = call->callee->signature;
    const ph_type *declared = signature->parameters[signature->parameter_count - 1];
    ph_known value = ph_last(&call->operands);
    if (declared->sort != PH_TYPE_ARRAY)
        return ph_put_string_value(text, call->finder, declared, value);
    if (value.kind != PH_KNOWN_ARRAY)
        return false;
    ph_each(item, value.as.array)
        ph_put_unit(text, (uint32_t)item->as.integer);
    return true;
}

/* ---- Reading ---- */

static ph_prediction itself(const ph_model_call *call)
{
    return gives(operand(call, 0));
}

static ph_prediction length(const ph_model_call *call)
{
    return gives_int(unit_count(string_at(call, 0)));
}

static ph_prediction is_empty(const ph_model_call *call)
{
    return gives_int(string_at(call, 0).length == 0);
}

static ph_prediction char_at(const ph_model_call *call)
{
    ph_string rest = from_unit(string_at(call, 0), int_at(call, 1));
    return int_at(call, 1) < 0 || !rest.length ? throws(OUT_OF_BOUNDS) : gives_int(take_unit(&rest));
}

static ph_prediction hash_code(const ph_model_call *call)
{
    uint32_t hash = 0;
    for (ph_string rest = string_at(call, 0); rest.length;)
        hash = 31 * hash + take_unit(&rest);
    return gives_int(hash);
}

static ph_prediction compare_to(const ph_model_call *call)
{
    ph_string a = string_at(call, 0);
    ph_string b = string_at(call, 1);
    while (a.length && b.length) {
        int64_t difference = (int64_t)take_unit(&a) - take_unit(&b);
        if (difference)
            return gives_int(difference);
    }
    return gives_int(unit_count(a) - unit_count(b));
}

static ph_prediction substring(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    int64_t count = unit_count(string);
    int64_t start = int_at(call, 1);
    int64_t end = call->operands.count > 2 ? int_at(call, 2) : count;
    if (start < 0 || start > end || end > count)
        return throws(OUT_OF_BOUNDS);
    return gives_string(call, from_unit(before_unit(string, end), start));
}

static ph_prediction to_char_array(const ph_model_call *call)
{
    ph_string rest = string_at(call, 0);
    ph_known *items = ph_new(call->finder->arena, ph_known, rest.length);
    uint32_t count = 0;
    while (rest.length)
        items[count++] = ph_known_int((int32_t)take_unit(&rest));
    return gives_array(call, items, count);
}

/* ---- Searching ---- */

static ph_prediction starts_with(const ph_model_call *call)
{
    return gives_int(has_at(string_at(call, 0), 0, string_at(call, 1)));
}

static ph_prediction ends_with(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    return gives_int(has_at(string, string.length - string_at(call, 1).length, string_at(call, 1)));
}

/* The offset of the first match at or after `from`, or SIZE_MAX. */
static size_t find(ph_string string, ph_string part, size_t from)
{
    if (!part.length)
        return from;
    const char *match = from < string.length
                            ? memmem(string.chars + from, string.length - from, part.chars, part.length)
                            : NULL;
    return match ? (size_t)(match - string.chars) : SIZE_MAX;
}

static ph_prediction contains(const ph_model_call *call)
{
    return gives_int(find(string_at(call, 0), string_at(call, 1), 0) != SIZE_MAX);
}

/* A string, or a character of one unit. */
static bool take_pattern(const ph_model_call *call, uint32_t index, ph_string *pattern)
{
    ph_text text = new_text(call);
    if (operand(call, index).kind == PH_KNOWN_STRING)
        put_string(&text, string_at(call, index));
    else if ((uint64_t)int_at(call, index) <= UINT16_MAX)
        ph_put_unit(&text, (uint32_t)int_at(call, index));
    else
        return false;
    *pattern = ph_text_string(&text);
    return true;
}

static ph_prediction gives_index(ph_string string, size_t offset)
{
    return gives_int(offset == SIZE_MAX ? -1 : unit_count((ph_string){string.chars, offset}));
}

static ph_prediction index_of(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_string pattern;
    size_t from = call->operands.count > 2 ? before_unit(string, int_at(call, 2)).length : 0;
    return take_pattern(call, 1, &pattern) ? gives_index(string, find(string, pattern, from)) : SILENT;
}

static ph_prediction last_index_of(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_string pattern;
    if (!take_pattern(call, 1, &pattern))
        return SILENT;
    int64_t from = call->operands.count > 2 ? int_at(call, 2) : INT32_MAX;
    size_t offset = from < 0 ? SIZE_MAX : before_unit(string, from).length;
    while (offset != SIZE_MAX && !has_at(string, offset, pattern))
        offset--;
    return gives_index(string, offset);
}

/* ---- Making ---- */

static ph_prediction value_of(const ph_model_call *call)
{
    ph_text text = new_text(call);
    return put_last_operand(&text, call) ? gives_text(call, &text) : SILENT;
}

static ph_prediction empty(const ph_model_call *call)
{
    if (call->operands.count > 1 && int_at(call, 1) < 0)
        return throws("java/lang/NegativeArraySizeException");
    return gives_string(call, ph_string_of(""));
}

/* The receiver with the units from `start` to `end` replaced by the last operand, or by nothing. */
static ph_prediction splice(const ph_model_call *call, int64_t start, int64_t end, bool inserts)
{
    ph_string string = string_at(call, 0);
    ph_text text = new_text(call);
    if (start < 0 || start > end || start > unit_count(string))
        return throws(OUT_OF_BOUNDS);
    put_string(&text, before_unit(string, start));
    if (inserts && !put_last_operand(&text, call))
        return SILENT;
    put_string(&text, from_unit(string, end));
    return gives_text(call, &text);
}

static ph_prediction append(const ph_model_call *call)
{
    return splice(call, unit_count(string_at(call, 0)), INT32_MAX, true);
}

static ph_prediction insert(const ph_model_call *call)
{
    return splice(call, int_at(call, 1), int_at(call, 1), true);
}

static ph_prediction replace_range(const ph_model_call *call)
{
    return splice(call, int_at(call, 1), int_at(call, 2), call->operands.count > 3);
}

static ph_prediction replace_unit(const ph_model_call *call)
{
    int64_t index = int_at(call, 1);
    return index < unit_count(string_at(call, 0)) ? splice(call, index, index + 1, call->operands.count > 2)
                                                  : throws(OUT_OF_BOUNDS);
}

static ph_prediction set_length(const ph_model_call *call)
{
    return int_at(call, 1) > unit_count(string_at(call, 0)) ? SILENT
                                                            : splice(call, int_at(call, 1), INT32_MAX, false);
}

static ph_prediction reverse(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_text text = new_text(call);
    for (size_t i = string.length; i-- > 0;)
        ph_put_char(&text, string.chars[i]);
    return is_ascii(string) ? gives_text(call, &text) : SILENT;
}

static ph_prediction replace(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_string pattern;
    ph_string replacement;
    if (!take_pattern(call, 1, &pattern) || !take_pattern(call, 2, &replacement) || !pattern.length)
        return SILENT;
    ph_text text = new_text(call);
    size_t done = 0;
    for (size_t at; (at = find(string, pattern, done)) != SIZE_MAX && text.length <= PH_MAX_MODELLED_STRING;
         done = at + pattern.length) {
        ph_put_bytes(&text, string.chars + done, at - done);
        put_string(&text, replacement);
    }
    ph_put_bytes(&text, string.chars + done, string.length - done);
    return gives_text(call, &text);
}

static ph_prediction repeat(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_text text = new_text(call);
    if (int_at(call, 1) < 0)
        return throws("java/lang/IllegalArgumentException");
    for (int64_t i = 0; string.length && i < int_at(call, 1) && text.length <= PH_MAX_MODELLED_STRING; i++)
        put_string(&text, string);
    return gives_text(call, &text);
}

static ph_prediction trim(const ph_model_call *call)
{
    ph_string kept = {"", 0};
    for (ph_string rest = string_at(call, 0); rest.length;) {
        const char *start = kept.length ? kept.chars : rest.chars;
        if (take_unit(&rest) > ' ')
            kept = (ph_string){start, (size_t)(rest.chars - start)};
    }
    return gives_string(call, kept);
}

/* Only where the pattern is one literal character, with or without a backslash. */
static ph_prediction split(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_string pattern = string_at(call, 1);
    bool is_escaped = pattern.length == 2 && pattern.chars[0] == '\\';
    if (pattern.length != 1U + is_escaped ||
        is_escaped != (strchr(".$|()[{^?*+\\", pattern.chars[is_escaped]) != NULL))
        return SILENT;
    ph_string separator = {pattern.chars + is_escaped, 1};
    PH_VECTOR(ph_known) parts = {0};
    for (size_t start = 0, end; start <= string.length; start = end + 1) {
        end = PH_MIN(find(string, separator, start), string.length);
        ph_push(call->finder->arena, &parts,
                ph_known_string(call->finder->arena, (ph_string){string.chars + start, end - start}));
    }
    while (string.length && parts.count && !ph_last(&parts).as.string->length)
        parts.count--;
    return gives_array(call, parts.items, parts.count);
}

static ph_prediction join(const ph_model_call *call)
{
    ph_text text = new_text(call);
    const ph_known_array *parts = operand(call, 1).as.array;
    for (uint32_t i = 0; i < parts->count && text.length <= PH_MAX_MODELLED_STRING; i++) {
        put_string(&text, i ? string_at(call, 0) : ph_string_of(""));
        ph_put_string_value(&text, call->finder, call->callee->owner, parts->items[i]);
    }
    return gives_text(call, &text);
}

/* Only %s and %%, which no locale changes. */
static ph_prediction format(const ph_model_call *call)
{
    ph_string pattern = string_at(call, 0);
    const ph_known_array *values = operand(call, 1).as.array;
    ph_text text = new_text(call);
    uint32_t used = 0;
    for (size_t i = 0; i < pattern.length && text.length <= PH_MAX_MODELLED_STRING; i++) {
        if (pattern.chars[i] != '%' || has_at(pattern, ++i, ph_string_of("%")))
            ph_put_char(&text, pattern.chars[i]);
        else if (!has_at(pattern, i, ph_string_of("s")) || used == values->count ||
                 !ph_put_string_value(&text, call->finder, call->callee->owner, values->items[used++]))
            return SILENT;
    }
    return gives_text(call, &text);
}

/* ---- Case. Beyond ASCII it depends on the JDK's version of Unicode. ---- */

static char in_case(char c, bool is_upper)
{
    char first = is_upper ? 'a' : 'A';
    return (char)(c >= first && c < first + 26 ? c ^ 0x20 : c);
}

static bool makes_upper_case(const ph_model_call *call)
{
    return strcmp(call->callee->name, "toUpperCase") == 0;
}

static ph_prediction change_case(const ph_model_call *call)
{
    ph_string string = string_at(call, 0);
    ph_string language = string_at(call, 1);
    if (!is_ascii(string) || (language.length && !ph_string_is(language, "en")))
        return SILENT;
    ph_text text = new_text(call);
    for (size_t i = 0; i < string.length; i++)
        ph_put_char(&text, in_case(string.chars[i], makes_upper_case(call)));
    return gives_text(call, &text);
}

static ph_prediction change_case_of_char(const ph_model_call *call)
{
    return int_at(call, 0) < 0x80 ? gives_int(in_case((char)int_at(call, 0), makes_upper_case(call)))
                                  : SILENT;
}

static ph_prediction equals_ignore_case(const ph_model_call *call)
{
    ph_string a = string_at(call, 0);
    ph_string b = string_at(call, 1);
    bool are_equal = a.length == b.length;
    for (size_t i = 0; are_equal && i < a.length; i++)
        are_equal = in_case(a.chars[i], true) == in_case(b.chars[i], true);
    return is_ascii(a) && is_ascii(b) ? gives_int(are_equal) : SILENT;
}

/* ---- The tables ---- */

enum {
    READS = PH_MODEL_OF_BUILDER,
    CHANGES = PH_MODEL_OF_BUILDER | PH_MODEL_CHANGES,
    STARTS = PH_MODEL_OF_BUILDER | PH_MODEL_CONSTRUCTS,
};

const ph_model ph_string_models[] = {
    {"length", "", length},
    {"isEmpty", "", is_empty},
    {"charAt", "I", char_at},
    {"hashCode", "", hash_code},
    {"compareTo", "S", compare_to},
    {"equalsIgnoreCase", "S", equals_ignore_case},
    {"startsWith", "S", starts_with},
    {"endsWith", "S", ends_with},
    {"contains", "Q", contains},
    {"indexOf", "?", index_of},
    {"indexOf", "?I", index_of},
    {"lastIndexOf", "?", last_index_of},
    {"lastIndexOf", "?I", last_index_of},
    {"substring", "I", substring},
    {"substring", "II", substring},
    {"toCharArray", "", to_char_array},
    {"intern", "", itself},
    {"concat", "S", append, PH_MODEL_APPENDS},
    {"replace", "??", replace},
    {"repeat", "I", repeat},
    {"trim", "", trim},
    {"split", "S", split},
    {"toLowerCase", "L", change_case},
    {"toUpperCase", "L", change_case},
    {"<init>", "", empty, PH_MODEL_CONSTRUCTS},
    {"<init>", "S", value_of, PH_MODEL_CONSTRUCTS},
    {"<init>", "[C", value_of, PH_MODEL_CONSTRUCTS},
    {0},
};

const ph_model ph_static_string_models[] = {
    {"valueOf", "?", value_of, PH_MODEL_STRINGIFIES},
    {"join", "Q[Q", join},
    {"format", "S[O", format},
    {0},
};

const ph_model ph_builder_models[] = {
    {"<init>", "", empty, STARTS},
    {"<init>", "I", empty, STARTS},
    {"<init>", "?", value_of, STARTS | PH_MODEL_APPENDS},
    {"append", "?", append, CHANGES | PH_MODEL_APPENDS | PH_MODEL_STRINGIFIES},
    {"insert", "IS", insert, CHANGES | PH_MODEL_STRINGIFIES},
    {"insert", "IC", insert, CHANGES},
    {"insert", "II", insert, CHANGES},
    {"delete", "II", replace_range, CHANGES},
    {"replace", "IIS", replace_range, CHANGES},
    {"deleteCharAt", "I", replace_unit, CHANGES},
    {"setCharAt", "IC", replace_unit, CHANGES},
    {"setLength", "I", set_length, CHANGES},
    {"reverse", "", reverse, CHANGES},
    {"toString", "", itself, READS},
    {"length", "", length, READS},
    {"charAt", "I", char_at, READS},
    {"indexOf", "S", index_of, READS},
    {"lastIndexOf", "S", last_index_of, READS},
    {"substring", "I", substring, READS},
    {"substring", "II", substring, READS},
    {0},
};

const ph_model ph_static_integer_models[] = {{"toString", "I", value_of}, {0}};

const ph_model ph_static_character_models[] = {
    {"toString", "C", value_of},
    {"toLowerCase", "C", change_case_of_char},
    {"toUpperCase", "C", change_case_of_char},
    {0},
};
