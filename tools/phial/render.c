#include "render.h"
#include "command.h"
#include "messages.h"
#include "process.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>

const char *picture_format_of(const char *path)
{
    static const char *const formats[] = {"svg", "png", "pdf"};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < PH_COUNT(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return NULL;
}

static bool file_error(ph_error *error)
{
    return ph_set_error(error, "cannot use a temporary file: %s", strerror(errno));
}

static bool render_through(FILE *input, FILE *output, ph_text *picture, ph_string graph, const char *format,
                           ph_error *error)
{
    if (fwrite(graph.chars, graph.length, 1, input) != 1 || fflush(input) || fseek(input, 0, SEEK_SET))
        return file_error(error);
    const char *const arguments[] = {"dot", "-T", format, NULL};
    if (!run_process(arguments, fileno(input), fileno(output), "install Graphviz, or write a .dot file",
                     error))
        return false;
    long size = fseek(output, 0, SEEK_END) ? -1 : ftell(output);
    if (size < 0 || fseek(output, 0, SEEK_SET) ||
        fread(ph_text_room(picture, size), 1, size, output) != (size_t)size)
        return file_error(error);
    picture->length += size;
    return size > 0 || ph_set_error(error, "dot drew nothing");
}

bool render(ph_text *picture, ph_string graph, const char *format, ph_error *error)
{
    /* With files in place of pipes, neither side waits for the other, or is killed when the other ends. */
    FILE *input = tmpfile();
    FILE *output = input ? tmpfile() : NULL;
    bool is_done = output ? render_through(input, output, picture, graph, format, error) : file_error(error);
    if (input)
        fclose(input);
    if (output)
        fclose(output);
    return is_done;
}

void warn_of_errors(ph_drawing *drawing)
{
    size_t count = error_count();
    if (count)
        ph_set_drawing_warning(
            drawing, ph_string_of(ph_format(&settings.arena, "Incomplete: phial reported %zu error%s", count,
                                            count == 1 ? "" : "s")));
}

void put_picture(ph_context *cx, ph_drawing *drawing)
{
    warn_of_errors(drawing);
    const char *format = picture_format_of(settings.output);
    ph_text graph = {ph_arena_of(cx)};
    ph_error error;
    ph_put_drawing(format ? &graph : ph_output(cx), drawing);
    if (format && !render(ph_output(cx), ph_text_string(&graph), format, &error))
        ph_give_up(cx, "cannot render %s: %s", settings.output, error.cause);
}
