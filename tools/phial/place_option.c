#include "place_option.h"
#include "command.h"
#include "messages.h"

struct chosen_place chosen_place;

bool choose_place(const char *place)
{
    const char *colon = strrchr(place, ':');
    char *end = NULL;
    unsigned long number = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (!number || number > UINT16_MAX || *end || colon == place) {
        complain("--at takes FILE:LINE, such as Main.java:12, and not '%s'", place);
        return false;
    }
    chosen_place = (struct chosen_place){
        ph_copy_string(&settings.arena, (ph_string){place, (size_t)(colon - place)}), (uint32_t)number};
    return true;
}

bool is_in_chosen_file(const ph_class *class_, ph_arena *scratch)
{
    const char *file = chosen_place.file;
    ph_text place = {scratch};
    ph_put_char(&place, '/');
    ph_put_place(&place, class_, 0);
    const char *own = ph_text_chars(&place);
    const char *given = ph_format(scratch, "/%s", strncmp(file, "./", 2) == 0 ? file + 2 : file);
    size_t length = PH_MIN(strlen(own), strlen(given));
    return strcmp(own + strlen(own) - length, given + strlen(given) - length) == 0;
}
