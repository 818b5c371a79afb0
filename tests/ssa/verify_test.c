/* Each case copies a sound IR, breaks one thing, and expects the verifier to name it. */
#include "support/fixture.h"
#include "support/random.h"
#include "support/test.h"

#include <phial/verify.h>

static const char source[] =
    "static method guarded (Ljava/lang/String;J)I  try t0 t1 caught RuntimeException\n"
    "        line 3 0 istore 3  aload 0 ifnull end\n"
    "t0:     line 4 aload 0 invokevirtual String.length ()I\n"
    "t1:     istore 3 goto end\n"
    "caught: pop -1 istore 3\n"
    "end:    iload 3 ireturn\n"
    "static method count (I)I\n"
    "        0 istore 1\n"
    "loop:   iload 1 iload 0 if_icmpge end  iinc 1 1 goto loop\n"
    "end:    iload 1 iload 0 idiv ireturn\n"
    "static method pick (I)I\n"
    "        iload 0 lookupswitch c 1=a,5=b  a: 7 ireturn  b: 8 ireturn  c: iload 0 ireturn\n"
    "static method diamond (I)I\n"
    "        iload 0 ifeq a  iload 0 ineg goto b  a: iload 0 i2b  b: 3 iadd ireturn\n"
    "method objects (J)V\n"
    "        aload 0 lload 1 putfield wide J  aload 0 getfield narrow I newarray int\n"
    "        String.class \"a\" \"b\" invokestatic use "
    "([ILjava/lang/Class;Ljava/lang/String;Ljava/lang/String;)V return\n"
    "static method twice ([I)I\n"
    "        aload 0 arraylength aload 0 arraylength iadd ireturn\n"
    "static method covered (I)I  try t0 t1 caught ArithmeticException\n"
    "t0:     1 iload 0 idiv t1: ireturn  caught: pop 0 ireturn\n";

/* A copy of an IR, with its tables open to change. */
typedef struct specimen {
    ph_ir ir;
    ph_record *records;
    ph_value *operands;
    ph_block_record *blocks;
    ph_edge_record *edges;
    ph_edge_label *labels;
    ph_edge *in_edges;
    ph_line *lines;
    ph_binding *bindings;
} specimen;

#define COPY(f, table, count) ph_copy(&(f)->arena, table, sizeof *(table) * (count))

static specimen *copy_of(fixture *f, const ph_ir *ir)
{
    specimen *s = ph_new(&f->arena, specimen, 1);
    s->ir = *ir;
    s->ir.records = s->records = COPY(f, ir->records, ir->value_count + 1);
    s->ir.operands = s->operands = COPY(f, ir->operands, ir->records[ir->value_count].first_operand);
    s->ir.blocks = s->blocks = COPY(f, ir->blocks, ir->block_count + 1);
    s->ir.edges = s->edges = COPY(f, ir->edges, ir->edge_count);
    s->ir.labels = s->labels = ir->labels ? COPY(f, ir->labels, ir->edge_count) : NULL;
    s->ir.in_edges = s->in_edges = COPY(f, ir->in_edges, ir->edge_count);
    s->ir.source.lines = s->lines = COPY(f, ir->source.lines, ir->source.line_count);
    s->ir.source.bindings = s->bindings = COPY(f, ir->source.bindings, ir->source.binding_count);
    return s;
}

static specimen *specimen_of(fixture *f, const char *method, unsigned pis)
{
    return copy_of(f, fixture_ir(f, ph_format(&f->arena, "Test.%s", method), pis));
}

static const char *complaint_about(fixture *f, const specimen *s)
{
    ph_error *error = ph_new(&f->arena, ph_error, 1);
    return ph_verify(&s->ir, &f->arena, error) ? "no complaint" : error->cause;
}

/* `damage` is an expression that changes the specimen `s`. */
#define assert_rejected(method, pis, damage, complaint)                                                      \
    do {                                                                                                     \
        specimen *s = specimen_of(*state, method, pis);                                                      \
        (void)(damage);                                                                                      \
        assert_contains(complaint_about(*state, s), complaint);                                              \
    } while (0)

static ph_value first(const specimen *s, ph_opcode op)
{
    return find_value(&s->ir, op, 0);
}

static ph_record *record(const specimen *s, ph_opcode op)
{
    return &s->records[first(s, op)];
}

static ph_value *operands(const specimen *s, ph_opcode op)
{
    return &s->operands[record(s, op)->first_operand];
}

/* The edges out of the block that holds the first such instruction. */
static ph_edge_record *edges_after(const specimen *s, ph_opcode op)
{
    return &s->edges[s->blocks[ph_block_of(&s->ir, first(s, op))].first_out];
}

static const ph_type *type_named(fixture *f, const char *name)
{
    return ph_type_named(ph_program_universe(f->program), ph_string_of(name));
}

/* Gives an edge another target, and keeps the tables of incoming edges right. */
static void redirect(specimen *s, ph_edge_record *edge, ph_block target)
{
    edge->to = target;
    uint32_t count = 0;
    ph_each_block(b, &s->ir) {
        s->blocks[b].first_in = count;
        ph_each_edge(e, &s->ir) {
            if (s->edges[e].to == b) {
                s->edges[e].position = (uint16_t)(count - s->blocks[b].first_in);
                s->in_edges[count++] = e;
            }
        }
    }
}

static void swap_first_in_edges(specimen *s, ph_block b)
{
    ph_edge *edges = &s->in_edges[s->blocks[b].first_in];
    ph_edge second = edges[1];
    edges[1] = edges[0];
    edges[0] = second;
    s->edges[edges[0]].position = 0;
    s->edges[edges[1]].position = 1;
}

static void broken_layout(void **state)
{
    assert_rejected("count", 0, s->ir.block_count = 2, "an entry, an exit and a block");
    assert_rejected("count", 0, s->ir.first_constant = 99, "the symbol table is out of range");
    assert_rejected("count", 0, s->ir.value_count--, "the blocks do not end with the values");
    assert_rejected("count", 0, s->ir.edge_count--, "the blocks do not cover the edges");
    assert_rejected("count", 0, s->blocks[2].first_instruction = 999, "b2: its ranges of values");
    assert_rejected("count", 0, s->blocks[2].first_in = 999, "b2: its ranges of edges");
    assert_rejected("count", 0, s->edges[1].from = 0, "edge 1: it is listed as leaving b1");
    assert_rejected("count", 0, s->edges[1].to = 99, "edge 1: its target does not exist");
    assert_rejected("count", 0, s->edges[1].kind = 7, "edge 1: its kind does not exist");
    assert_rejected("count", 0, s->edges[0].position = 1, "edge 0: its position is not 0");
    assert_rejected("count", 0, s->in_edges[0] = 1, "b1: incoming edge 0 does not enter it");
    assert_rejected("count", 0, record(s, PH_IADD)->op = 255, "its opcode does not exist");
    assert_rejected("count", 0, record(s, PH_IADD)->kind = 9, "its kind does not exist");
    assert_rejected("count", 0, record(s, PH_IADD)->first_operand = 999, "its range of operands");
    assert_rejected("count", 0, operands(s, PH_IADD)[1] = 999, "operand 1 does not exist");
    assert_rejected("count", 0, operands(s, PH_IADD)[0] = 0, "operand 0 does not exist");
    assert_rejected("count", 0, record(s, PH_IADD)->op = PH_PHI, "this phi stands among the instructions");
    assert_rejected("count", 0, record(s, PH_PHI)->op = PH_INT, "this int stands among the phis");
    assert_rejected("count", 0, record(s, PH_INT)->op = PH_PARAMETER,
                    "this parameter stands among the constants");
    assert_rejected("objects", 0, record(s, PH_GETFIELD)->as.field = NULL, "it names nothing");
    assert_rejected("guarded", 0, record(s, PH_CATCH)->as.on_edge.edge = 0, "its edge is out of order");
}

static void broken_control(void **state)
{
    assert_rejected("count", 0, redirect(s, edges_after(s, PH_IADD), PH_ENTRY), "an edge leads to the entry");
    assert_rejected("count", 0, redirect(s, s->edges, 2), "the entry must lead to b1 alone");
    assert_rejected("count", 0, record(s, PH_IDIV)->op = PH_IF, "a terminator must end its block");
    assert_rejected("count", 0, edges_after(s, PH_IF)->kind = PH_EDGE_NOT_TAKEN, "an if needs a taken edge");
    assert_rejected("count", 0, edges_after(s, PH_IADD)->kind = PH_EDGE_TAKEN, "must be a fall");
    assert_rejected("count", 0, record(s, PH_RETURN)->op = PH_ATHROW, "does not account for edge");
    assert_rejected("count", 0, redirect(s, edges_after(s, PH_IADD), ph_exit(&s->ir)),
                    "only if the block returns");
    assert_rejected("count", 0, redirect(s, edges_after(s, PH_RETURN), 2), "only if the block returns");
    assert_rejected("pick", 0, s->labels[edges_after(s, PH_SWITCH) - s->edges].key = 5,
                    "keys of its cases do not ascend");
    assert_rejected("pick", 0, edges_after(s, PH_SWITCH)[2].kind = PH_EDGE_FALL, "needs a default edge");
}

static void broken_order(void **state)
{
    assert_rejected("pick", 0, redirect(s, edges_after(s, PH_SWITCH), edges_after(s, PH_SWITCH)[1].to),
                    "it is unreachable");
    assert_rejected("count", 0, swap_first_in_edges(s, ph_block_of(&s->ir, first(s, PH_PHI))),
                    "does not come from an earlier block");
    assert_rejected("diamond", 0, redirect(s, &s->edges[s->blocks[3].first_out], 2),
                    "b3: it stands after its successor b2");
}

static void broken_exceptions(void **state)
{
    assert_rejected("covered", 0, record(s, PH_IDIV)->op = PH_IADD,
                    "does not end in an instruction that may throw");
    assert_rejected("covered", 0, record(s, PH_CATCH)->op = PH_PI, "does not start with a catch");
    assert_rejected("covered", 0, record(s, PH_CATCH)->as.on_edge.cause = 1, "its cause is not the thrower");
    assert_rejected("covered", 0, redirect(s, edges_after(s, PH_IDIV) + 1, ph_exit(&s->ir)),
                    "a catch belongs first on an edge into a handler");
    assert_rejected("guarded", 0, redirect(s, edges_after(s, PH_INVOKEVIRTUAL) + 1, ph_exit(&s->ir)),
                    "the exceptional edge to the exit is not its last");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->op = PH_CATCH, "a catch belongs first");
    assert_rejected("count", 0, record(s, PH_IADD)->op = PH_IREM, "has no exceptional edge to the exit");
    assert_rejected("covered", 0,
                    s->labels[edges_after(s, PH_IDIV) + 1 - s->edges].catch_type =
                        type_named(*state, "java/lang/Error"),
                    "it may throw out of the method");
}

static void broken_operands(void **state)
{
    assert_rejected("count", 0, record(s, PH_IADD)->kind = PH_KIND_LONG, "is long, but should be int");
    assert_rejected("count", 0, record(s, PH_IADD)->op = PH_INEG, "has 2 operands, but should have 1");
    assert_rejected("count", 0, record(s, PH_PHI)->kind = PH_KIND_FLOAT, "operand 0 of this phi is int");
    assert_rejected("count", 0, record(s, PH_IF)->first_operand--, "this phi has 1 operands");
    assert_rejected("count", 0, record(s, PH_IF)->as.relation = PH_UNORDERED, "its relation does not suit");
    assert_rejected("count", 0, record(s, PH_PARAMETER)->kind = PH_KIND_FLOAT, "this parameter is float");
    assert_rejected("count", 0, record(s, PH_PARAMETER)->op = PH_THIS, "`this` must be the receiver");
    assert_rejected("count", 0, s->ir.method = fixture_method(*state, "Test.guarded"),
                    "the number of parameters");
    assert_rejected("count", 0, record(s, PH_INT)[1].as = record(s, PH_INT)->as, "has this constant already");
    assert_rejected("count", 0, record(s, PH_INT)->as.bits = UINT32_MAX, "this int has stray bits");
    assert_rejected("guarded", 0, record(s, PH_IF)->as.relation = PH_LT, "its relation does not suit");
    assert_rejected("guarded", 0, operands(s, PH_RETURN)[0] = 2, "operand 0 of this return is long");
    assert_rejected("guarded", 0, operands(s, PH_INVOKEVIRTUAL)[0] = 2, "this invokevirtual is long");
    assert_rejected("objects", 0, operands(s, PH_INVOKESTATIC)[3] = 2, "operand 3 of this invokestatic");
    assert_rejected("objects", 0, record(s, PH_INVOKESTATIC)->kind = PH_KIND_INT,
                    "is int, but should be void");
    assert_rejected("objects", 0, operands(s, PH_PUTFIELD)[1] = 1,
                    "this putfield is reference, but should be long");
    assert_rejected("objects", 0, record(s, PH_GETFIELD)->as = record(s, PH_PUTFIELD)->as,
                    "this getfield is int");
    assert_rejected("objects", 0, record(s, PH_NEWARRAY)->as.type = type_named(*state, "a/B"),
                    "cannot take 1 lengths");
    assert_rejected("objects", 0, operands(s, PH_RESOLVE)[0] = 1, "no constant that needs resolving");
    assert_rejected("objects", 0, record(s, PH_STRING)->as.string = &((ph_string){"b", 1}),
                    "has this constant already");
}

static void broken_ssa(void **state)
{
    const char *undominated = "does not dominate it";
    assert_rejected("count", 0, operands(s, PH_IADD)[1] = first(s, PH_IADD), undominated);
    assert_rejected("count", 0, operands(s, PH_RETURN)[0] = first(s, PH_IADD), undominated);
    assert_rejected("count", 0, operands(s, PH_PHI)[0] = first(s, PH_IADD), undominated);
    assert_rejected("diamond", 0, operands(s, PH_IADD)[1] = first(s, PH_INEG), undominated);
    assert_rejected("covered", 0,
                    s->operands[s->records[s->ir.value_count - 1].first_operand] = operands(s, PH_RETURN)[0] =
                        first(s, PH_IDIV),
                    undominated);
    assert_rejected("diamond", PH_PI_COMPARE, operands(s, PH_IADD)[1] = first(s, PH_PI), undominated);
    assert_rejected("diamond", 0, operands(s, PH_IADD)[0] = 1, "this phi reaches no real use");
    assert_rejected("diamond", 0, operands(s, PH_PHI)[0] = operands(s, PH_PHI)[1] = 1,
                    "merges just one value");
    assert_rejected("count", 0, operands(s, PH_PHI)[1] = first(s, PH_PHI), "merges just one value");
}

static void broken_pis(void **state)
{
    assert_rejected("guarded", PH_PI_NULL, operands(s, PH_INVOKEVIRTUAL)[0] = 1,
                    "this pi reaches no real use");
    assert_rejected("guarded", PH_PI_NULL, operands(s, PH_PI)[1] = 2, "operand 1 of this pi is long");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.relation = PH_LT, "does not suit");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.relation = PH_INSTANCEOF,
                    "does not suit");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.relation = PH_EQUALS,
                    "does not suit");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.cause = 1,
                    "its cause is no instruction");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.cause = first(s, PH_RETURN),
                    "need not have completed");
    assert_rejected("guarded", PH_PI_NULL, record(s, PH_PI)->as.on_edge.edge = PH_NO_EDGE,
                    "this pi stands among the values on edges");
    assert_rejected("pick", PH_PI_SWITCH, record(s, PH_PI)->as.on_edge.relation = PH_EQ, "should have 2");
    assert_rejected("pick", PH_PI_SWITCH, record(s, PH_PI)->as.on_edge.cause = first(s, PH_RETURN),
                    "does not suit");
    assert_rejected("twice", PH_PI_DEREF, record(s, PH_PI)->as.on_edge.cause = first(s, PH_IADD),
                    "need not have completed");
}

static void broken_source_map(void **state)
{
    assert_rejected("guarded", 0, record(s, PH_PHI)->bci++, "is not its block's");
    assert_rejected("guarded", 0, record(s, PH_CATCH)->bci++, "is not its thrower's");
    assert_rejected("guarded", 0, s->lines[0].bci = 99, "row 1 of the lines is out of order");
    assert_rejected("guarded", 0, s->bindings[0].block = 99, "binding 0: its block does not exist");
    assert_rejected("guarded", 0, s->bindings[0].value = 99, "binding 0: its value does not exist");
    assert_rejected("guarded", 0, s->bindings[0].before = 99, "binding 0: its place is not in");
    assert_rejected("guarded", 0, s->bindings[0] = s->bindings[s->ir.source.binding_count - 1],
                    "binding 1: it is out of order");
}

/* Under the sanitizers, this shows that no wrong number leads the verifier outside the tables. */
static void any_number_may_be_wrong(void **state)
{
    const ph_ir *ir = fixture_ir(*state, "Test.guarded", PH_PI_ALL);
    uint32_t block_words = ir->block_count * (uint32_t)(sizeof(ph_block_record) / sizeof(uint32_t));
    uint32_t operand_count = ir->records[ir->value_count].first_operand;
    uint64_t seed = 6;
    int rejected = 0;
    enum { ROUNDS = 3000 };
    for (int round = 0; round < ROUNDS; round++) {
        specimen *s = copy_of(*state, ir);
        ph_edge_record *edge = &s->edges[random_below(&seed, ir->edge_count)];
        uint32_t *places[] = {(uint32_t *)s->blocks + random_below(&seed, block_words),
                              &s->operands[random_below(&seed, operand_count)],
                              &s->records[random_below(&seed, ir->value_count)].first_operand,
                              &s->in_edges[random_below(&seed, ir->edge_count)],
                              &edge->from,
                              &edge->to};
        uint32_t *place = places[random_below(&seed, PH_COUNT(places))];
        *place += random_below(&seed, 4) ? random_below(&seed, 2) * 2 - 1 : random_below(&seed, UINT32_MAX);
        rejected += strcmp(complaint_about(*state, s), "no complaint") != 0;
    }
    assert_in_range(rejected, ROUNDS * 3 / 4, ROUNDS);
}

static int open_fixture(void **state)
{
    *state = fixture_assemble(source);
    return 0;
}

static int close_fixture(void **state)
{
    fixture_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_layout),
        cmocka_unit_test(broken_control),
        cmocka_unit_test(broken_order),
        cmocka_unit_test(broken_exceptions),
        cmocka_unit_test(broken_operands),
        cmocka_unit_test(broken_ssa),
        cmocka_unit_test(broken_pis),
        cmocka_unit_test(broken_source_map),
        cmocka_unit_test(any_number_may_be_wrong),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
