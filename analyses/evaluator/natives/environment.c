/* What a JVM's start-up and surroundings would provide. An evaluation has one thread, no security manager,
 * the locale en_US, the charset UTF-8, and a JDK whose tuning properties are not set. */
#include "natives.h"

#include <strings.h>

const ph_class *ph_vm_caller(vm_call *call, unsigned skipped)
{
    for (const vm_frame *frame = call->m->frame; frame && !frame->routine->initializes; frame = frame->caller)
        if (frame->routine->ir && skipped-- == 0)
            return frame->routine->method->owner;
    ph_vm_refuse(call);
}

static void get_caller_class(vm_call *call)
{
    call->result.object = ph_vm_mirror(call->m, ph_vm_class(call->m, ph_vm_caller(call, 1)->type));
}

/* The JDK asks only in order to check permissions, and if one is refused, the initializer fails. */
static void get_security_manager(vm_call *call)
{
    if (call->m->supervisor && !ph_is_in_jdk(ph_vm_caller(call, 0)))
        ph_vm_varies(call);
}

/* ---- Properties ---- */

static bool is_tuning_property(const char *key)
{
    return ph_is_listed(key, PH_ONE_OF("java.locale.useOldISOCodes", "java.util.Arrays.useLegacyMergeSort",
                                       "java.util.secureRandomSeed", "jdk.traceVirtualThreadLocals",
                                       "org.openjdk.java.util.stream.tripwire"));
}

static void get_property(vm_call *call)
{
    ph_string key = ph_vm_text(call->m, call->args[0].object);
    if (is_tuning_property(key.chars))
        call->result = call->count > 1 ? call->args[1] : (ph_datum){0};
    else if (ph_vm_varies(call))
        return;
    else if (ph_string_is(key, "line.separator"))
        call->result.object = ph_vm_literal(call->m, ph_string_of("\n"));
    else
        ph_vm_stop(call->m, PH_UNMODELLED, "the system property %s depends on the world outside", key.chars);
}

/* BaseLocale reads one of those by way of all properties. It gets a stand-in. */
static void get_properties(vm_call *call)
{
    if (ph_type_is(ph_vm_caller(call, 0)->type, "sun/util/locale/BaseLocale"))
        call->result.object = ph_vm_new_shared(call->m, ph_vm_system_class(call->m, "java/util/Properties"),
                                               VM_STANDS_IN, call->m);
    else
        ph_vm_decline(call);
}

static void get_listed_property(vm_call *call)
{
    if (!ph_vm_secret(call->args[0].object, VM_STANDS_IN)) {
        ph_vm_decline(call);
        return;
    }
    call->args++;
    call->count--;
    get_property(call);
}

/* ---- Locales and charsets ---- */

static void give_static(vm_call *call, const char *owner, const char *name)
{
    vm_class *class_ = ph_vm_system_class(call->m, owner);
    ph_vm_initialize(call->m, class_);
    call->result = *ph_vm_static_named(call->m, class_, name);
}

static void get_locale(vm_call *call)
{
    give_static(call, "java/util/Locale", "US");
}

static void get_charset(vm_call *call)
{
    give_static(call, "sun/nio/cs/UTF_8", "INSTANCE");
}

/* The JDK would go through its caches and providers. */
static void get_named_charset(vm_call *call)
{
    static const char *const charsets[][2] = {
        {"UTF-8", "UTF_8"},          {"UTF8", "UTF_8"},        {"ISO-8859-1", "ISO_8859_1"},
        {"US-ASCII", "US_ASCII"},    {"ASCII", "US_ASCII"},    {"latin1", "ISO_8859_1"},
        {"ISO8859_1", "ISO_8859_1"}, {"8859_1", "ISO_8859_1"}, {"UTF-16", "UTF_16"},
        {"UTF-16BE", "UTF_16BE"},    {"UTF-16LE", "UTF_16LE"}};
    const char *name = call->args[0].object ? ph_vm_text(call->m, call->args[0].object).chars : "";
    for (size_t i = 0; i < PH_COUNT(charsets); i++)
        if (strcasecmp(name, charsets[i][0]) == 0) {
            give_static(call, "java/nio/charset/StandardCharsets", charsets[i][1]);
            return;
        }
    ph_vm_decline(call);
}

/* Formatter asks for the digits and signs of its locale, which the JDK would load from resources. */
static void get_symbols(vm_call *call)
{
    static const char *const alike[] = {"US", "ENGLISH", "ROOT"};
    vm *m = call->m;
    vm_class *locale = ph_vm_system_class(m, "java/util/Locale");
    for (size_t i = 0; i < PH_COUNT(alike) && call->count; i++)
        if (ph_vm_object_arg(call, 0) == ph_vm_static_named(m, locale, alike[i])->object) {
            ph_vm_spend(m, 100);
            call->result.object = ph_vm_new_shared(m, ph_vm_load(m, call->method->signature->result),
                                                   VM_STANDS_IN, call->args[0].object);
            return;
        }
    ph_vm_refuse(call);
}

static void get_locale_of_symbols(vm_call *call)
{
    call->result.object = ph_vm_secret(call->args[0].object, VM_STANDS_IN);
}

/* ConcurrentHashMap asks only in order to share out work, which leaves the same map. */
static void count_processors(vm_call *call)
{
    if (ph_type_is(ph_vm_caller(call, 0)->type, "java/util/concurrent/ConcurrentHashMap") ||
        !ph_vm_varies(call))
        call->result.integer = 1;
}

/* A ByteBuffer asks only in order to choose between two ways to the same bytes. */
static void get_byte_order(vm_call *call)
{
    if (ph_type_is(ph_vm_caller(call, 0)->type, "java/nio/ByteBuffer") || !ph_vm_varies(call))
        give_static(call, "java/nio/ByteOrder", VM_IS_BIG_ENDIAN ? "BIG_ENDIAN" : "LITTLE_ENDIAN");
}

bool ph_vm_is_of_this_machine(const ph_field *field)
{
    const ph_type *owner = field->owner->type;
    return (ph_type_is(owner, "java/nio/ByteBuffer") && strcmp(field->name, "nativeByteOrder") == 0) ||
           (ph_type_is(owner, "java/nio/Buffer") && strcmp(field->name, "address") == 0);
}

/* ---- Singletons ---- */

static void give_singleton(vm_call *call, vm_class *class_)
{
    void **object = ph_vm_memo(call->m, class_, (uintptr_t)ph_vm_environment_natives);
    if (!*object)
        *object = ph_vm_new_shared(call->m, class_, VM_NO_SECRET, NULL);
    call->result.object = *object;
}

/* An anonymous class in the one that the row names implements the interface that a getter of SharedSecrets
 * returns. */
static void get_access(vm_call *call)
{
    vm *m = call->m;
    for (unsigned i = 1;; i++) {
        vm_class *class_ = ph_vm_system_class(m, ph_format(&m->scratch, "%s$%u", call->native->text, i));
        if (ph_vm_is_subclass(m, class_, ph_vm_class(m, call->method->signature->result))) {
            give_singleton(call, class_);
            return;
        }
    }
}

static void get_own_instance(vm_call *call)
{
    give_singleton(call, ph_vm_load(call->m, call->method->owner->type));
}

/* ---- Thread locals, which the JDK keeps in the thread. Here each value is in an array of its own. ---- */

static ph_object **local_cell(vm_call *call)
{
    if (call->m->supervisor)
        ph_vm_stop(call->m, PH_UNMODELLED, "the value of a ThreadLocal depends on the run");
    return (ph_object **)ph_vm_memo(call->m, call->args[0].object, (uintptr_t)&call->m->locks);
}

static void set_local(vm_call *call)
{
    vm *m = call->m;
    ph_object *cell = ph_vm_new_array(m, ph_vm_load(m, ph_array_of(m->universe, m->common->object)), 1);
    cell->slots[0] = call->args[1];
    *local_cell(call) = cell;
}

static uint32_t write_initial_value(vm_writer *w, const void *variant)
{
    uint32_t value = ph_vm_put_call(w, PH_INVOKEVIRTUAL, "java/lang/ThreadLocal", "initialValue",
                                    "()Ljava/lang/Object;", VM_ARGS(1));
    ph_vm_put_function(w, set_local, VM_ARGS(1, value));
    return value;
}

static void get_local(vm_call *call)
{
    const ph_object *cell = *local_cell(call);
    if (cell)
        call->result = cell->slots[0];
    else
        ph_vm_delegate(call, write_initial_value, NULL);
}

/* Like an identity hash, it differs from run to run and matters only to the map that is not modelled. */
static void get_local_hash(vm_call *call)
{
    call->result.bits = call->m->supervisor ? PH_UNKNOWN_BITS : 0;
}

static void remove_local(vm_call *call)
{
    *local_cell(call) = NULL;
}

enum { SYSTEM_BOOTED = 4 };

const vm_natives ph_vm_environment_natives[] = {
    {"java/lang/System",
     VM_NATIVES({"arraycopy", ph_vm_copy_array}, {"identityHashCode", ph_vm_identity_hash, VM_VARIES},
                {"getSecurityManager", get_security_manager}, {"getProperty", get_property},
                {"lineSeparator", NULL, VM_VARIES, .text = "\n"}, {"getProperties", NULL, VM_VARIES},
                {"getenv", NULL, VM_VARIES}, {"nanoTime", NULL, VM_VARIES},
                {"currentTimeMillis", NULL, VM_VARIES}, {"gc"}, {"exit", ph_vm_refuse},
                {"load*", ph_vm_refuse}, {"getLogger", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/lang/Runtime", VM_NATIVES({"availableProcessors", count_processors})},
    {"java/lang/Thread",
     VM_NATIVES({"currentThread", get_own_instance, VM_VARIES}, {"holdsLock", ph_vm_holds_lock, VM_VARIES},
                {"onSpinWait"}, {"*", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/lang/ThreadLocal", VM_NATIVES({"get", get_local}, {"set", set_local}, {"remove", remove_local},
                                         {"nextHashCode", get_local_hash})},
    {"java/lang/ClassLoader", VM_NATIVES({"*", ph_vm_refuse}), .is_set_up_outside = true},
    {"java/security/AccessController",
     VM_NATIVES({"ensureMaterializedForStackWalk"}, {"getContext", NULL, VM_VARIES})},
    {"java/util/Locale", VM_NATIVES({"initDefault", get_locale, VM_VARIES},
                                    {"getDefault", get_locale, VM_VARIES}, {"setDefault", ph_vm_refuse})},
    {"java/text/DecimalFormatSymbols",
     VM_NATIVES({"getInstance", get_symbols}, {"getLocale", get_locale_of_symbols},
                {"getZeroDigit", .constant = '0'}, {"getDecimalSeparator", .constant = '.'},
                {"getGroupingSeparator", .constant = ','}, {"getMinusSign", .constant = '-'},
                {"*", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/util/Formatter", VM_NATIVES({"getDecimalFormatSymbols", get_symbols})},
    {"java/util/Properties", VM_NATIVES({"getProperty", get_listed_property})},
    {"sun/security/action/GetPropertyAction", VM_NATIVES({"privilegedGetProperties", get_properties})},
    {"jdk/internal/util/StaticProperty",
     VM_NATIVES({"javaLocaleUseOldISOCodes", .text = ""}, {"*", NULL, VM_VARIES}), .is_set_up_outside = true},
    {"java/util/concurrent/ForkJoinPool",
     VM_NATIVES({"getCommonPoolParallelism", NULL, VM_VARIES, 1}, {"*", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/nio/ByteOrder", VM_NATIVES({"nativeOrder", get_byte_order})},
    {"java/nio/charset/Charset",
     VM_NATIVES({"defaultCharset", get_charset, VM_VARIES}, {"lookup", get_named_charset})},
    {"jdk/internal/access/SharedSecrets",
     VM_NATIVES({"getJavaLangAccess", get_access, VM_REPLACES, .text = "java/lang/System"},
                {"getJavaUtilCollectionAccess", get_access, VM_REPLACES,
                 .text = "java/util/ImmutableCollections$Access"})},
    /* The seed decides the order of Set.of, for which any will do. */
    {"jdk/internal/misc/CDS",
     VM_NATIVES({"getRandomSeedForDumping", NULL, VM_VARIES, 1}, {"initializeFromArchive"}, {"is*"}),
     .is_set_up_outside = true},
    {"jdk/internal/misc/VM",
     VM_NATIVES({"getSavedProperty"}, {"initLevel", .constant = SYSTEM_BOOTED},
                {"isBooted", .constant = true}, {"isModuleSystemInited", .constant = true},
                {"isJavaLangInvokeInited", .constant = true}),
     .is_set_up_outside = true},
    {"jdk/internal/reflect/Reflection", VM_NATIVES({"getCallerClass", get_caller_class, VM_REPLACES})},
    {0},
};
