#include <phial/opcode.h>

_Static_assert(PH_INSTANCEOF == 1 << 4, "the opcode is also a relation");

/* The abbreviations of ops.def. */
enum {
    V = PH_KIND_VOID,
    I = PH_KIND_INT,
    J = PH_KIND_LONG,
    F = PH_KIND_FLOAT,
    D = PH_KIND_DOUBLE,
    A = PH_KIND_REFERENCE,
    X = PH_VARIES,
    N = PH_VARIES | 0x100,

    PARAMETER = PH_IS_PARAMETER,
    CONSTANT = PH_IS_CONSTANT,
    TERMINATOR = PH_IS_TERMINATOR,
    PURE = PH_PURE,
    NEVER_NULL = PH_NEVER_NULL,
    READS = PH_READS,
    WRITES = PH_WRITES,
    ARITHMETIC = PH_THROWS_ARITHMETIC,
    CLASS_CAST = PH_THROWS_CLASS_CAST,
    ARRAY_STORE = PH_THROWS_ARRAY_STORE,
    NEGATIVE_SIZE = PH_THROWS_NEGATIVE_SIZE,
    MONITOR = PH_THROWS_ILLEGAL_MONITOR,
    ERROR = PH_THROWS_ERROR,
    ANYTHING = PH_THROWS_OTHER,
    DEREFERENCES = PH_DEREFERENCES | PH_THROWS_NULL_POINTER,
    ELEMENT = DEREFERENCES | PH_INDEXES | PH_THROWS_OUT_OF_BOUNDS,
    ALLOCATES = PH_ALLOCATES | NEVER_NULL | ERROR,
    INITIALIZES = PH_INITIALIZES | ERROR,
    CALL = PH_IS_CALL | READS | WRITES | ERROR | ANYTHING,
};

const ph_opcode_info ph_opcodes[PH_OPCODE_COUNT] = {
#define PH_OPCODE(opcode, name, result, first, second, third, detail, flags)                                 \
    {name,                                                                                                   \
     flags,                                                                                                  \
     PH_DETAIL_##detail,                                                                                     \
     result,                                                                                                 \
     (first) == N ? PH_VARIES : ((first) != V) + ((second) != V) + ((third) != V),                           \
     {(uint8_t)(first), second, third}},
#include <phial/ops.def>
#undef PH_OPCODE
};

static const struct {
    uint32_t flag;
    const char *name;
} thrown_classes[] = {
    {PH_THROWS_NULL_POINTER, "java/lang/NullPointerException"},
    {PH_THROWS_OUT_OF_BOUNDS, "java/lang/ArrayIndexOutOfBoundsException"},
    {PH_THROWS_ARITHMETIC, "java/lang/ArithmeticException"},
    {PH_THROWS_CLASS_CAST, "java/lang/ClassCastException"},
    {PH_THROWS_ARRAY_STORE, "java/lang/ArrayStoreException"},
    {PH_THROWS_NEGATIVE_SIZE, "java/lang/NegativeArraySizeException"},
    {PH_THROWS_ILLEGAL_MONITOR, "java/lang/IllegalMonitorStateException"},
    {PH_THROWS_ERROR, "java/lang/Error"},
    {PH_THROWS_OTHER, "java/lang/Throwable"},
};

/* The JVM throws exactly these classes, and the platform fixes their superclasses, so no class need be
 * loaded. */
uint32_t ph_caught_by_name(const ph_type *catch_type)
{
    if (!catch_type || ph_type_is(catch_type, "java/lang/Throwable"))
        return PH_THROWS;
    if (ph_type_is(catch_type, "java/lang/Exception") || ph_type_is(catch_type, "java/lang/RuntimeException"))
        return PH_THROWS & ~PH_THROWS_ERROR;
    if (ph_type_is(catch_type, "java/lang/IndexOutOfBoundsException"))
        return PH_THROWS_OTHER | PH_THROWS_OUT_OF_BOUNDS;
    for (size_t i = 0; i < PH_COUNT(thrown_classes); i++)
        if (ph_type_is(catch_type, thrown_classes[i].name))
            return PH_THROWS_OTHER | thrown_classes[i].flag;
    return PH_THROWS_OTHER;
}

uint32_t ph_surely_caught(const ph_type *catch_type)
{
    uint32_t caught = ph_caught_by_name(catch_type);
    return caught == PH_THROWS ? caught : caught & ~(uint32_t)PH_THROWS_OTHER;
}

const char *ph_thrown_class_name(uint32_t flags)
{
    for (size_t i = 0; i < PH_COUNT(thrown_classes); i++)
        if (flags & thrown_classes[i].flag)
            return thrown_classes[i].name;
    return NULL;
}

const char *ph_rel_name(ph_rel rel)
{
    static const char *const orderings[] = {"never",     "<",  "==",  "<=",  ">",  "!=",  ">=",  "ordered",
                                            "unordered", "<?", "==?", "<=?", ">?", "!=?", ">=?", "any"};
    static const char *const others[] = {"instanceof", "!instanceof", "equals", "!equals", "matches no case"};
    return ph_is_ordering(rel) ? orderings[rel] : others[rel / PH_INSTANCEOF - 1];
}
