/* The table behind phial/resource_api.h. In a list of names, a final * stands for any ending. */
#include <phial/hierarchy.h>
#include <phial/resource_api.h>
#include <phial/text.h>

typedef struct row {
    ph_resource_role role;
    const char *const *names, *const *owners;
    const char *const *descriptors; /* NULL for any */
} row;

#define A_FILE "(Ljava/io/File;*", "(Ljava/nio/file/Path;*"
#define A_FILE_OR_ITS_NAME A_FILE, "(Ljava/lang/String;*"

/* The first row that fits counts. */
static const row rows[] = {
    {PH_OPENS_RESOURCE, PH_ONE_OF("<init>"),
     PH_ONE_OF("java/io/FileInputStream", "java/io/FileOutputStream", "java/io/FileReader",
               "java/io/FileWriter", "java/io/RandomAccessFile", "java/io/PrintStream", "java/io/PrintWriter",
               "java/util/Formatter", "java/util/zip/ZipFile"),
     PH_ONE_OF(A_FILE_OR_ITS_NAME)},
    {PH_OPENS_RESOURCE, PH_ONE_OF("<init>"), PH_ONE_OF("java/util/Scanner"), PH_ONE_OF(A_FILE)},
    {PH_OPENS_RESOURCE, PH_ONE_OF("<init>"),
     PH_ONE_OF("java/net/Socket", "java/net/ServerSocket", "java/net/DatagramSocket"),
     PH_ONE_OF("(I*", "(Ljava/lang/String;I*", "(Ljava/net/InetAddress;I*")},
    {PH_OPENS_RESOURCE,
     PH_ONE_OF("newInputStream", "newOutputStream", "newBuffered*", "newByteChannel", "newDirectoryStream",
               "lines", "list", "walk", "find"),
     PH_ONE_OF("java/nio/file/Files")},
    {PH_OPENS_RESOURCE, PH_ONE_OF("open", "accept"),
     PH_ONE_OF("java/nio/channels/Channel", "java/nio/channels/Selector", "java/net/ServerSocket"),
     PH_ONE_OF("()L*", "(Ljava/nio/file/Path;*", "(Ljava/net/*")},
    {PH_OPENS_RESOURCE, PH_ONE_OF("openStream"), PH_ONE_OF("java/net/URL")},
    {PH_OPENS_RESOURCE, PH_ONE_OF("getResourceAsStream", "getSystemResourceAsStream"),
     PH_ONE_OF("java/lang/Class", "java/lang/ClassLoader", "java/lang/Module")},
    {PH_OPENS_RESOURCE, PH_ONE_OF("getConnection"),
     PH_ONE_OF("java/sql/DriverManager", "javax/sql/DataSource")},
    {PH_OPENS_STATEMENT, PH_ONE_OF("createStatement", "prepareStatement", "prepareCall"),
     PH_ONE_OF("java/sql/Connection")},
    {PH_CLOSES_RESOURCE, PH_ONE_OF("close"), PH_ONE_OF("java/lang/AutoCloseable")},
    {PH_TESTS_CLOSED, PH_ONE_OF("isClosed"), PH_ONE_OF("java/lang/AutoCloseable")},
    {PH_TESTS_OPEN, PH_ONE_OF("isOpen"), PH_ONE_OF("java/lang/AutoCloseable")},
    {PH_TESTS_CLOSED, PH_ONE_OF("isNull"), PH_ONE_OF("java/util/Objects")},
    {PH_TESTS_OPEN, PH_ONE_OF("nonNull"), PH_ONE_OF("java/util/Objects")},
    {PH_TESTS_OPEN, PH_ONE_OF("isHeldByCurrentThread", "isLocked"),
     PH_ONE_OF("java/util/concurrent/locks/Lock")},
    {PH_SHARES_RESOURCE, PH_ONE_OF("asDoubleStream", "asLongStream", "boxed", "flatMapTo*", "mapTo*"),
     PH_ONE_OF("java/util/stream/BaseStream")},
    {PH_SHARES_RESOURCE, PH_ONE_OF("getChannel", "socket"), PH_ONE_OF("java/io/Closeable")},
    {PH_SHARES_RESOURCE, PH_ONE_OF("getInputStream", "getOutputStream"), PH_ONE_OF("java/net/Socket")},
    {PH_NEEDS_OPEN, PH_ONE_OF("read*", "write*", "skip*", "seek", "transfer*", "available", "newLine"),
     PH_ONE_OF("java/io/InputStream", "java/io/OutputStream", "java/io/Reader", "java/io/Writer",
               "java/io/RandomAccessFile", "java/nio/channels/Channel")},
    {PH_NEEDS_OPEN, PH_ONE_OF("print*"), PH_ONE_OF("java/io/PrintStream", "java/io/PrintWriter")},
    {PH_NEEDS_OPEN, PH_ONE_OF("next*", "hasNext*"), PH_ONE_OF("java/util/Scanner")},
    {PH_NEEDS_OPEN, PH_ONE_OF("entries", "getEntry", "getJarEntry", "getInputStream", "size"),
     PH_ONE_OF("java/util/zip/ZipFile")},
    {PH_NEEDS_OPEN, PH_ONE_OF("execute*", "commit", "rollback"),
     PH_ONE_OF("java/sql/Statement", "java/sql/Connection")},
    {PH_BORROWS_RESOURCE, PH_ONE_OF("load", "store", "storeToXML"),
     PH_ONE_OF("java/util/Properties", "java/security/KeyStore")},
    {PH_BORROWS_RESOURCE, PH_ONE_OF("copy"), PH_ONE_OF("java/nio/file/Files")},
    {PH_BORROWS_RESOURCE, PH_ONE_OF("<init>", "read", "write"),
     PH_ONE_OF("java/util/jar/Manifest", "javax/imageio/ImageIO")},
    {PH_BORROWS_RESOURCE, PH_ONE_OF("generateC*"), PH_ONE_OF("java/security/cert/CertificateFactory")},
    {PH_ACQUIRES_LOCK, PH_ONE_OF("lock", "lockInterruptibly", "tryLock"),
     PH_ONE_OF("java/util/concurrent/locks/Lock")},
    {PH_RELEASES_LOCK, PH_ONE_OF("unlock"), PH_ONE_OF("java/util/concurrent/locks/Lock")},
    {PH_ENDS_PROCESS, PH_ONE_OF("exit", "halt"), PH_ONE_OF("java/lang/System", "java/lang/Runtime")},
};

static bool lies_below(ph_program *program, const ph_type *type, const char *name)
{
    return type->sort == PH_TYPE_CLASS &&
           ph_is_subtype(program, type, ph_type_named(ph_program_universe(program), ph_string_of(name))) ==
               PH_YES;
}

ph_resource_role ph_resource_role_of(ph_program *program, const ph_method_ref *callee)
{
    for (const row *r = rows; r < rows + PH_COUNT(rows); r++) {
        if (!ph_is_listed(callee->name, r->names) ||
            (r->descriptors && !ph_is_listed(callee->signature->descriptor, r->descriptors)))
            continue;
        for (const char *const *owner = r->owners; *owner; owner++)
            if (lies_below(program, callee->owner, *owner))
                return r->role;
    }
    return PH_NO_RESOURCE_ROLE;
}

bool ph_may_have_resource_role(const char *name)
{
    for (const row *r = rows; r < rows + PH_COUNT(rows); r++)
        if (ph_is_listed(name, r->names))
            return true;
    return false;
}

bool ph_is_closeable(ph_program *program, const ph_type *type)
{
    return lies_below(program, type, "java/lang/AutoCloseable");
}

bool ph_is_formal_exception(const ph_type *type)
{
    return ph_is_listed(type->name, PH_ONE_OF("java/io/UnsupportedEncodingException",
                                              "java/lang/CloneNotSupportedException",
                                              "java/security/NoSuchAlgorithmException"));
}
