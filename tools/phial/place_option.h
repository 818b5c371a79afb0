/* --at FILE:LINE, for the commands that ask about one line. */
#ifndef PHIAL_TOOLS_PLACE_OPTION_H
#define PHIAL_TOOLS_PLACE_OPTION_H

#include <phial/pass.h>

/* The file is NULL unless --at is given. */
extern struct chosen_place {
    const char *file;
    uint32_t line;
} chosen_place;

bool choose_place(const char *place);

/* The user may give a whole path, or only its end. */
bool is_in_chosen_file(const ph_class *class_, ph_arena *scratch);

#endif
