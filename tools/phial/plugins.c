#include "plugins.h"
#include "command.h"
#include "messages.h"
#include "protection.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <phial/built_in.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static pass_list loaded;

static bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && strcasecmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool is_cpp_source(const char *path)
{
    return ends_with(path, ".cpp") || ends_with(path, ".cc") || ends_with(path, ".cxx");
}

static bool is_source(const char *path)
{
    return ends_with(path, ".c") || is_cpp_source(path);
}

bool names_a_plugin(const char *name)
{
    return is_source(name) || ends_with(name, ".so") || strchr(name, '/');
}

/* Binding lazily lets a plug-in for another ABI load far enough to say so. Then it is bound in full, so that
 * a missing function shows here and not in the middle of a run. */
static void *open_checked(const char *path, const char *file)
{
    void *probe = dlopen(file, RTLD_LAZY);
    const ph_plugin *plugin = probe ? dlsym(probe, "ph_this_plugin") : NULL;
    if (probe && !plugin) {
        complain("%s is no phial plug-in: it was not built with <phial/pass.h>", path);
        return NULL;
    }
    if (probe && plugin->abi != PH_ABI) {
        complain("%s was built for ABI %u of phial, and this is ABI %u; build it again", path, plugin->abi,
                 PH_ABI);
        return NULL;
    }
    if (probe)
        dlclose(probe);
    void *handle = dlopen(file, RTLD_NOW);
    if (!handle)
        complain("cannot load %s: %s", path, dlerror());
    return handle;
}

/* dlopen would map past the end of such a file, and crash. The table of sections comes last. */
static bool is_cut_short(const char *path)
{
    FILE *file = is_source(path) ? NULL : fopen(path, "re");
    ElfW(Ehdr) header;
    struct stat found;
    bool is_short = file && fread(&header, sizeof header, 1, file) == 1 && fstat(fileno(file), &found) == 0 &&
                    memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                    header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)found.st_size;
    if (file)
        fclose(file);
    return is_short;
}

void *load_plugin(const char *path)
{
    if (access(path, R_OK) != 0) {
        complain("%s: %s", path, strerror(errno));
        return NULL;
    }
    protect_file(path);
    if (is_cut_short(path)) {
        complain("cannot load %s: the file is cut short; build it again", path);
        return NULL;
    }
    /* Without a slash, dlopen would search the system's libraries. */
    const char *file = is_source(path)     ? compiled_plugin(path)
                       : strchr(path, '/') ? path
                                           : ph_format(&settings.arena, "./%s", path);
    return file ? open_checked(path, file) : NULL;
}

static void add_once(pass_list *passes, const ph_pass *pass)
{
    ph_each(known, passes)
        if (*known == pass)
            return;
    ph_push(&settings.arena, passes, pass);
}

/* Compilers differ on the order of a section, so passes go by name. */
static const char *symbol_after(const ph_plugin *plugin, const char *last)
{
    const char *next = NULL;
    for (const char *const *symbol = plugin->first; symbol < plugin->end; symbol++)
        if (strcmp(*symbol, last) > 0 && (!next || strcmp(*symbol, next) < 0))
            next = *symbol;
    return next;
}

static bool add_from_plugin(const char *path, pass_list *passes)
{
    void *handle = load_plugin(path);
    if (!handle)
        return false;
    const ph_plugin *plugin = dlsym(handle, "ph_this_plugin");
    if (!symbol_after(plugin, "")) {
        complain("%s defines no pass; PH_PASS defines one", path);
        return false;
    }
    for (const char *symbol = ""; (symbol = symbol_after(plugin, symbol));) {
        const ph_pass *pass = dlsym(handle, symbol);
        if (!pass) {
            complain("%s does not export %s", path, symbol);
            return false;
        }
        add_once(passes, pass);
        add_once(&loaded, pass);
    }
    return true;
}

const ph_pass *known_pass(ph_string name)
{
    ph_each(pass, &loaded)
        if (ph_name_matches((*pass)->name, name))
            return *pass;
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass; pass++)
        if (ph_name_matches((*pass)->name, name))
            return *pass;
    return NULL;
}

bool add_passes(const char *name, pass_list *passes)
{
    if (names_a_plugin(name))
        return add_from_plugin(name, passes);
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass; pass++)
        if (ph_name_matches((*pass)->name, ph_string_of(name))) {
            add_once(passes, *pass);
            return true;
        }
    complain("there is no pass '%s'; 'phial passes' lists them, and a file must end in .c, .cpp or .so",
             name);
    return false;
}
