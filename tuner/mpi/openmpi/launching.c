/* Open MPI's mpirun, which passes on only the variables that it is told to. */
#include "src/core/lines.h"
#include "src/guest/agent.h"
#include "tuner/mpi/openmpi/adapter.h"

#include <string.h>

/* A user's list of those. Version 4 refuses it together with -x. */
#define USERS_LIST "OMPI_MCA_mca_base_env_list"

static bool add_flags(const ct_variables *all, ct_strings *words)
{
    for (size_t i = 0; !getenv(USERS_LIST) && i < all->count; i++) {
        CT_APPEND(*words, ct_format("-x"));
        CT_APPEND(*words, ct_format("%s=%s", all->items[i].name, all->items[i].value));
        /* A loaded module's agent would put its own library before these. */
        char *carrier = ct_format(CT_AGENT_PREFIX "%s", all->items[i].name);
        unsetenv(carrier);
        free(carrier);
    }
    return !getenv(USERS_LIST);
}

static bool sets_preload(char *const *word)
{
    return ct_flag_sets_preload(word, "x");
}

/* Version 4 has the agent, unless its path would fall apart on its way to other nodes. */
static void forward(const ct_variables *all, const char *agent, ct_edits *edits)
{
    /* From version 5 on, these are passed on. Setting the list drops the first two's default. */
    static const char passed_on[] = "PMIX_MCA_pmdl_ompi_include_envars";
    ct_edits_add(edits, passed_on, "OMPI_*,OPAL_*,COLLTUNE_*", ',');
    bool has_agent = agent && !strpbrk(agent, " \"$`\\");
    if (has_agent)
        ct_edits_add(edits, "OMPI_MCA_orte_fork_agent", agent, ' ');
    for (const ct_variable *s = all->items; s < all->items + all->count; s++) {
        char *carrier = ct_format(CT_AGENT_PREFIX "%s", s->name);
        if (has_agent)
            ct_edits_add(edits, carrier, s->value, 0);
        else /* The second is where version 4 keeps the -x lines of its files. */
            ct_edits_add(edits, getenv(USERS_LIST) ? USERS_LIST : USERS_LIST "_internal", s->name,
                         ';');
        free(carrier);
        if (!ct_starts_with(s->name, "COLLTUNE_"))
            ct_edits_add(edits, passed_on, s->name, ',');
    }
}

const ct_launching ct_openmpi_launching = {
    .programs = {"orterun", "prterun", "mpirun.openmpi", "mpiexec.openmpi"},
    .slurm_option = "--mpi=pmix",
    .as_root = "--allow-run-as-root",
    .oversubscribe = "--oversubscribe",
    .add_flags = add_flags,
    .flags_per_program = true,
    .sets_preload = sets_preload,
    .can_join_preloads = true,
    .forward = forward,
};
