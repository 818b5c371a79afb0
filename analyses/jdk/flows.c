/* The table behind phial/library_flows.h. A flow is written as FROM, the letter of how it flows, and TO.
 *
 * An end is the number of an operand, $ for the last, * for each but the receiver, or r for the result. After
 * a dot comes its part: e for elements, k for keys, f for fields, a for the attribute that operand 1 names,
 * or the number of the operand that is its key. A row that begins with + is repeated for each pair of
 * operands. */
#include <phial/hierarchy.h>
#include <phial/library_flows.h>

#define MAPS PH_ONE_OF("java/util/Map", "java/util/Dictionary")
#define ENTRIES PH_ONE_OF("java/util/Map$Entry")
#define COLLECTIONS PH_ONE_OF("java/util/Collection")
#define BOXES                                                                                                \
    PH_ONE_OF("java/lang/ThreadLocal", "java/lang/ref/Reference", "java/util/Optional",                      \
              "java/util/concurrent/atomic/AtomicReference")
#define SEQUENCES                                                                                            \
    PH_ONE_OF("java/lang/Iterable", "java/util/Enumeration", "java/util/Iterator",                           \
              "java/util/concurrent/atomic/AtomicReferenceArray")
#define UTILITIES PH_ONE_OF("java/util/Arrays", "java/util/Collections")
#define BUILDERS PH_ONE_OF("java/lang/StringBuffer", "java/lang/StringBuilder")
#define INPUTS                                                                                               \
    PH_ONE_OF("java/io/DataInput", "java/io/InputStream", "java/lang/Readable",                              \
              "java/nio/channels/ReadableByteChannel")

/* The first row counts whose name fits, and one of whose owners is a supertype. Without owners, any class
 * fits. */
static const struct {
    const char *const *owners, *const *names;
    const char *flows;
} rows[] = {
    {MAPS, PH_ONE_OF("get", "remove"), "0.1>r"},
    {MAPS, PH_ONE_OF("getOrDefault", "getProperty"), "0.1>r 2>r"},
    {MAPS, PH_ONE_OF("put", "setProperty"), "0.1>r 1>0.k 2!0.1"},
    {MAPS, PH_ONE_OF("compute*", "merge"), "0.1>r r>0.1 1>0.k"},
    {MAPS, PH_ONE_OF("putIfAbsent", "replace"), "0.1>r 1>0.k $>0.1"},
    {MAPS,
     PH_ONE_OF("keySet", "keys", "descendingKeySet", "navigableKeySet", "propertyNames",
               "stringPropertyNames"),
     "0.k>r.e"},
    {MAPS, PH_ONE_OF("firstKey", "lastKey", "ceilingKey", "floorKey", "higherKey", "lowerKey"), "0.k>r"},
    {MAPS, PH_ONE_OF("values", "elements"), "0.e>r.e"},
    {MAPS, PH_ONE_OF("entrySet"), "0>r.e"},
    {MAPS, PH_ONE_OF("of", "entry"), "+0>r.k 1>r.0"},
    {MAPS, PH_ONE_OF("<init>", "putAll"), "*=0"},
    {MAPS, PH_ONE_OF("descendingMap", "headMap", "subMap", "tailMap", "firstEntry", "lastEntry"), "0>r"},
    {ENTRIES, PH_ONE_OF("getKey"), "0.k>r"},
    {ENTRIES, PH_ONE_OF("getValue", "setValue"), "0.e>r 1>0.e"},
    {NULL, PH_ONE_OF("getAttribute"), "0.a>r"},
    {NULL, PH_ONE_OF("setAttribute"), "1>0.k 2!0.a"},
    {NULL, PH_ONE_OF("getAttributeNames"), "0.k>r.e"},

    {BOXES, PH_ONE_OF("get", "getPlain", "orElseThrow"), "0.e>r"},
    {BOXES, PH_ONE_OF("orElse"), "0.e>r 1>r"},
    {BOXES, PH_ONE_OF("<init>", "set", "lazySet", "getAndSet", "compareAndSet"), "0.e>r *>0.e"},
    {BOXES, PH_ONE_OF("of", "ofNullable"), "0>r.e"},
    {SEQUENCES,
     PH_ONE_OF("add", "addElement", "addFirst", "addLast", "insertElementAt", "offer*", "push", "put*", "set",
               "setElementAt"),
     "0.e>r *>0.e"},
    {SEQUENCES,
     PH_ONE_OF("ceiling", "element", "elementAt", "first", "firstElement", "floor", "get", "getFirst",
               "getLast", "higher", "last", "lastElement", "lower", "next", "nextElement", "peek*", "poll*",
               "pop", "previous", "remove", "removeFirst", "removeLast", "take*"),
     "0.e>r"},
    {SEQUENCES,
     PH_ONE_OF("descending*", "elements", "headSet", "iterator", "listIterator", "reversed", "subList",
               "subSet", "tailSet"),
     "0>r"},
    {COLLECTIONS, PH_ONE_OF("addAll"), "*=0"},
    {COLLECTIONS, PH_ONE_OF("of"), "*>r.e *=r"},
    {COLLECTIONS, PH_ONE_OF("toArray"), "0=r 0=1 1>r"},
    {COLLECTIONS, PH_ONE_OF("drainTo"), "0=1"},
    {PH_ONE_OF("java/util/Collection", "java/util/Map", "java/util/Arrays"), PH_ONE_OF("copyOf*"), "0=r"},
    {PH_ONE_OF("java/util/Collection", "java/util/Map"), PH_ONE_OF("clear"), "0x0"},
    {COLLECTIONS, PH_ONE_OF("<init>"), "*=0"},

    {UTILITIES, PH_ONE_OF("asList", "checked*", "enumeration", "synchronized*", "unmodifiable*"), "0>r 0=0"},
    {UTILITIES, PH_ONE_OF("singletonMap"), "0>r.k 1>r.0"},
    {UTILITIES, PH_ONE_OF("nCopies", "singleton*"), "$>r.e"},
    {UTILITIES, PH_ONE_OF("addAll", "copy"), "1=0"},
    {UTILITIES, PH_ONE_OF("fill", "replaceAll"), "$>0.e"},
    {UTILITIES, PH_ONE_OF("list"), "0=r"},
    {PH_ONE_OF("java/lang/ProcessBuilder"), PH_ONE_OF("<init>", "command"), "*>0.e 0.e>r 0>r"},
    {PH_ONE_OF("java/lang/System"), PH_ONE_OF("arraycopy"), "0=2"},
    {PH_ONE_OF("java/util/Objects"), PH_ONE_OF("requireNonNull"), "0>r"},
    {PH_ONE_OF("java/lang/Class"), PH_ONE_OF("cast"), "1>r"},
    {PH_ONE_OF("java/lang/reflect/Array"), PH_ONE_OF("get*", "set*"), "0.e>r 2>0.e"},
    {PH_ONE_OF("java/lang/reflect/Field"), PH_ONE_OF("get", "set"), "1.f>r 2>1.f"},
    {NULL, PH_ONE_OF("clone"), "0=r"},

    {BUILDERS, PH_ONE_OF("setLength"), "0x0"},
    {PH_ONE_OF("java/lang/CharSequence"), PH_ONE_OF("getChars"), "0~3.e"},
    {INPUTS, PH_ONE_OF("read", "readFully", "readNBytes", "transferTo"), "0~1.e 0~r"},
    {PH_ONE_OF("java/nio/Buffer"), PH_ONE_OF("get"), "0~1.e 0~r"},
    {PH_ONE_OF("java/nio/ByteBuffer", "java/nio/CharBuffer"), PH_ONE_OF("wrap"), "0>r 0~r.e"},
    {PH_ONE_OF("java/nio/charset/CharsetDecoder", "java/nio/charset/CharsetEncoder"),
     PH_ONE_OF("decode", "encode"), "1~2.e 1~r.e"},
    {PH_ONE_OF("java/io/OutputStream", "java/io/Writer"), PH_ONE_OF("writeTo"), "0~1.e"},
    {PH_ONE_OF("java/util/zip/Deflater", "java/util/zip/Inflater"), PH_ONE_OF("deflate", "inflate"), "0~1.e"},
    {PH_ONE_OF("java/util/regex/Matcher"), PH_ONE_OF("appendReplacement", "appendTail"), "0~1.e 2~1.e 0>r"},
};

static bool is_below_any(ph_program *program, const ph_type *type, const char *const *names)
{
    for (; names && *names; names++)
        if (ph_is_subtype(program, type, ph_type_named(ph_program_universe(program), ph_string_of(*names))) ==
            PH_YES)
            return true;
    return !names;
}

typedef struct row_reader {
    const char *at;
    uint32_t operand_count, shift;
    uint32_t each; /* the operand that * stands for */
} row_reader;

static ph_flow_end read_end(row_reader *r)
{
    char letter = *r->at++;
    ph_flow_end end = {(uint16_t)(letter == 'r'   ? PH_RESULT_OPERAND
                                  : letter == '$' ? r->operand_count - 1
                                  : letter == '*' ? r->each
                                                  : (uint32_t)(letter - '0') + r->shift)};
    if (*r->at != '.')
        return end;
    letter = r->at[1];
    r->at += 2;
    end.part = letter == 'e'   ? PH_PART_ELEMENTS
               : letter == 'k' ? PH_PART_KEYS
               : letter == 'a' ? PH_PART_ATTRIBUTE
               : letter == 'f' ? PH_PART_FIELDS
                               : PH_PART_UNDER_KEY;
    end.key = end.part == PH_PART_UNDER_KEY ? (uint16_t)((uint32_t)(letter - '0') + r->shift)
                                            : end.part == PH_PART_ATTRIBUTE;
    return end;
}

static bool exists(ph_flow_end end, uint32_t operand_count)
{
    return (end.operand == PH_RESULT_OPERAND || end.operand < operand_count) &&
           (!end.key || end.key < operand_count);
}

/* A flow that names an operand which the overload lacks is left out. */
static void read_flows(row_reader r, uint32_t first_argument, ph_library_flows *flows, ph_arena *arena)
{
    for (const char *word = r.at; *word; word += strcspn(word, " "), word += *word == ' ')
        for (r.each = first_argument; r.each < (*word == '*' ? r.operand_count : first_argument + 1);
             r.each++) {
            r.at = word;
            ph_library_flow flow = {.from = read_end(&r)};
            flow.how = (unsigned char)*r.at++;
            flow.to = read_end(&r);
            if (exists(flow.from, r.operand_count) && exists(flow.to, r.operand_count))
                ph_push(arena, flows, flow);
        }
}

ph_library_flows ph_flows_of_library_call(ph_program *program, const ph_method_ref *callee, bool is_static,
                                          ph_arena *arena)
{
    ph_library_flows flows = {0};
    uint32_t count = callee->signature->parameter_count + !is_static;
    for (size_t i = 0; i < PH_COUNT(rows); i++) {
        if (!ph_is_listed(callee->name, rows[i].names) ||
            !is_below_any(program, callee->owner, rows[i].owners))
            continue;
        bool repeats = rows[i].flows[0] == '+';
        for (uint32_t shift = 0; shift < (repeats ? count : 1); shift += 2)
            read_flows((row_reader){rows[i].flows + repeats, count, shift}, !is_static, &flows, arena);
        break;
    }
    return flows;
}
