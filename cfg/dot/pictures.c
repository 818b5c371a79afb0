/* What each picture of a method shows, and how it looks. */
#include <phial/control_dependence.h>
#include <phial/dot.h>
#include <phial/loops.h>
#include <phial/source.h>

/* Comments line up behind the widest definition of their block that is no wider than this. */
enum { WIDEST_ALIGNED = 48 };

static const ph_look terminal_look = {"#57606a", "#eaeef2"};
static const ph_look handler_look = {"#bc4c00", "#fff1e5"};
static const ph_look loop_header_look = {"#0969da", "#ddf4ff"};
static const ph_look pi_look = {"#1a7f37", "#dafbe1"};

static const ph_look edge_looks[] = {
    [PH_EDGE_FALL] = {0},
    [PH_EDGE_TAKEN] = {"#1a7f37"},
    [PH_EDGE_NOT_TAKEN] = {"#cf222e"},
    [PH_EDGE_CASE] = {"#8250df"},
    [PH_EDGE_DEFAULT] = {"#8250df"},
    [PH_EDGE_EXCEPTION] = {"#bc4c00", .style = "dashed", .weight = "2"},
};
static const ph_look escape_look = {"#8c959f", .style = "dotted", .weight = "1"};
static const ph_look back_edge_look = {"#0969da", .style = "bold", .weight = "1"};
static const ph_look loop_carried_look = {"#0969da", .is_backward = true};
/* For a relation that no edge of the method stands behind. */
static const ph_look implied_look = {"#8c959f", .style = "dashed"};

typedef struct canvas {
    const ph_ir *ir;
    const ph_view *view;
    const ph_loops *loops;
    const ph_printer *printer;
    ph_arena *arena;
    ph_drawing *drawing;
    ph_text name, label; /* of what is about to be drawn */
    uint32_t *nodes;     /* by block, or by value */
} canvas;

/* ---- Labels ---- */

static ph_string take_text(ph_text *text)
{
    ph_string string = ph_text_string(text);
    text->length = 0;
    return string;
}

static void put_value_line(canvas *c, ph_value v, size_t width, bool with_line)
{
    ph_text *label = &c->label;
    size_t start = label->length;
    ph_put_definition(label, c->printer, v);
    size_t end = label->length;
    while (label->length - start < width)
        ph_put_char(label, ' ');
    ph_put(label, "  ; ");
    size_t without_comment = label->length;
    ph_put_comment(label, c->printer, v, with_line);
    if (label->length == without_comment)
        label->length = end;
    ph_put_char(label, '\n');
}

static size_t width_of_values(canvas *c, ph_value first, ph_value end)
{
    size_t start = c->label.length;
    size_t width = 0;
    for (ph_value v = first; v < end; v++, c->label.length = start) {
        ph_put_definition(&c->label, c->printer, v);
        if (c->label.length - start <= WIDEST_ALIGNED)
            width = PH_MAX(width, c->label.length - start);
    }
    return width;
}

/* Phis, pis and catches were written on no line. */
static uint32_t line_of(const ph_ir *ir, ph_value v)
{
    ph_opcode op = ph_op(ir, v);
    return op == PH_PHI || op == PH_PI || op == PH_CATCH ? 0 : ph_line_of(ir, v);
}

/* Shows a source line only where it changes. */
static void put_values(canvas *c, ph_value first, ph_value end)
{
    size_t width = end - first > 1 ? width_of_values(c, first, end) : 0;
    uint32_t shown_line = 0;
    for (ph_value v = first; v < end; v++) {
        uint32_t line = line_of(c->ir, v);
        put_value_line(c, v, width, line && line != shown_line);
        shown_line = line ? line : shown_line;
    }
}

/* ---- Nodes and edges ---- */

static void draw_node(canvas *c, uint32_t key, const ph_look *look)
{
    c->nodes[key] = ph_draw_node(c->drawing, take_text(&c->name), take_text(&c->label), look);
}

static void draw_edge(canvas *c, uint32_t from, uint32_t to, const ph_look *look)
{
    ph_draw_edge(c->drawing, c->nodes[from], c->nodes[to], take_text(&c->label), look);
}

static const ph_look *look_of_block(const canvas *c, ph_block b)
{
    if (b == PH_ENTRY || b == ph_exit(c->ir))
        return &terminal_look;
    if (ph_is_exceptional(c->ir, ph_edges_into(c->view, b).items[0]))
        return &handler_look;
    return ph_is_loop_header(c->loops, b) ? &loop_header_look : NULL;
}

static const ph_look *look_of_edge(const canvas *c, ph_edge e)
{
    if (ph_is_exceptional(c->ir, e) && !ph_exception_on(c->ir, e))
        return &escape_look;
    ph_edge_kind kind = c->ir->edges[e].kind;
    return kind == PH_EDGE_FALL && ph_is_back_edge(c->loops, e) ? &back_edge_look : &edge_looks[kind];
}

static void draw_blocks(canvas *c, bool with_exit)
{
    const ph_ir *ir = c->ir;
    c->nodes = ph_new(c->arena, uint32_t, ir->block_count);
    ph_each_bit(b, c->view->blocks) {
        if (b == ph_exit(ir) && !with_exit)
            continue;
        ph_put_block(&c->name, ir, b);
        ph_put_block(&c->label, ir, b);
        ph_put_char(&c->label, '\n');
        if (b == PH_ENTRY)
            put_values(c, 1, ir->first_constant);
        else
            put_values(c, ir->blocks[b].first_phi, ir->blocks[b].first_edge_value);
        draw_node(c, b, look_of_block(c, b));
    }
}

/* Draws the edge, with all that is defined on it, as if it led to `target`. */
static void draw_control_edge(canvas *c, ph_edge e, ph_block target)
{
    const ph_ir *ir = c->ir;
    if (ir->edges[e].kind != PH_EDGE_FALL) {
        ph_put_char(&c->label, ' ');
        ph_put_edge_label(&c->label, ir, e);
        ph_put_char(&c->label, '\n');
    }
    ph_each_on_edge(v, ir, e) {
        ph_put_char(&c->label, ' ');
        put_value_line(c, v, 0, false);
    }
    draw_edge(c, ir->edges[e].from, target, look_of_edge(c, e));
}

/* ---- The pictures ---- */

static bool reaches_exit(const canvas *c)
{
    return ph_edges_into(c->view, ph_exit(c->ir)).count > 0;
}

static void draw_cfg(canvas *c)
{
    draw_blocks(c, reaches_exit(c));
    ph_each_bit(e, c->view->edges)
        draw_control_edge(c, e, c->ir->edges[e].to);
}

static void draw_tree(canvas *c, const ph_dominators *dominators)
{
    ph_bitset dead_ends = ph_bitset_new(c->arena, c->ir->block_count);
    ph_each_of(b, dominators->view->dead_ends)
        ph_bitset_add(dead_ends, b);
    ph_each_of(b, dominators->tree.preorder)
        if (b != ph_root(dominators->view))
            draw_edge(c, ph_immediate_dominator(dominators, b), b,
                      ph_bitset_has(dead_ends, b) ? &implied_look : NULL);
}

static void draw_dominators(canvas *c)
{
    draw_blocks(c, reaches_exit(c));
    draw_tree(c, ph_compute_dominators(c->view, c->arena));
}

static void draw_post_dominators(canvas *c)
{
    draw_blocks(c, true);
    draw_tree(c, ph_compute_post_dominators(c->view, c->arena));
}

/* What is certain to run hangs from the entry. */
static void draw_control_dependence(canvas *c)
{
    const ph_dominators *post_dominators = ph_compute_post_dominators(c->view, c->arena);
    const ph_control_dependence *dependence = ph_compute_control_dependence(post_dominators, c->arena);
    draw_blocks(c, false);
    for (ph_block b = ph_immediate_dominator(post_dominators, PH_ENTRY); b != ph_exit(c->ir);
         b = ph_immediate_dominator(post_dominators, b))
        draw_edge(c, PH_ENTRY, b, &implied_look);
    ph_each_bit(e, c->view->edges)
        ph_each_of(b, ph_dependent_blocks(dependence, e))
            draw_control_edge(c, e, b);
}

static const ph_look *look_of_value(const ph_ir *ir, ph_value v)
{
    switch (ph_op(ir, v)) {
    case PH_PHI: return &loop_header_look;
    case PH_PI: return &pi_look;
    case PH_CATCH: return &handler_look;
    default: return ph_definition(ir, v) ? NULL : &terminal_look;
    }
}

static void draw_operands(canvas *c, ph_value user, ph_value *latest_user)
{
    const ph_ir *ir = c->ir;
    for (uint32_t i = 0; i < ph_arg_count(ir, user); i++) {
        ph_value operand = ph_arg(ir, user, i);
        if (ph_has(ir, operand, PH_IS_CONSTANT) || !ph_has_arg(c->view, user, i) ||
            latest_user[operand] == user)
            continue;
        latest_user[operand] = user;
        draw_edge(c, operand, user, operand >= user ? &loop_carried_look : NULL);
    }
    if (ph_op(ir, user) == PH_CATCH)
        draw_edge(c, ph_cause(ir, user), user, &edge_looks[PH_EDGE_EXCEPTION]);
}

/* Constants are left out, since their users show them. */
static void draw_def_use(canvas *c)
{
    const ph_ir *ir = c->ir;
    c->nodes = ph_new(c->arena, uint32_t, ir->value_count);
    ph_each_value(v, ir) {
        if (ph_has(ir, v, PH_IS_CONSTANT) || !ph_has_value(c->view, v))
            continue;
        ph_put_value(&c->name, ir, v);
        put_values(c, v, v + 1);
        draw_node(c, v, look_of_value(ir, v));
    }
    ph_value *latest_user = ph_new(c->arena, ph_value, ir->value_count);
    ph_each_instruction(v, ir)
        if (ph_has_value(c->view, v))
            draw_operands(c, v, latest_user);
}

static const struct {
    const char *caption;
    void (*draw)(canvas *c);
} pictures[PH_PICTURE_COUNT] = {
    [PH_PICTURE_CFG] = {"", draw_cfg},
    [PH_PICTURE_DOMINATORS] = {": dominators", draw_dominators},
    [PH_PICTURE_POST_DOMINATORS] = {": post-dominators", draw_post_dominators},
    [PH_PICTURE_CONTROL_DEPENDENCE] = {": control dependence", draw_control_dependence},
    [PH_PICTURE_DEF_USE] = {": definitions and uses", draw_def_use},
};

const char *const ph_picture_names[PH_PICTURE_COUNT + 1] = {"cfg", "dom", "postdom", "cdg", "defuse"};

void ph_draw_method(ph_drawing *drawing, const ph_view *view, ph_picture picture,
                    const ph_print_options *options, ph_arena *scratch)
{
    ph_print_options shown = {view->blocks, view->edges};
    if (options)
        shown =
            (ph_print_options){view->blocks, view->edges, options->type, options->notes, options->note_count};
    canvas c = {view->ir,
                view,
                ph_compute_loops(view, scratch),
                ph_printer_new(view->ir, &shown, scratch),
                scratch,
                drawing,
                {scratch},
                {scratch}};
    ph_put_method(&c.label, view->ir->method);
    ph_put(&c.label, pictures[picture].caption);
    ph_begin_figure(drawing, take_text(&c.label));
    pictures[picture].draw(&c);
}

void ph_put_dot(ph_text *text, const ph_view *view, ph_picture picture, const ph_print_options *options,
                ph_arena *scratch)
{
    ph_drawing *drawing = ph_drawing_new(scratch);
    ph_draw_method(drawing, view, picture, options, scratch);
    ph_put_drawing(text, drawing);
}
