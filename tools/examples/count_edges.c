/* A pass that changes a program: each edge counts how often it is taken. Edges.java keeps and prints the
 * counts.
 *
 *     phial rewrite --derive count_edges.c -o counted.jar app.jar Edges.java
 */
#include <phial/instrumentation.h>

static ph_value name_of(ph_context *cx, const ph_ir *ir, ph_edge e)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_text text = {arena};
    ph_put_method(&text, ir->method);
    ph_put_format(&text, " edge %u: ", e);
    ph_put_block(&text, ir, ir->edges[e].from);
    ph_put(&text, " -> ");
    ph_put_block(&text, ir, ir->edges[e].to);
    ph_string *name = ph_new(arena, ph_string, 1);
    *name = ph_string_of(ph_to_modified_utf8(arena, ph_text_string(&text)));
    return ph_rewriter_constant(ph_editor(cx), (ph_constant){PH_STRING, {.string = name}});
}

static const ph_ir *derive(ph_context *cx, const ph_ir *ir)
{
    if (ph_type_is(ir->method->owner->type, "Edges"))
        return ir;
    ph_each_edge(e, ir) {
        if (ir->edges[e].to == ph_exit(ir))
            continue;
        ph_value name = name_of(cx, ir, e);
        ph_insert_before(ph_editor(cx), ph_split_edge(ph_editor(cx), e),
                         ph_static_call(cx, "Edges", "count", "(Ljava/lang/String;)V", &name));
    }
    return ph_edited(cx);
}

PH_PASS(count_edges, .doc = "counts how often each edge is taken", .is_local = true, .derive = derive);
