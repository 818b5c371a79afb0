/* The table of reflective methods, and recognising calls to them. */
#include <phial/hierarchy.h>
#include <phial/reflective_api.h>
#include <phial/resolution.h>

/* The owners in calls.def, and whether each can have subclasses, through which code can name its methods. */
#define CLASS_OWNER "java/lang/Class", false
#define LOADER_OWNER "java/lang/ClassLoader", true
#define LOOKUP_OWNER "java/lang/invoke/MethodHandles$Lookup", false
#define BOOTSTRAPS_OWNER "java/lang/invoke/ConstantBootstraps", false
#define ARRAY_OWNER "java/lang/reflect/Array", false
#define CONSTRUCTOR_OWNER "java/lang/reflect/Constructor", false
#define FIELD_OWNER "java/lang/reflect/Field", false
#define METHOD_OWNER "java/lang/reflect/Method", false
#define PROXY_OWNER "java/lang/reflect/Proxy", true
#define BUNDLE_OWNER "java/util/ResourceBundle", true
#define SERVICES_OWNER "java/util/ServiceLoader", false
#define INT_UPDATER_OWNER "java/util/concurrent/atomic/AtomicIntegerFieldUpdater", true
#define LONG_UPDATER_OWNER "java/util/concurrent/atomic/AtomicLongFieldUpdater", true
#define REFERENCE_UPDATER_OWNER "java/util/concurrent/atomic/AtomicReferenceFieldUpdater", true
#define UNSAFE_OWNER "sun/misc/Unsafe", false
#define JDK_UNSAFE_OWNER "jdk/internal/misc/Unsafe", false
#define SIGNATURE_OWNER "java/lang/invoke/MethodType", false
#define PROXIES_OWNER "java/lang/invoke/MethodHandleProxies", false
#define MODULE_OWNER "java/lang/Module", false
#define OUTPUT_STREAM_OWNER "java/io/ObjectOutputStream", true
#define OUTPUT_OWNER "java/io/ObjectOutput", true
#define INPUT_STREAM_OWNER "java/io/ObjectInputStream", true
#define OBJECT_INPUT_OWNER "java/io/ObjectInput", true
#define STREAM_CLASS_OWNER "java/io/ObjectStreamClass", false
#define FACTORY_OWNER "sun/reflect/ReflectionFactory", false
#define URL_LOADER_OWNER "java/net/URLClassLoader", true

/* The parts of its descriptors. */
#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define TYPE "Ljava/lang/Class;"
#define LOADER "Ljava/lang/ClassLoader;"
#define LOOKUP "Ljava/lang/invoke/MethodHandles$Lookup;"
#define MODULE "Ljava/lang/Module;"
#define LAYER "Ljava/lang/ModuleLayer;"
#define CONSTRUCTOR "Ljava/lang/reflect/Constructor;"
#define FIELD "Ljava/lang/reflect/Field;"
#define METHOD "Ljava/lang/reflect/Method;"
#define COMPONENT "Ljava/lang/reflect/RecordComponent;"
#define HANDLER "Ljava/lang/reflect/InvocationHandler;"
#define SIGNATURE "Ljava/lang/invoke/MethodType;"
#define HANDLE "Ljava/lang/invoke/MethodHandle;"
#define VAR_HANDLE "Ljava/lang/invoke/VarHandle;"
#define URL "Ljava/net/URL;"
#define URLS "Ljava/util/Enumeration;"
#define INPUT "Ljava/io/InputStream;"
#define STREAM "Ljava/util/stream/Stream;"
#define LOCALE "Ljava/util/Locale;"

#define CONTROL "Ljava/util/ResourceBundle$Control;"
#define BUNDLE "Ljava/util/ResourceBundle;"
#define INT_UPDATER "Ljava/util/concurrent/atomic/AtomicIntegerFieldUpdater;"
#define LONG_UPDATER "Ljava/util/concurrent/atomic/AtomicLongFieldUpdater;"
#define REFERENCE_UPDATER "Ljava/util/concurrent/atomic/AtomicReferenceFieldUpdater;"
#define SERVICES "Ljava/util/ServiceLoader;"
#define STREAM_CLASS "Ljava/io/ObjectStreamClass;"

/* Its flags. */
enum {
    CORE = PH_API_CORE,
    STATIC = PH_API_STATIC,
    DECLARED = PH_API_DECLARED,
    OF_STATIC = PH_API_FINDS_STATIC,
    WRITES = PH_API_WRITES_FIELD,
    SETTER = PH_API_FINDS_SETTER | WRITES,
    ARRAYS = PH_API_FINDS_ARRAYS,
    GIVES_NULL = PH_API_GIVES_NULL,
    OF_INT = PH_API_UPDATES_INT | WRITES,
    OF_LONG = PH_API_UPDATES_LONG | WRITES,
    OF_CONSTANT = PH_API_FINDS_STATIC | PH_API_FINDS_FINAL,
    FACILITY = PH_API_FACILITY,
    LINKS = PH_API_STATIC | PH_API_THROWS_ERRORS,
};

#define EXPANDED_ROW(...) ROW(__VA_ARGS__)
#define API(owner, name, descriptor, operands, search, registration, flags)                                  \
    EXPANDED_ROW(owner##_OWNER, name, descriptor, operands, PH_SEARCH_##search, PH_REGISTER_##registration,  \
                 flags)
#define BY_NAME(owner, name, descriptor, operands, flags)                                                    \
    ROW(owner, false, name, descriptor, operands, PH_SEARCH_DATA, PH_REGISTER_MEMBER,                        \
        FACILITY | PH_API_CALLS_BY_NAME | (flags))

static const ph_reflective_api apis[] = {
#define ROW(owner, is_open, ...) {owner, __VA_ARGS__},
#include "calls.def"
#undef ROW
};

static const bool owner_is_open[] = {
#define ROW(owner, is_open, ...) is_open,
#include "calls.def"
#undef ROW
};

ph_reflective_apis ph_all_reflective_apis(void)
{
    return (ph_reflective_apis){apis, PH_COUNT(apis)};
}

#define SPELLS(string, literal)                                                                              \
    ((string).length == sizeof(literal) - 1 && memcmp((string).chars, literal, sizeof(literal) - 1) == 0)

/* Written out against literals, the tests compile to a branch on the length and a few word comparisons. */
bool ph_may_be_reflective(ph_string owner, ph_string name)
{
#define ROW(api_owner, is_open, api_name, ...)                                                               \
    if (SPELLS(name, api_name) && ((is_open) || SPELLS(owner, api_owner)))                                   \
        return true;
#include "calls.def"
#undef ROW
    return false;
}

bool ph_may_write_field(ph_string name)
{
    for (const ph_reflective_api *api = apis; api < apis + PH_COUNT(apis); api++)
        if (api->flags & WRITES && ph_string_is(name, api->name))
            return true;
    return false;
}

/* Whether a reference with the method's name and descriptor, but another owner, can reach it. */
static ph_answer inherits(const ph_finder *finder, const ph_method_ref *callee, const ph_reflective_api *api)
{
    const ph_type *owner = ph_type_named(ph_program_universe(finder->program), ph_string_of(api->owner));
    ph_answer is_below = ph_is_subtype(finder->program, callee->owner, owner);
    if (is_below == PH_NO || !(api->flags & STATIC))
        return is_below;
    /* A static method of the subclass hides it. */
    const ph_method *resolved = ph_resolve_method(finder->program, callee, finder->arena).method;
    if (!resolved)
        return PH_UNKNOWN;
    return resolved->owner->type == owner ? PH_YES : PH_NO;
}

ph_answer ph_match_reflective_api(const ph_finder *finder, const ph_method_ref *callee, bool is_static,
                                  const ph_reflective_api **api)
{
    if (callee->owner->sort != PH_TYPE_CLASS ||
        !ph_may_be_reflective(ph_atom_string(callee->owner->name), ph_atom_string(callee->name)))
        return PH_NO;
    /* Class.getResource and ClassLoader.getResource differ only in their owner, so an exact one comes first.
     */
    PH_VECTOR(const ph_reflective_api *) inheritable = {0};
    for (size_t i = 0; i < PH_COUNT(apis); i++) {
        if (strcmp(callee->name, apis[i].name) != 0 || is_static != !!(apis[i].flags & STATIC) ||
            strcmp(callee->signature->descriptor, apis[i].descriptor) != 0)
            continue;
        if (ph_type_is(callee->owner, apis[i].owner)) {
            *api = &apis[i];
            return PH_YES;
        }
        if (owner_is_open[i] && (!callee->owner_is_interface || apis[i].flags & FACILITY))
            ph_push(finder->arena, &inheritable, &apis[i]);
    }
    ph_each(row, &inheritable) {
        ph_answer answer = inherits(finder, callee, *api = *row);
        if (answer != PH_NO)
            return answer;
    }
    return PH_NO;
}

void ph_put_api(ph_text *text, const ph_reflective_api *api)
{
    for (const char *c = api->owner; *c; c++)
        ph_put_char(text, (char)(*c == '/' ? '.' : *c));
    ph_put_format(text, ".%s%s", api->name, api->descriptor);
}

/* Appends what follows the last / or $ of an internal name. */
static void put_simple_name(ph_text *text, const char *name, const char *end)
{
    const char *start = end;
    while (start > name && start[-1] != '/' && start[-1] != '$')
        start--;
    ph_put_bytes(text, start, (size_t)(end - start));
}

void ph_put_short_api(ph_text *text, const ph_reflective_api *api)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const keywords[] = {"boolean", "byte", "char",  "short",
                                           "int",     "long", "float", "double"};
    if (strcmp(api->owner, "jdk/internal/misc/Unsafe") == 0)
        ph_put(text, "internal ");
    put_simple_name(text, api->owner, api->owner + strlen(api->owner));
    ph_put_format(text, ".%s(", api->name);
    for (const char *at = api->descriptor + 1; *at != ')'; at++) {
        bool is_array = *at == '[';
        const char *start = at + is_array;
        at = *start == 'L' ? strchr(start, ';') : start;
        if (*start == 'L')
            put_simple_name(text, start, at);
        else
            ph_put(text, keywords[strchr(letters, *start) - letters]);
        ph_put(text, is_array ? "[]" : "");
        ph_put(text, at[1] == ')' ? "" : ", ");
    }
    ph_put_char(text, ')');
}
