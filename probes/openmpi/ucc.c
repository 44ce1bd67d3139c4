/* UCC reads UCC_TL_UCP_TUNE once, but applies it to each new communicator, after its built-in rules
 * and by the same function. The probe stands in for that function, and adds a rule of its own while
 * it makes a communicator. So one launch can time all choices in turns. */
#include "probes/openmpi/ucc.h"

#include "probes/cvar.h"
#include "probes/openmpi/ucc_names.h"
#include "probes/openmpi/ucc_settings.h"
#include "probes/report.h"
#include "src/core/memory.h"

#include <dlfcn.h>

#define UCC_LIBRARY "libucc.so.1"
#define UCP_TRANSPORT "libucc_tl_ucp"

static const char *transport_path; /* NULL until it has applied any rules */
static bool is_in_charge;
static char *forced_rule;
static bool was_refused;

/* Open MPI may have loaded the library with a component, where no other lookup sees it. */
static void *symbol_in(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return symbol;
}

/* Releases differ in what follows the rules, but it is never more than six integers or pointers. */
typedef int rule_applier(const char *rules, void *a, void *b, void *c, void *d, void *e, void *f);
rule_applier ucc_coll_score_update_from_str;

int ucc_coll_score_update_from_str(const char *rules, void *a, void *b, void *c, void *d, void *e,
                                   void *f)
{
    rule_applier *apply = NULL;
    *(void **)&apply = symbol_in(UCC_LIBRARY, __func__);
    if (!apply)
        ct_give_up("this MPI's UCC is not " UCC_LIBRARY ", which the probe knows");
    int status = apply(rules, a, b, c, d, e, f);
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, UCP_TRANSPORT)) {
        transport_path = caller.dli_fname;
        /* Any of these calls may be the last. */
        was_refused |= forced_rule && apply(forced_rule, a, b, c, d, e, f) != 0;
    }
    return status;
}

bool ct_ucc_can_be_steered(void)
{
    return transport_path != NULL;
}

bool ct_ucc_serves(colltune_collective collective)
{
    if (!is_in_charge || !ct_ucc_name_of(ct_blocking_form(collective)))
        return false;
    char *setting = ct_cvar_read_text("coll_ucc_cts");
    bool excludes = *setting == '^';
    char *list = ct_format(",%s,", setting + excludes);
    char *item = ct_format(",%s,", ct_collectives[collective].name);
    bool is_listed = strcasestr(list, item) != NULL;
    free(item);
    free(list);
    free(setting);
    return is_listed != excludes;
}

/* These need buffers that were registered with UCC, which Open MPI never does. */
static bool is_one_sided(const char *algorithm)
{
    return strcmp(algorithm, "onesided") == 0 || strcmp(algorithm, "sliding_window") == 0;
}

/* From the list that ucc_info prints. Where it has one entry, UCC refuses a rule that names it. */
static void report_algorithms(colltune_collective collective)
{
    char *symbol = ct_format("ucc_tl_ucp_%s_algs", ct_ucc_name_of(collective));
    const struct {
        unsigned id;
        const char *name, *description;
    } *all = symbol_in(transport_path, symbol);
    free(symbol);
    const char *name = ct_collectives[collective].name;
    for (int i = 0; all && all[i].name && all[1].name; i++)
        if (!is_one_sided(all[i].name))
            ct_reply("algorithm %s " CT_UCC_PREFIX "%s 1", name, all[i].name);
    ct_reply("algorithm %s " CT_UCC_OFF " 1", name);
}

void ct_ucc_start(void)
{
    const char *(*version)(void) = NULL;
    *(void **)&version = symbol_in(UCC_LIBRARY, "ucc_get_version_string");
    Dl_info library;
    if (!version || !dladdr(*(void **)&version, &library))
        ct_give_up("this UCC does not tell its version");
    ct_reply("fact " CT_FACT_UCC_VERSION " %s", version());
    ct_ucc_report_site_rules(library.dli_fname);
    is_in_charge = true;
    for (colltune_collective each = 0; !ct_is_nonblocking(each); each++)
        if (ct_ucc_serves(each))
            report_algorithms(each);
}

bool ct_is_ucc_choice(const colltune_choice *choice)
{
    return strncmp(choice->algorithm, CT_UCC_PREFIX, strlen(CT_UCC_PREFIX)) == 0;
}

ct_steering ct_ucc_steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice)
{
    const char *name = ct_collectives[collective].name;
    if (ct_is_nonblocking(collective) || !ct_ucc_serves(collective))
        ct_give_up("UCC does not serve %s here", name);
    FILE *out = ct_text_stream(&forced_rule);
    fprintf(out, "%s:host:", ct_ucc_name_of(collective));
    ct_ucc_write_action(out, choice);
    fclose(out);
    /* UCC runs both forms of a call alike, but Open MPI does not. */
    ct_steering steering = {.moves_nonblocking_form =
                                strcmp(choice->algorithm, CT_UCC_OFF) == 0 &&
                                ct_ucc_serves(ct_nonblocking_form(collective))};
    MPI_Comm_dup(parent, &steering.comm);
    free(forced_rule);
    forced_rule = NULL;
    if (was_refused)
        ct_give_up("this UCC has no %s algorithm %s", name, choice->algorithm);
    return steering;
}
