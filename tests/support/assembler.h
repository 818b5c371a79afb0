/* Class files from text, for the shapes that javac never writes. It makes no stack maps and checks nothing
 * that the format can express, so it makes malformed code as readily as sound code.
 *
 * The text is words between white space; `//` starts a comment. A word in quotes may hold anything, with the
 * escapes \n, \", \\, \uXXXX and \xXX (one raw byte).
 *
 *     FLAGS class NAME, FLAGS interface NAME    starts a class; until the first, it is `public class Test`
 *     extends TYPE, implements TYPE, source FILE, version MAJOR    the default version is 49
 *     smap TEXT                                 its SourceDebugExtension
 *     identityless                              makes it a value class of JEP 401
 *     FLAGS field NAME DESCRIPTOR [= CONSTANT]
 *     FLAGS method NAME DESCRIPTOR              has code unless it is abstract or native
 *
 * FLAGS are words such as `public static`. In a method:
 *
 *     iload 300  iinc 2 -1  bipush 7  goto end  short forms, `wide` and ldc_w are chosen as needed
 *     wide iload 1                              forces the wide form
 *     end:                                      a label
 *     CONSTANT, ldc CONSTANT                    pushes it in the shortest way, or from the pool
 *     getfield MEMBER, invokestatic MEMBER      `invokestatic itf MEMBER` names an interface's method
 *     invokedynamic NAME DESCRIPTOR BOOTSTRAP
 *     new TYPE, newarray int, multianewarray [[I 2
 *     tableswitch LOW DEFAULT a,b,c             lookupswitch DEFAULT 1=a,5=b    `-` for no cases
 *     init TYPE                                 calls the constructor without arguments
 *     raw c4ff                                  these bytes
 *     try FROM TO HANDLER TYPE                  a row of the exception table; `any` catches all
 *     var NAME DESCRIPTOR FROM TO SLOT          a row of LocalVariableTable
 *     line NUMBER                               a row of LineNumberTable, from here on
 *     stack WORDS, locals SLOTS                 by default there are enough of both
 *
 *     TYPE       an internal name. Without a `/`, it is in java/lang unless the text declares it
 *     MEMBER     TYPE.NAME DESCRIPTOR, or NAME DESCRIPTOR in the current class
 *     CONSTANT   7  7L  7.0F  -0.0D  NaNF  InfinityD  "text"  TYPE.class  methodtype DESCRIPTOR
 *                handle KIND MEMBER, where KIND is a mnemonic or `newinvokespecial`
 *                dynamic NAME DESCRIPTOR BOOTSTRAP
 *     BOOTSTRAP  MEMBER { CONSTANT... }, a static method and its arguments
 *
 * Wherever a label is wanted, @12 stands for that bytecode index.
 */
#ifndef PHIAL_TESTS_SUPPORT_ASSEMBLER_H
#define PHIAL_TESTS_SUPPORT_ASSEMBLER_H

#include <phial/vector.h>

typedef struct assembled_class {
    const char *name; /* internal, in modified UTF-8 */
    ph_bytes bytes;
} assembled_class;

typedef PH_VECTOR(assembled_class) assembled_classes;

/* The classes of the text, in its order, owned by the arena. A mistake in the text fails the test. */
assembled_classes assemble(ph_arena *arena, const char *source);

#endif
