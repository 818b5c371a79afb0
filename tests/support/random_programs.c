/* A grammar, expanded at random. In its productions:
 *
 *     $X      the nonterminal X
 *     %a      a label of this expansion; and %1 or %2, a local slot of its own
 *     %+a     offers the label to the jumps nested in this expansion; and %! hides those offered so far
 *     %>      one of the labels on offer
 *     %P      the program's class
 *     $H      a call to the helper method, or in the helper itself a negation
 *
 * Each local keeps one type, so that any jump verifies: 0 is the argument, 1 a hash of all that was computed,
 * and 2 the fuel, which every jump that may go backwards spends. A statement starts and ends on an empty
 * stack.
 */
#include "random_programs.h"

#include "random.h"

enum { MOST_DEPTH = 24, MOST_TARGETS = 8 * MOST_DEPTH, FIRST_OWN_SLOT = 24 };

#define FOLD " iload 1 31 imul iadd istore 1 "
#define SPEND " iinc 2 -1 iload 2 "
#define BUILDER(operand, type)                                                                               \
    " " operand " invokevirtual StringBuilder.append (" type ")Ljava/lang/StringBuilder; "

/* `leaves` lead to no recursion, and are taken once the budget is spent. Both lists end with NULL. */
typedef struct rule {
    const char *const *leaves, *const *others;
} rule;

#define ONE_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

static const rule rules[128] = {
    /* Slots, constants and mnemonics. */
    ['i'] = {ONE_OF("0", "3", "4", "5")},
    ['j'] = {ONE_OF("6", "8")},
    ['f'] = {ONE_OF("10", "11")},
    ['d'] = {ONE_OF("12", "14")},
    ['a'] = {ONE_OF("16", "17")},
    ['k'] = {ONE_OF("0", "1", "-1", "2", "3", "5", "7", "31", "32", "-128", "255", "65535", "2147483647",
                    "-2147483648")},
    ['o'] = {ONE_OF("iadd", "isub", "imul", "idiv", "irem", "iand", "ior", "ixor", "ishl", "ishr", "iushr")},
    ['p'] = {ONE_OF("ladd", "lsub", "lmul", "ldiv", "lrem", "land", "lor", "lxor")},
    ['q'] = {ONE_OF("fadd", "fsub", "fmul", "fdiv", "frem")},
    ['r'] = {ONE_OF("dadd", "dsub", "dmul", "ddiv", "drem")},
    ['z'] = {ONE_OF("ifeq", "ifne", "iflt", "ifge", "ifgt", "ifle")},
    ['b'] = {ONE_OF("ifeq", "ifne")},
    ['c'] = {ONE_OF("if_icmpeq", "if_icmpne", "if_icmplt", "if_icmpge", "if_icmpgt", "if_icmple")},
    ['t'] = {ONE_OF("Node", "Leaf", "Shape", "Pair", "String", "Integer", "Comparable", "[I",
                    "[Ljava/lang/Object;", "RuntimeException")},
    ['x'] = {ONE_OF("any", "Throwable", "Exception", "RuntimeException", "RuntimeException",
                    "ArithmeticException", "NullPointerException", "ClassCastException",
                    "IndexOutOfBoundsException", "ArrayStoreException", "NegativeArraySizeException",
                    "java/io/IOException", "Error", "LinkageError")},
    ['m'] = {ONE_OF("", "", "1 isub", "1 iadd", "$k $o", "$L irem", "$L 1 isub iand")},
    ['L'] = {ONE_OF("aload 19 arraylength")},
    ['n'] = {ONE_OF("iload $i 3 iand", "0", "1", "2", "3"), ONE_OF("$I 3 iand", "$I 5 irem")},

    /* Expressions: int, long, float, double, Object, Node, Pair, String and int[]. */
    ['I'] = {ONE_OF("iload $i", "iload $i", "iload 0", "$k", "getstatic count I"),
             ONE_OF(
                 "$I $I $o", "$I $I $o", "$I $k $o", "$I ineg", "$I i2b", "$I i2c", "$I i2s", "$J l2i",
                 "$F f2i", "$D d2i", "$J $J lcmp", "$F $F fcmpl", "$D $D dcmpg",
                 "$C %a $I goto %b %a: $I %b:", "$I dup istore $i", "iload $i iinc $i -3", "$I $I swap isub",
                 "$I $I dup_x1 isub imul", "$Y $n iaload", "$Y arraylength", "$Y $n $I dup_x2 iastore", "$E",
                 "$A instanceof $t", "$N getfield Node.number I", "$N getfield Node.small B",
                 "$N $I invokevirtual Node.mix (I)I", "$N invokeinterface Shape.sides ()I",
                 "$P getfield Pair.first I", "$P invokevirtual Pair.sum ()I", "$V invokevirtual Span.low ()B",
                 "$V getfield Span.inner LPair; getfield Pair.first I", "$T invokevirtual String.length ()I",
                 "$T $n invokevirtual String.charAt (I)C", "$T invokevirtual String.hashCode ()I",
                 "$A checkcast Integer invokevirtual Integer.intValue ()I", "$I $H",
                 "$I invokestatic Node.narrow (I)S")},
    ['E'] = {ONE_OF("aload 22 $n baload", "aload 23 $n caload"),
             ONE_OF("2 newarray boolean dup 1 $I bastore 1 baload",
                    "1 newarray short dup 0 $I sastore 0 saload",
                    "$n $n multianewarray [[I 2 $n aaload arraylength",
                    "$F invokestatic Float.floatToIntBits (F)I", "$I $I invokestatic Math.max (II)I")},
    ['J'] = {ONE_OF("lload $j", "lload $j", "0L", "-1L", "4294967297L", "-9223372036854775808L"),
             ONE_OF("$J $J $p", "$J $J $p", "$J $I lshl", "$J $I lshr", "$J $I lushr", "$J lneg", "$I i2l",
                    "$F f2l", "$D d2l", "$C %a $J goto %b %a: $J %b:", "$J dup2 lstore $j",
                    "$N $J dup2_x1 putfield Node.wide J", "$N getfield Node.wide J",
                    "$P getfield Pair.second J", "2 newarray long dup $n $J lastore 1 laload",
                    "$D invokestatic Double.doubleToLongBits (D)J")},
    ['F'] = {ONE_OF("fload $f", "fload $f", "0.0F", "-0.0F", "1.5F", "NaNF", "3.0E9F", "1.0E-44F"),
             ONE_OF("$F $F $q", "$F fneg", "$I i2f", "$J l2f", "$D d2f",
                    "$C %a $F goto %b %a: $F %b:", "2 newarray float dup $n $F fastore 0 faload")},
    ['D'] = {ONE_OF("dload $d", "dload $d", "0.0D", "-0.0D", "0.1D", "NaND", "InfinityD", "-1.0E19D"),
             ONE_OF("$D $D $r", "$D dneg", "$I i2d", "$J l2d", "$F f2d", "$C %a $D goto %b %a: $D %b:",
                    "4 newarray double $n $D dup2_x2 dastore", "$D $D dup2_x2 dsub dmul")},
    ['A'] = {ONE_OF("aload $a", "aload $a", "aload 18", "aload 20", "aconst_null"),
             ONE_OF("$N", "$T", "$Y", "$P", "$I invokestatic Integer.valueOf (I)Ljava/lang/Integer;",
                    "$C %a $A goto %b %a: $A %b:", "aload 21 $n aaload", "$A checkcast $t",
                    "$A dup astore $a", "$P getfield Pair.name Ljava/lang/Object;",
                    "getstatic kept Ljava/lang/Object;", "aload 21")},
    ['N'] = {ONE_OF("aload 18", "aload 18", "new Node dup init Node", "new Leaf dup init Leaf"),
             ONE_OF("aload 18", "$A checkcast Node", "$N getfield Node.next LNode;",
                    "$C %a $N goto %b %a: $N %b:")},
    ['P'] = {ONE_OF(
                 "new Pair dup iload $i lload $j aload 20 invokespecial Pair.<init> (IJLjava/lang/Object;)V"),
             ONE_OF("new Pair dup $I $J $A invokespecial Pair.<init> (IJLjava/lang/Object;)V",
                    "new Triple dup $I $T invokespecial Triple.<init> (ILjava/lang/Object;)V",
                    "$C %a $P goto %b %a: $P %b:", "$A checkcast Pair")},
    ['V'] = {ONE_OF("new Span dup iload $i iload $i invokespecial Span.<init> (II)V"),
             ONE_OF("new Span dup $I $I invokespecial Span.<init> (II)V",
                    "$C %a $V goto %b %a: $V %b:", "$C %a $V goto %b %a: aconst_null %b:")},
    ['T'] = {ONE_OF("aload 20", "aload 20", "\"\"", "\"ab\"", "\"1\"", "\"caf\\u00e9\\u4e16\""),
             ONE_OF(
                 "$I invokestatic String.valueOf (I)Ljava/lang/String;", "$A checkcast String",
                 "$T $n invokevirtual String.substring (I)Ljava/lang/String;",
                 "$T \"b\" invokevirtual String.concat (Ljava/lang/String;)Ljava/lang/String;",
                 "$C %a $T goto %b %a: $T %b:", "Leaf.class invokevirtual Class.getName ()Ljava/lang/String;",
                 "new StringBuilder dup init StringBuilder" BUILDER("$J", "J")
                     BUILDER("$I i2c", "C") "invokevirtual StringBuilder.toString ()Ljava/lang/String;")},
    ['Y'] = {ONE_OF("aload 19"), ONE_OF("aload 19", "aload 19", "$n newarray int", "$A checkcast [I",
                                        "$Y invokevirtual [I.clone ()Ljava/lang/Object; checkcast [I")},

    /* A condition ends in a branch that lacks its label. */
    ['C'] =
        {ONE_OF("iload $i $z", "iload $i $k $c", "iload $i iload $i $c", "aload $a ifnull",
                "aload $a instanceof $t $b", "lload $j lload $j lcmp $z", "fload $f fload $f fcmpg $z",
                "dload $d 0.0D dcmpl $z"),
         ONE_OF(
             "$I $z", "$I $I $c", "$k iload $i $c", "$J $J lcmp $z", "fload $f $F fcmpl $z",
             "$D dload $d dcmpg $z", "lload $j $J lcmp $k $c", "$A ifnonnull", "aload 18 ifnull",
             "$A $A if_acmpeq", "aload $a $N if_acmpne", "$A instanceof $t $b",
             "aload 20 $A invokevirtual String.equals (Ljava/lang/Object;)Z $b",
             "aload $a $T invokestatic java/util/Objects.equals (Ljava/lang/Object;Ljava/lang/Object;)Z $b")},

    /* Statements: simple ones, those that jump or fail, and compound ones. */
    ['s'] = {ONE_OF(("$I" FOLD), "$I istore $i", "$I istore $i", "iinc $i 1", "iinc $i -200", "$J lstore $j",
                    "$F fstore $f", "$D dstore $d", "$A astore $a", "$N astore 18", "$Y astore 19",
                    "$T astore 20", "$I pop", "$J pop2", "$I putstatic count I",
                    "$A putstatic kept Ljava/lang/Object;", "$Y $n $I iastore", "aload 21 $n $A aastore",
                    "aload 22 $n $I bastore", "aload 23 $n $I castore", "$N $I putfield Node.number I",
                    "$N $I putfield Node.small B", "$N $N putfield Node.next LNode;",
                    "iload 3 iload 4 iload 5 istore 4 istore 3 istore 5", "lload 6 lload 8 lstore 6 lstore 8",
                    "$C %a $G %a:", "$C %a $G %a:", "$C %a $U %a:")},
    ['G'] = {ONE_OF(SPEND "ifgt %>")},
    ['U'] = {ONE_OF("$I iload 1 ixor ireturn", "new java/io/IOException dup init java/io/IOException athrow",
                    "$A checkcast Throwable athrow", "aconst_null astore 18", "4 anewarray String astore 21",
                    "$K", "$K", "aload 19 monitorexit")},
    ['K'] = {ONE_OF("getstatic absent I istore $i", "aload $a instanceof no/Such istore $i",
                    "getstatic %PBroken.value I istore $i", "new Shape pop")},
    ['B'] = {ONE_OF("$s"), ONE_OF("$S", "$S $S", "$S $S $S")},
    ['S'] = {ONE_OF("$s"),
             ONE_OF("$s", "$s", "$C %a $B %a:", "$C %a $B goto %b %a: $B %b:",
                    /* Loops, the last two with several entries. */
                    "%+a %+b %a:" SPEND "ifle %b $C %b $B goto %a %b:",
                    "%+a %+b %a: $B" SPEND "ifle %b $C %a %b:",
                    "0 istore %1 %a: iload %1 $n if_icmpge %b $B iload %1" FOLD "iinc %1 1 goto %a %b:",
                    "aload 19 astore %2 $n istore %1 %a:" SPEND "ifle %b iload %1 $L $c %b "
                    "aload %2 iload %1 $m iaload" FOLD "$B iload %1 $n iadd istore %1 goto %a %b:",
                    "aload 19 astore %2 $L $m istore %1 %a:" SPEND "ifle %b iload %1 iflt %b "
                    "aload %2 iload %1 $m iaload" FOLD "$s aload 19 astore %2 iinc %1 -1 goto %a %b:",
                    "$C %b %a: $B %b: $B" SPEND "ifle %c $C %a %c:",
                    "%+a %+b %+c $n lookupswitch %a 1=%b,2=%c %a: $B $G %b: $B $G %c: $B $G",
                    /* Switches. */
                    "%+d iload $i tableswitch 0 %c %a,%b,%a,%d %a: $B %b: $B goto %d %c: $B %d:",
                    "$I lookupswitch %b -1=%a,3=%b,7=%c,255=%a %a: $B goto %c %b: $B %c:",
                    /* Handlers: plain, two for one range, and one that normal flow enters. */
                    "%a: nop $B %b: goto %d %c: astore $a 3" FOLD "$B %d: try %a %b %c $x",
                    "%a: nop $B %b: goto %d %c: pop $I" FOLD "%d: try %a %b %c any",
                    "%a: nop $B %b: goto %e %c: pop $B goto %e %d: instanceof Error" FOLD
                    "%e: try %a %b %c $x try %a %d %d $x",
                    "%a: nop $B %b: aconst_null %c: astore $a try %a %b %c $x",
                    "%a: $K %b: goto %d %c: pop 5" FOLD "%d: try %a %b %c LinkageError",
                    /* finally, in line and as a subroutine; and synchronized. */
                    "%a: nop $B %b: $s goto %d %c: astore %1 $s aload %1 athrow %d: try %a %b %c any",
                    "%a: nop $B %b: jsr %d goto %e %c: astore %1 jsr %d aload %1 athrow "
                    "%! %d: astore %2 $B ret %2 %e: try %a %b %c any",
                    "jsr %a $s jsr %a goto %b %! %a: astore %1 $B ret %1 %b:",
                    "%! aload 22 monitorenter %a: $I" FOLD "aload 22 monitorexit %b: goto %d "
                    "%c: aload 22 monitorexit athrow %d: try %a %b %c any")},

    /* A method's body. Most of its parts go on after an exception, so that the rest is reached. */
    ['W'] = {ONE_OF("%a: nop $S $S %b: goto %d %c: invokevirtual Object.getClass ()Ljava/lang/Class; "
                    "invokevirtual Class.getName ()Ljava/lang/String; invokevirtual String.length ()I" FOLD
                    "%d: try %a %b %c Throwable")},
    ['M'] = {ONE_OF("1 istore 1 24 istore 2 iload 0 3 imul istore 3 $k istore 4 iload 0 istore 5 "
                    "iload 0 i2l lstore 6 -77L lstore 8 iload 0 i2f fstore 10 2.5F fstore 11 "
                    "iload 0 i2d dstore 12 0.25D dstore 14 new Leaf dup init Leaf dup astore 16 astore 18 "
                    "\"ab\" dup astore 17 astore 20 4 newarray int astore 19 4 anewarray Object astore 21 "
                    "4 newarray byte astore 22 4 newarray char astore 23 "
                    "$W $W $W $S $W iload 3" FOLD "iload 4" FOLD "iload 5" FOLD
                    "lload 6 lload 8 lxor dup2 32 lushr lxor l2i" FOLD
                    "fload 10 fload 11 fsub invokestatic Float.floatToIntBits (F)I" FOLD
                    "dload 12 dload 14 dsub d2f invokestatic Float.floatToIntBits (F)I" FOLD
                    "aload 19 invokestatic java/util/Arrays.hashCode ([I)I" FOLD "aload 16 instanceof $t" FOLD
                    "aload 17 ifnull %a iinc 1 1 %a: iload 1 ireturn")},
};

static const char common_classes[] =
    "public abstract interface Shape  public abstract method sides ()I "
    "public class Node implements Shape  field number I  field small B  field wide J  field next LNode; "
    "  method <init> ()V  aload 0 init Object return "
    "  public method sides ()I  aload 0 getfield number I ireturn "
    "  method mix (I)I  aload 0 dup getfield number I iload 1 iadd dup_x1 putfield number I ireturn "
    "  static method narrow (I)S  iload 0 ireturn "
    "public class Leaf extends Node "
    "  method <init> ()V  aload 0 init Node aload 0 aload 0 putfield Node.next LNode; return "
    "  method mix (I)I  aload 0 60 iload 1 idiv invokespecial Node.mix (I)I ireturn "
    "public class Pair  final field first I  final field second J  final field name Ljava/lang/Object; "
    "  method <init> (IJLjava/lang/Object;)V  aload 0 init Object  aload 0 iload 1 putfield first I "
    "    aload 0 lload 2 putfield second J  aload 0 aload 4 "
    "    invokestatic java/util/Objects.requireNonNull (Ljava/lang/Object;)Ljava/lang/Object; "
    "    putfield name Ljava/lang/Object; return "
    "  method sum ()I  aload 0 getfield first I aload 0 getfield second J l2i iadd ireturn "
    "public final class Triple extends Pair  final field third I "
    "  method <init> (ILjava/lang/Object;)V  aload 0 iload 1 5L aload 2 "
    "    invokespecial Pair.<init> (IJLjava/lang/Object;)V  aload 0 100 iload 1 irem putfield third I return "
    "  method sum ()I  aload 0 getfield third I ireturn "
    "public final class Span  final field low B  final field inner LPair; "
    "  method low ()B  aload 0 getfield low B ireturn "
    "  method <init> (II)V  aload 0 init Object  iload 1 iload 2 if_icmpgt backwards "
    "    from: aload 0 iload 1 putfield low B  aload 0 new Triple dup iload 2 \"s\" "
    "    invokespecial Triple.<init> (ILjava/lang/Object;)V putfield inner LPair; to: return "
    "    backwards: aload 0 iload 2 putfield low B  iload 2 ifge done  aconst_null athrow "
    "    failed: pop  aload 0 -1 putfield low B  done: return  try from to failed ArithmeticException\n";

typedef struct generator {
    ph_text *text;
    uint64_t state;
    uint32_t seed, expansions;
    bool may_call;
    struct {
        uint32_t expansion;
        char letter;
    } targets[MOST_TARGETS];
    uint32_t first_target, target_count;
} generator;

static const char *pick(generator *g, const char *const *choices)
{
    uint32_t count = 0;
    while (choices[count])
        count++;
    return choices[random_below(&g->state, count)];
}

/* Without a label on offer, a jump goes to the next instruction. */
static void put_target(generator *g)
{
    uint32_t count = g->target_count - g->first_target;
    uint32_t at = count ? g->first_target + random_below(&g->state, count) : 0;
    if (count)
        ph_put_format(g->text, "%c%u", g->targets[at].letter, g->targets[at].expansion);
    else
        ph_put_format(g->text, "next%u next%u:", g->expansions, g->expansions);
}

/* Returns the last character that it used. */
static const char *put_directive(generator *g, const char *at, uint32_t expansion, uint32_t depth)
{
    switch (*at) {
    case '+':
        g->targets[g->target_count].expansion = expansion;
        g->targets[g->target_count++].letter = *++at;
        break;
    case '!': g->first_target = g->target_count; break;
    case '>': put_target(g); break;
    case 'P': ph_put_format(g->text, "P%u", g->seed); break;
    case '1':
    case '2': ph_put_int(g->text, FIRST_OWN_SLOT + 2 * depth + (*at - '1')); break;
    default: ph_put_format(g->text, "%c%u", *at, expansion);
    }
    return at;
}

/* NOLINTNEXTLINE(misc-no-recursion): past MOST_DEPTH / 2 it takes only leaves, which soon end. */
static void expand(generator *g, char symbol, uint32_t depth)
{
    if (symbol == 'H') {
        ph_put(g->text, g->may_call ? "invokestatic helper (I)I" : "ineg");
        return;
    }
    const rule *r = &rules[(int)symbol];
    bool is_statement = symbol == 'S' || symbol == 'B';
    bool grows = r->others && depth < MOST_DEPTH / 2 &&
                 (is_statement ? random_below(&g->state, 9) >= depth : random_below(&g->state, 100) < 42);
    uint32_t expansion = g->expansions++;
    uint32_t first_target = g->first_target;
    uint32_t target_count = g->target_count;
    for (const char *at = pick(g, grows ? r->others : r->leaves); *at; at++) {
        if (*at == '$')
            expand(g, *++at, depth + 1);
        else if (*at == '%')
            at = put_directive(g, at + 1, expansion, depth);
        else
            ph_put_char(g->text, *at);
    }
    g->first_target = first_target;
    g->target_count = target_count;
    if (is_statement)
        ph_put_char(g->text, '\n');
}

void put_random_programs(ph_text *text, uint32_t first_seed, uint32_t count)
{
    ph_put(text, common_classes);
    for (uint32_t seed = first_seed; seed < first_seed + count; seed++) {
        generator g = {text, (seed + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15), seed};
        ph_put_format(
            text,
            "class P%uBroken  static field value I  static method <clinit> ()V  1 0 idiv pop return\n"
            "public class P%u  static field count I  static field kept Ljava/lang/Object;\n"
            "static method helper (I)I\n",
            seed, seed);
        expand(&g, 'M', 0);
        g.may_call = true;
        ph_put(text, "\npublic static method run (I)I\n");
        expand(&g, 'M', 0);
        ph_put_char(text, '\n');
    }
}
