/* What each picture of a method shows, and how it looks. */
#include "caption.h"

#include <phial/control_dependence.h>
#include <phial/loops.h>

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
    [PH_EDGE_EXCEPTION] = {"#bc4c00", .style = "dashed", .weight = "1"},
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
    ph_arena *arena;
    ph_drawing *drawing;
    ph_picture_style style;
    ph_caption caption; /* of what is about to be drawn */
    ph_text name;       /* likewise */
    uint32_t *nodes;    /* by block, or by value */
} canvas;

/* ---- Nodes and edges ---- */

/* A pass's colours would be lost among the usual ones, so those give way. */
static ph_look recolored(const canvas *c, const ph_look *usual, const ph_color *color)
{
    ph_look look = usual ? *usual : (ph_look){0};
    if (c->style.colors) {
        look.color = color ? color->line : NULL;
        look.fill = color ? color->fill : NULL;
    }
    return look;
}

static void draw_node(canvas *c, uint32_t key, ph_look look)
{
    ph_caption *caption = &c->caption;
    c->nodes[key] = ph_draw_shaded_node(c->drawing, ph_text_string(&c->name), ph_text_string(&caption->label),
                                        &look, caption->is_shaded ? caption->fills.items : NULL);
    ph_set_node_tooltip(c->drawing, ph_text_string(&caption->tooltip));
    ph_clear_caption(caption);
    c->name.length = 0;
}

static void draw_colored_edge(canvas *c, uint32_t from, uint32_t to, const ph_look *usual,
                              const ph_color *color)
{
    ph_look look = recolored(c, usual, color);
    look.style = color && !look.style ? "bold" : look.style;
    ph_draw_edge(c->drawing, c->nodes[from], c->nodes[to], ph_text_string(&c->caption.label), &look);
    ph_set_edge_tooltip(c->drawing, ph_text_string(&c->caption.tooltip));
    ph_clear_caption(&c->caption);
}

static void draw_edge(canvas *c, uint32_t from, uint32_t to, const ph_look *look)
{
    draw_colored_edge(c, from, to, look, NULL);
}

static bool is_mark(const canvas *c, ph_edge e)
{
    return !c->style.has_throw_edges && e == ph_way_out(c->ir, c->ir->edges[e].from);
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
        ph_edge way_out = ph_way_out(ir, b);
        bool has_mark = way_out != PH_NO_EDGE && ph_has_edge(c->view, way_out) && is_mark(c, way_out);
        ph_caption_block(&c->caption, b, has_mark ? way_out : PH_NO_EDGE);
        draw_node(c, b, recolored(c, look_of_block(c, b), ph_color_of_block(c->style.colors, b)));
    }
}

/* Draws the edge, with all that is defined on it, as if it led to `target`. Unless it has a colour of its
 * own, it takes that of such a value. */
static void draw_control_edge(canvas *c, ph_edge e, ph_block target)
{
    const ph_ir *ir = c->ir;
    ph_caption_edge(&c->caption, e);
    const ph_color *color = ph_color_of_edge(c->style.colors, e);
    ph_each_on_edge(v, ir, e)
        color = color ? color : ph_color_of_value(c->style.colors, v);
    ph_look look = *look_of_edge(c, e);
    if (c->style.is_outline)
        look.tail = ir->edges[e].kind == PH_EDGE_TAKEN       ? " T "
                    : ir->edges[e].kind == PH_EDGE_NOT_TAKEN ? " F "
                                                             : NULL;
    draw_colored_edge(c, ir->edges[e].from, target, &look, color);
}

/* ---- The pictures ---- */

static bool reaches_exit(const canvas *c)
{
    return ph_edges_into(c->view, ph_exit(c->ir)).count > 0;
}

/* A block that returns says so itself, and the edges of all such blocks would cross the picture. */
static bool is_drawn(const canvas *c, ph_edge e)
{
    bool is_return = c->ir->edges[e].to == ph_exit(c->ir) && !ph_is_exceptional(c->ir, e);
    return !is_mark(c, e) && !(is_return && c->style.is_compact && !c->style.has_throw_edges &&
                               !ph_color_of_edge(c->style.colors, e));
}

static void draw_cfg(canvas *c)
{
    bool with_exit = false;
    ph_each_of(e, ph_edges_into(c->view, ph_exit(c->ir)))
        with_exit |= is_drawn(c, e);
    draw_blocks(c, with_exit);
    ph_each_bit(e, c->view->edges)
        if (is_drawn(c, e))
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
        ph_caption_value(&c->caption, v);
        draw_node(c, v, recolored(c, look_of_value(ir, v), ph_color_of_value(c->style.colors, v)));
    }
    ph_value *latest_user = ph_new(c->arena, ph_value, ir->value_count);
    ph_each_instruction(v, ir)
        if (ph_has_value(c->view, v))
            draw_operands(c, v, latest_user);
}

static const struct {
    const char *subtitle;
    void (*draw)(canvas *c);
} pictures[PH_PICTURE_COUNT] = {
    [PH_PICTURE_CFG] = {"", draw_cfg},
    [PH_PICTURE_DOMINATORS] = {": dominators", draw_dominators},
    [PH_PICTURE_POST_DOMINATORS] = {": post-dominators", draw_post_dominators},
    [PH_PICTURE_CONTROL_DEPENDENCE] = {": control dependence", draw_control_dependence},
    [PH_PICTURE_DEF_USE] = {": definitions and uses", draw_def_use},
};

const char *const ph_picture_names[PH_PICTURE_COUNT + 1] = {"cfg", "dom", "postdom", "cdg", "defuse"};

static void begin_figure(canvas *c, const char *subtitle)
{
    ph_caption *caption = &c->caption;
    ph_text name = {c->arena};
    ph_put_method(&name, c->ir->method);
    ph_put_bytes(&caption->full, name.chars, name.length);
    ph_take_names(caption);
    ph_text *const both[] = {&name, &caption->label};
    for (size_t i = 0; i < PH_COUNT(both); i++) {
        ph_put_loader(both[i], c->ir->method->owner->type);
        ph_put(both[i], subtitle);
    }
    ph_begin_named_figure(c->drawing, ph_text_string(&name), ph_text_string(&caption->label));
    ph_clear_caption(caption);
    for (uint32_t i = 0; c->style.colors && i < c->style.colors->color_count; i++) {
        const ph_color *color = &c->style.colors->legend[i];
        ph_put(&caption->full, color->meaning);
        ph_take_names(caption);
        ph_add_to_legend(c->drawing, ph_text_string(&caption->label), color->fill);
        ph_clear_caption(caption);
    }
}

void ph_draw_styled_method(ph_drawing *drawing, const ph_view *view, ph_picture picture,
                           const ph_print_options *options, ph_picture_style style, ph_arena *scratch)
{
    ph_print_options shown = options ? *options : (ph_print_options){0};
    shown.blocks = view->blocks;
    shown.edges = view->edges;
    canvas c = {view->ir,
                view,
                ph_compute_loops(view, scratch),
                scratch,
                drawing,
                style,
                ph_new_caption(view->ir, &shown, style, scratch),
                {scratch}};
    begin_figure(&c, pictures[picture].subtitle);
    if (style.is_compact) {
        ph_draw_compactly(drawing);
        ph_omit_own_class(&c.caption);
    }
    pictures[picture].draw(&c);
}

void ph_draw_method(ph_drawing *drawing, const ph_view *view, ph_picture picture,
                    const ph_print_options *options, ph_arena *scratch)
{
    ph_draw_styled_method(drawing, view, picture, options, (ph_picture_style){0}, scratch);
}

void ph_put_dot(ph_text *text, const ph_view *view, ph_picture picture, const ph_print_options *options,
                ph_arena *scratch)
{
    ph_drawing *drawing = ph_drawing_new(scratch);
    ph_draw_method(drawing, view, picture, options, scratch);
    ph_put_figure(text, drawing);
}
