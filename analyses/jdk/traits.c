/* The tables behind phial/jdk.h. In a list of names, a final * stands for any ending. */
#include <phial/hierarchy.h>
#include <phial/jdk.h>
#include <phial/text.h>

static const char *const *const classes[] = {
    [PH_CLASS_IS_PLATFORM] = PH_ONE_OF("java/*", "jdk/internal/*", "sun/*"),
    [PH_CLASS_IS_CORE] = PH_ONE_OF("java/io/*", "java/lang/*", "java/math/*", "java/nio/*", "java/security/*",
                                   "java/time/*", "java/util/*", "jdk/internal/*", "sun/nio/cs/*",
                                   "sun/security/action/*", "sun/util/locale/*"),
    [PH_CLASS_IS_IN_BASE] = PH_ONE_OF("java/io/*", "java/lang/*", "java/math/*", "java/nio/*",
                                      "java/security/*", "java/time/*", "java/util/*", "sun/nio/cs/*"),
    [PH_CLASS_IS_GENERAL] = PH_ONE_OF("java/io/*", "java/lang/*", "java/util/*"),
    [PH_CLASS_IS_INTRINSIC] = PH_ONE_OF("java/lang/Class*", "java/lang/String*", "java/lang/System",
                                        "java/lang/Thread", "java/lang/Module*", "java/lang/invoke/*",
                                        "java/lang/reflect/*", "jdk/internal/misc/*", "jdk/internal/vm/*"),
    [PH_CLASS_IS_SET_BY_JVM] = PH_ONE_OF("java/lang/*", "jdk/internal/misc/*", "jdk/internal/vm/*"),
    [PH_CLASS_IS_UNMODIFIABLE] =
        PH_ONE_OF("java/math/BigDecimal", "java/math/BigInteger", "java/util/Collections$Empty*",
                  "java/util/Collections$Singleton*", "java/util/Collections$Unmodifiable*",
                  "java/util/ImmutableCollections$List12", "java/util/ImmutableCollections$ListN",
                  "java/util/ImmutableCollections$Map1", "java/util/ImmutableCollections$MapN",
                  "java/util/ImmutableCollections$Set12", "java/util/ImmutableCollections$SetN",
                  "java/util/Locale", "java/util/regex/Pattern", "java/util/regex/Pattern$*",
                  "java/util/Formatter$Flags", "jdk/internal/math/FDBigInteger",
                  "jdk/internal/math/FloatingDecimal$*", "sun/util/locale/BaseLocale"),
    [PH_CLASS_IS_CONTAINER] =
        PH_ONE_OF("java/util/ArrayList", "java/util/Arrays$ArrayList", "java/util/EnumMap",
                  "java/util/EnumMap$*", "java/util/HashMap", "java/util/HashMap$*", "java/util/HashSet",
                  "java/util/LinkedHashMap", "java/util/LinkedHashMap$*", "java/util/LinkedHashSet",
                  "java/util/RegularEnumSet", "java/util/TreeMap", "java/util/TreeMap$*", "java/util/TreeSet",
                  "java/util/concurrent/ConcurrentHashMap", "java/util/concurrent/ConcurrentHashMap$*"),
    [PH_CLASS_KEEPS_TABLES] =
        PH_ONE_OF("java/lang/Byte$ByteCache", "java/lang/Character$CharacterCache",
                  "java/lang/CharacterData*", "java/lang/Integer", "java/lang/Integer$IntegerCache",
                  "java/lang/Long$LongCache", "java/lang/Short$ShortCache",
                  "java/math/BigDecimal$StringBuilderHelper", "java/math/BigInteger", "java/util/Base64$*",
                  "jdk/internal/math/*", "jdk/internal/util/DecimalDigits", "sun/util/locale/BaseLocale"),
    [PH_CLASS_CALLS_BY_NAME] = PH_ONE_OF(
        "com/sun/beans/*", "com/sun/jmx/*", "com/sun/org/apache/xalan/*", "com/sun/rowset/*", "java/beans/*",
        "java/io/ObjectInput*", "java/lang/constant/*", "java/rmi/*", "javax/management/*", "javax/naming/*",
        "javax/rmi/*", "javax/script/*", "javax/sql/rowset/*", "javax/swing/*", "javax/xml/bind/*",
        "javax/xml/transform/*", "javax/xml/ws/*", "jdk/dynalink/*", "jdk/jshell/*", "jdk/nashorn/*",
        "org/omg/*", "sun/reflect/*", "sun/rmi/*"),
    [PH_CLASS_HOLDS_OBJECTS] = PH_ONE_OF(
        "java/lang/Iterable", "java/util/Abstract*", "java/util/Array*", "java/util/Collection*",
        "java/util/Compara*", "java/util/Deque", "java/util/Dictionary", "java/util/EnumMap*",
        "java/util/Enumeration*", "java/util/Hash*", "java/util/IdentityHashMap*",
        "java/util/ImmutableCollections*", "java/util/Iterator", "java/util/KeyValueHolder",
        "java/util/Linked*", "java/util/List", "java/util/Map*", "java/util/Navigable*", "java/util/Objects",
        "java/util/Optional", "java/util/PriorityQueue*", "java/util/ReverseOrder*", "java/util/Sequenced*",
        "java/util/Set", "java/util/Sorted*", "java/util/Spliterator*", "java/util/Stack",
        "java/util/TimSort", "java/util/Tree*", "java/util/Vector*",
        "java/util/concurrent/ArrayBlockingQueue*", "java/util/concurrent/Concurrent*",
        "java/util/concurrent/CopyOnWrite*", "java/util/concurrent/Linked*",
        "java/util/concurrent/atomic/AtomicReference", "java/util/concurrent/atomic/AtomicReferenceArray",
        "java/util/function/*", "java/util/stream/*"),
    [PH_CLASS_IS_ALL_JAVA] = PH_ONE_OF(
        "com/sun/org/apache/*", "com/sun/tools/javac/*", "java/lang/module/*", "java/math/*", "java/text/*",
        "java/time/*", "java/util/logging/*", "java/util/regex/*", "java/util/stream/*", "javax/crypto/*",
        "jdk/internal/icu/*", "jdk/internal/jrtfs/*", "jdk/internal/logger/*", "jdk/internal/module/*",
        "jdk/internal/org/*", "jdk/internal/util/*", "sun/security/ec/*", "sun/security/jca/*",
        "sun/security/pkcs/*", "sun/security/provider/*", "sun/security/ssl/*", "sun/security/util/*",
        "sun/security/x509/*", "sun/text/*", "sun/util/*"),
    [PH_CLASS_PASSES_OBJECTS] =
        PH_ONE_OF("java/io/PrintStream", "java/io/PrintWriter", "java/lang/AbstractStringBuilder",
                  "java/lang/Class", "java/lang/String", "java/lang/StringBu*", "java/lang/reflect/Array",
                  "java/security/AccessController"),
    [PH_CLASS_IS_VALUE] = PH_ONE_OF(
        "java/io/File", "java/lang/Class*", "java/lang/Runtime", "java/lang/String", "java/lang/reflect/*",
        "java/math/*", "java/net/URI", "java/net/URL", "java/nio/charset/Charset", "java/nio/file/Path",
        "java/sql/Connection", "java/time/*", "java/util/Base64*", "java/util/Locale", "java/util/Optional",
        "java/util/logging/Logger", "java/util/regex/Pattern", "java/util/stream/DoubleStream",
        "java/util/stream/IntStream", "java/util/stream/LongStream", "java/util/stream/Stream"),
    [PH_CLASS_HOLDS_NO_OBJECTS] =
        PH_ONE_OF("java/io/File", "java/io/StringWriter", "java/lang/Class", "java/lang/String*",
                  "java/math/*", "java/net/URI", "java/net/URL", "java/nio/ByteBuffer", "java/nio/CharBuffer",
                  "java/nio/charset/*", "java/nio/file/Path", "java/text/*", "java/time/*", "java/util/Date",
                  "java/util/Locale", "java/util/regex/*"),
    [PH_CLASS_IS_CALLBACK] = PH_ONE_OF(
        "java/lang/Runnable", "java/security/Privileged*", "java/util/Comparator", "java/util/TimerTask",
        "java/util/concurrent/Callable", "java/util/function/*", "java/util/stream/Collector"),
    [PH_CLASS_IS_STANDARD_API] = PH_ONE_OF("jakarta/*", "javax/*"),
    [PH_CLASS_IS_OUTPUT] =
        PH_ONE_OF("java/io/OutputStream", "java/io/PrintStream", "java/io/PrintWriter", "java/io/Writer",
                  "java/lang/Appendable", "java/nio/channels/WritableByteChannel",
                  "javax/xml/stream/XML*Writer", "javax/xml/transform/Result"),
    [PH_CLASS_IS_FILLED] =
        PH_ONE_OF("java/lang/StringBuffer", "java/lang/StringBuilder", "java/util/Collection",
                  "java/util/List", "java/util/Map", "java/util/Set"),
    [PH_CLASS_HOLDS_TEXT] = PH_ONE_OF("java/lang/String", "java/lang/StringBuffer", "java/lang/StringBuilder",
                                      "java/lang/Boolean", "java/lang/Character", "java/lang/Double",
                                      "java/lang/Integer", "java/lang/Long"),
    [PH_CLASS_IS_PER_RUN] = PH_ONE_OF("java/lang/Thread", "java/security/SecureRandom", "java/util/Random",
                                      "java/util/SplittableRandom"),
    [PH_CLASS_WRAPS_OBJECT] =
        PH_ONE_OF("java/lang/InheritableThreadLocal", "java/lang/ThreadLocal", "java/lang/ref/*",
                  "java/security/AccessController", "java/util/ListIterator", "java/util/Properties",
                  "java/util/Queue", "java/util/WeakHashMap", "java/util/concurrent/Blocking*",
                  "java/util/concurrent/Completable*", "java/util/concurrent/Future*"),
    [PH_CLASS_DESCRIBES_CLASS] = PH_ONE_OF("java/beans/BeanInfo", "java/beans/FeatureDescriptor",
                                           "java/beans/IndexedPropertyDescriptor", "java/beans/Introspector",
                                           "java/beans/MethodDescriptor", "java/beans/PropertyDescriptor",
                                           "java/lang/Class", "java/lang/reflect/*"),
};

bool ph_class_has_trait(const char *name, ph_class_trait trait)
{
    return name && ph_is_listed(name, classes[trait]);
}

static const char *const wrappers[PH_TYPE_NULL] = {
    [PH_TYPE_VOID] = "java/lang/Void",     [PH_TYPE_BOOLEAN] = "java/lang/Boolean",
    [PH_TYPE_BYTE] = "java/lang/Byte",     [PH_TYPE_CHAR] = "java/lang/Character",
    [PH_TYPE_SHORT] = "java/lang/Short",   [PH_TYPE_INT] = "java/lang/Integer",
    [PH_TYPE_LONG] = "java/lang/Long",     [PH_TYPE_FLOAT] = "java/lang/Float",
    [PH_TYPE_DOUBLE] = "java/lang/Double",
};

const ph_type *ph_boxed_type(ph_universe *universe, const ph_type *type)
{
    return type->sort < PH_COUNT(wrappers) ? ph_type_named(universe, ph_string_of(wrappers[type->sort]))
                                           : type;
}

const ph_type *ph_unboxed_type(ph_universe *universe, const ph_type *box)
{
    for (ph_sort sort = PH_TYPE_BOOLEAN; sort < PH_TYPE_NULL; sort++)
        if (ph_type_is(box, wrappers[sort]))
            return ph_common(universe)->primitive[sort];
    return NULL;
}

bool ph_directs_framework(const ph_annotation *annotation)
{
    if (!annotation->is_visible || annotation->type->sort != PH_TYPE_CLASS)
        return false;
    const char *name = annotation->type->name;
    const char *slash = strrchr(name, '/');
    return !ph_is_listed(name, PH_ONE_OF("java/lang/*", "jdk/internal/*", "kotlin/*", "scala/*")) &&
           !ph_is_listed(slash ? slash + 1 : name,
                         PH_ONE_OF("CanIgnoreReturnValue", "CheckForNull", "CheckReturnValue", "GuardedBy",
                                   "NonNull*", "Nonnull", "NullMarked", "Nullable*", "VisibleForTesting"));
}

#define ANY PH_ONE_OF("*")

static const struct {
    ph_method_trait trait;
    const char *const *owners, *const *names;
} methods[] = {
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/util/Arrays"),
     PH_ONE_OF("binarySearch", "copyOf*", "equals", "hashCode", "stream", "toString")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/util/List", "java/util/Set", "java/util/Map"),
     PH_ONE_OF("copyOf")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/util/Collections"), PH_ONE_OF("unmodifiable*")},
    {PH_METHOD_ONLY_READS,
     PH_ONE_OF("java/util/ArrayList", "java/util/HashMap", "java/util/HashSet", "java/util/LinkedHashMap",
               "java/util/LinkedHashSet", "java/lang/String"),
     PH_ONE_OF("<init>")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/lang/String"), PH_ONE_OF("copyValueOf", "join", "valueOf")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/lang/StringBuilder", "java/lang/StringBuffer"),
     PH_ONE_OF("append")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/lang/Class"),
     PH_ONE_OF("getConstructor", "getDeclaredConstructor", "getDeclaredMethod", "getMethod")},
    {PH_METHOD_ONLY_READS, PH_ONE_OF("java/lang/reflect/Constructor"), PH_ONE_OF("newInstance")},
    {PH_METHOD_READS_CONTAINER, ANY,
     PH_ONE_OF("clone", "contains", "containsAll", "containsKey", "containsValue", "forEach", "get",
               "getOrDefault", "hashCode", "indexOf", "isEmpty", "lastIndexOf", "size", "stream", "toArray",
               "toString")},
    {PH_METHOD_SEES_CALLER, PH_ONE_OF("java/lang/Class*"), PH_ONE_OF("forName", "newInstance")},
    {PH_METHOD_SEES_CALLER,
     PH_ONE_OF("java/lang/Module*", "java/lang/StackWalker*", "java/lang/reflect/*",
               "java/security/AccessController", "java/util/ServiceLoader*"),
     ANY},
    {PH_METHOD_SEES_CALLER,
     PH_ONE_OF("java/lang/System", "java/lang/invoke/MethodHandles", "java/util/ResourceBundle",
               "java/util/concurrent/atomic/*"),
     PH_ONE_OF("getBundle", "getLogger", "loadLibrary", "lookup", "newUpdater")},
    {PH_METHOD_SEES_CALLER, ANY, PH_ONE_OF("getCallerClass", "getStackTrace")},
    {PH_METHOD_SERVES_STREAM, ANY,
     PH_ONE_OF("readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace")},
    {PH_METHOD_ONLY_ASKS_OBJECT, PH_ONE_OF("java/lang/Enum", "java/lang/Object"), PH_ONE_OF("<init>")},
    {PH_METHOD_ONLY_ASKS_OBJECT, ANY,
     PH_ONE_OF("getClass", "hashCode", "name", "notify*", "ordinal", "toString", "wait")},
    {PH_METHOD_ONLY_ASKS_CLASS, ANY,
     PH_ONE_OF("desiredAssertionStatus", "getClassLoader", "getModule", "getPackage*", "getProtectionDomain",
               "getResource*", "getSimpleName", "is*")},
    {PH_METHOD_STRINGIFIES, PH_ONE_OF("java/lang/String", "java/lang/StringBuilder"),
     PH_ONE_OF("append", "valueOf")},
    {PH_METHOD_DESERIALIZES, PH_ONE_OF("java/io/ObjectInput", "java/io/ObjectInputStream"),
     PH_ONE_OF("readObject", "readUnshared")},
    {PH_METHOD_LISTS_CONSTANTS, PH_ONE_OF("java/lang/Class", "java/lang/Enum", "java/util/EnumSet"),
     PH_ONE_OF("allOf", "getEnumConstants", "valueOf")},
    {PH_METHOD_GIVES_RELATED_CLASS,
     PH_ONE_OF("java/lang/Class", "java/lang/Enum", "java/lang/Object", "java/lang/annotation/Annotation",
               "java/lang/reflect/*"),
     PH_ONE_OF("annotationType", "arrayType", "asSubclass", "componentType", "getClass", "getComponentType",
               "getDeclaring*", "getEnclosingClass", "getExceptionTypes", "getInterfaces", "getNestHost",
               "getParameterTypes", "getReturnType", "getSuperclass", "getType")},
    {PH_METHOD_LEADS_TO_ANY_CLASS,
     PH_ONE_OF("java/lang/Module", "java/lang/Package", "java/lang/constant/*", "java/lang/invoke/*"),
     PH_ONE_OF("getAnnotation*", "getDeclaredAnnotation*", "parameterList", "reflectAs",
               "resolveConstantDesc")},
    {PH_METHOD_MEASURES, ANY,
     PH_ONE_OF("available", "capacity", "compare*", "count", "getClass", "hashCode", "identityHashCode",
               "indexOf", "lastIndexOf", "length", "ordinal", "size")},
    {PH_METHOD_ONLY_TESTS, ANY,
     PH_ONE_OF("contains*", "contentEquals", "endsWith", "equals*", "execute*", "exists", "forEach*", "has*",
               "ifPresent*", "is*", "log", "matches", "startsWith", "test")},
    {PH_METHOD_STORES, ANY,
     PH_ONE_OF("<init>", "accumulate*", "add*", "append*", "compareAnd*", "complete*", "compute*", "exchange",
               "getAnd*", "init*", "insert*", "merge", "put*", "replace*", "set*", "submit", "update*",
               "write*")},
    {PH_METHOD_IS_QUERY, ANY,
     PH_ONE_OF("charAt", "clone", "compare*", "contains*", "element*", "endsWith", "entrySet", "equals*",
               "first*", "forEach", "get*", "group", "has*", "indexOf", "is*", "iterator", "keySet", "last*",
               "length", "listIterator", "peek*", "size", "startsWith", "stream", "sub*", "to*", "values")},
    {PH_METHOD_EXITS, PH_ONE_OF("java/lang/Runtime", "java/lang/System"), PH_ONE_OF("exit", "halt")},
    {PH_METHOD_MAPS, ANY, PH_ONE_OF("flatMap*", "map", "mapTo*", "thenApply*", "thenCompose*")},
    {PH_METHOD_PASSES_OBJECTS, ANY,
     PH_ONE_OF("append", "asSubclass", "cast", "doPrivileged*", "executePrivileged", "newInstance", "print",
               "println", "valueOf")},
    {PH_METHOD_GIVES_FIELD_TYPE, PH_ONE_OF("java/lang/reflect/Field", "java/lang/reflect/RecordComponent"),
     PH_ONE_OF("getAnnotatedType", "getGenericType", "getType")},
    {PH_METHOD_GIVES_SIGNATURE_TYPE, PH_ONE_OF("java/beans/*", "java/lang/reflect/*"),
     PH_ONE_OF("getAnnotatedParameterTypes", "getAnnotatedReturnType", "getGenericParameterTypes",
               "getGenericReturnType", "getParameterTypes", "getParameterizedType", "getPropertyType",
               "getReturnType")},
    {PH_METHOD_GIVES_SIGNATURE_TYPE, PH_ONE_OF("java/lang/reflect/Parameter"), PH_ONE_OF("getType")},
    {PH_METHOD_GIVES_CLASS_NAME, PH_ONE_OF("java/lang/Class"),
     PH_ONE_OF("getCanonicalName", "getName", "getTypeName")},
    {PH_METHOD_KEEPS_NAME, PH_ONE_OF("java/lang/CharSequence", "java/lang/Object", "java/lang/String"),
     PH_ONE_OF("intern", "replace*", "split", "strip*", "substring", "toString", "trim", "valueOf")},
    {PH_METHOD_OPENS_FIELD, PH_ONE_OF("jdk/internal/misc/Unsafe", "sun/misc/Unsafe"),
     PH_ONE_OF("objectFieldOffset", "staticFieldOffset")},
    {PH_METHOD_LISTS_FILES,
     PH_ONE_OF("java/io/File", "java/nio/file/Files", "java/util/jar/*", "java/util/zip/*"),
     PH_ONE_OF("entries", "getNextEntry", "getNextJarEntry", "list*", "newDirectoryStream", "walk*")},
};

bool ph_method_has_trait(const ph_type *owner, const char *name, ph_method_trait trait)
{
    for (size_t i = 0; i < PH_COUNT(methods); i++)
        if (methods[i].trait == trait && ph_is_listed(name, methods[i].names) &&
            ph_is_listed(owner->sort == PH_TYPE_CLASS ? owner->name : "", methods[i].owners))
            return true;
    return false;
}

bool ph_may_open_field(ph_string name)
{
    return ph_string_is(name, "objectFieldOffset") || ph_string_is(name, "staticFieldOffset");
}

/* A loader's methods are called through its subclasses, so their owner says nothing. */
bool ph_may_add_classes(ph_string owner, ph_string name)
{
    static const char *const definers[] = {"defineAnonymousClass",
                                           "defineClass",
                                           "defineHiddenClass",
                                           "defineHiddenClassWithClassData",
                                           "defineModulesWithManyLoaders",
                                           "defineModulesWithOneLoader"};
    for (size_t i = 0; name.length && name.chars[0] == 'd' && i < PH_COUNT(definers); i++)
        if (ph_string_is(name, definers[i]))
            return true;
    return ph_string_is(owner, "java/net/URLClassLoader") &&
           (ph_string_is(name, "<init>") || ph_string_is(name, "newInstance"));
}

static const ph_collection_layout layouts[] = {
    {"ArrayList", PH_LIST, PH_STORES_LIST, {"elementData", "size"}},
    {"Arrays$ArrayList", PH_LIST, PH_STORES_LIST, {"a"}},
    {"Collections$EmptyList", PH_LIST, PH_STORES_NOTHING},
    {"Collections$EmptyMap", PH_MAP, PH_STORES_NOTHING},
    {"Collections$EmptySet", PH_SET, PH_STORES_NOTHING},
    {"Collections$SingletonList", PH_LIST, PH_STORES_ONE, {"element", "element"}},
    {"Collections$SingletonMap", PH_MAP, PH_STORES_ONE, {"k", "v"}},
    {"Collections$SingletonSet", PH_SET, PH_STORES_ONE, {"element", "element"}},
    {"Collections$UnmodifiableCollection", PH_SET, PH_STORES_WRAPPED, {"c"}},
    {"Collections$UnmodifiableList", PH_LIST, PH_STORES_WRAPPED, {"c"}},
    {"Collections$UnmodifiableMap", PH_MAP, PH_STORES_WRAPPED, {"m"}},
    {"Collections$UnmodifiableRandomAccessList", PH_LIST, PH_STORES_WRAPPED, {"c"}},
    {"Collections$UnmodifiableSet", PH_SET, PH_STORES_WRAPPED, {"c"}},
    {"EnumMap", PH_MAP, PH_STORES_BY_ORDINAL, {"keyUniverse", "vals"}},
    {"HashMap",
     PH_MAP,
     PH_STORES_CHAINED,
     {"value", "next"},
     "table",
     PH_ONE_OF("clear", "compute", "computeIfAbsent", "getNode", "merge", "putMapEntries", "putVal",
               "resize")},
    {"HashSet", PH_SET, PH_STORES_WRAPPED, {"map"}},
    {"ImmutableCollections$List12", PH_LIST, PH_STORES_ONE_OR_TWO, {"e0", "e1"}},
    {"ImmutableCollections$ListN", PH_LIST, PH_STORES_LIST, {"elements"}},
    {"ImmutableCollections$Map1", PH_MAP, PH_STORES_ONE, {"k0", "v0"}},
    {"ImmutableCollections$MapN",
     PH_MAP,
     PH_STORES_PROBED,
     {"table"},
     "table",
     PH_ONE_OF("<init>", "get", "probe")},
    {"ImmutableCollections$Set12", PH_SET, PH_STORES_ONE_OR_TWO, {"e0", "e1"}},
    {"ImmutableCollections$SetN",
     PH_SET,
     PH_STORES_PROBED,
     {"elements"},
     "elements",
     PH_ONE_OF("<init>", "probe")},
    {"LinkedHashMap", PH_MAP, PH_STORES_CHAINED, {"value", "next"}},
    {"LinkedHashSet", PH_SET, PH_STORES_WRAPPED, {"map"}},
    {"TreeMap", PH_MAP, PH_STORES_TREE, {"value", "right", "left"}},
    {"TreeSet", PH_SET, PH_STORES_WRAPPED, {"m"}},
    {"concurrent/ConcurrentHashMap",
     PH_MAP,
     PH_STORES_CHAINED,
     {"val", "next"},
     "table",
     PH_ONE_OF("addCount", "get", "initTable", "putVal", "tryPresize")},
};

const ph_collection_layout *ph_collection_layout_of(const ph_type *type)
{
    const char *package = "java/util/";
    if (type->sort != PH_TYPE_CLASS || strncmp(type->name, package, strlen(package)) != 0)
        return NULL;
    for (size_t i = 0; i < PH_COUNT(layouts); i++)
        if (strcmp(type->name + strlen(package), layouts[i].name) == 0)
            return &layouts[i];
    return NULL;
}

static const ph_runtime_fact runtime[] = {
#include "runtime.def"
};

const struct ph_runtime_facts ph_runtime_facts = {runtime, PH_COUNT(runtime)};

bool ph_extends_missing_library(const ph_class *class_, ph_arena *scratch)
{
    if (class_->is_complete)
        return false;
    ph_mark mark = ph_arena_mark(scratch);
    ph_classes supertypes = ph_supertypes(class_, scratch);
    bool is_so = class_->is_circular;
    ph_each(super, &supertypes)
        is_so |= (*super)->is_phantom && !ph_class_has_trait((*super)->type->name, PH_CLASS_IS_STANDARD_API);
    ph_arena_rewind(scratch, mark);
    return is_so;
}
