/* What `phial heap` shows: some classes, and the objects that their static fields lead to. */
#ifndef PHIAL_TOOLS_HEAP_LISTING_H
#define PHIAL_TOOLS_HEAP_LISTING_H

#include <phial/drawing.h>
#include <phial/heap.h>

typedef struct heap_listing {
    ph_heap *heap;
    ph_arena *arena;
    PH_VECTOR(const ph_class *) classes;
    PH_VECTOR(ph_known) objects; /* by id, from 1: shadows, and the classes and members among their values */
    ph_map ids;
} heap_listing;

/* Without a call graph: marks the classes' static fields as roots, and all that any code may read. */
void mark_for_open_world(const heap_listing *listing);

/* Numbers the objects, and seals the heap. */
void list_objects(heap_listing *listing);

void put_heap_text(ph_text *text, const heap_listing *listing);
void put_heap_records(ph_context *cx, const heap_listing *listing);
void draw_heap(ph_drawing *drawing, const heap_listing *listing);

#endif
