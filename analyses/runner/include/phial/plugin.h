/* What makes a shared object a plug-in. Including phial/pass.h and using PH_PASS is enough; nothing here need
 * be named. */
#ifndef PHIAL_PLUGIN_H
#define PHIAL_PLUGIN_H

#include <phial/ir.h>

/* Passes are compiled against inline functions and the layout of structures, so a plug-in works only with the
 * ABI that it was built for. Every release that changes a public structure or an opcode's number raises this.
 */
#ifndef PH_ABI
#define PH_ABI 2
#endif

#ifdef __cplusplus
#define PH_EXPORTED_OBJECT extern "C" __attribute__((visibility("default")))
#else
#define PH_EXPORTED_OBJECT __attribute__((visibility("default")))
#endif

/* The linker gathers what is so marked into one array, and names its two ends. The empty entry makes sure
 * that there is one. */
#define PH_LISTED_IN_PLUGIN __attribute__((used, section("ph_passes")))
PH_LISTED_IN_PLUGIN static const char *const ph_no_pass_symbol = "";
extern const char *const ph_first_listed_pass[] __asm__("__start_ph_passes")
    __attribute__((visibility("hidden")));
extern const char *const ph_end_of_listed_passes[] __asm__("__stop_ph_passes")
    __attribute__((visibility("hidden")));

/* `abi` stays first in every release. */
typedef struct ph_plugin {
    uint32_t abi;
    const char *const *first, *const *end; /* the symbols of its passes */
} ph_plugin;

/* It is weak, so that any number of a plug-in's files may define it. */
// NOLINTNEXTLINE(misc-definitions-in-headers)
PH_EXPORTED_OBJECT __attribute__((weak))
const ph_plugin ph_this_plugin = {PH_ABI, ph_first_listed_pass, ph_end_of_listed_passes};

#endif
