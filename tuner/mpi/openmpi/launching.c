/* Open MPI's mpirun, which passes on only the variables that it is told to. */
#include "src/guest/agent.h"
#include "tuner/mpi/openmpi/adapter.h"
#include "tuner/system/paths.h"

#include <string.h>

/* A user's list of those. Version 4 refuses it together with -x. */
#define USERS_LIST "OMPI_MCA_mca_base_env_list"

static bool add_flags(const ct_variables *all, ct_strings *words)
{
    for (size_t i = 0; !getenv(USERS_LIST) && i < all->count; i++) {
        CT_APPEND(*words, ct_format("-x"));
        CT_APPEND(*words, ct_format("%s=%s", all->items[i].name, all->items[i].value));
    }
    return !getenv(USERS_LIST);
}

static bool sets_preload(char *const *word)
{
    return ct_flag_sets_preload(word, "x");
}

/* `start` is what the list holds while its variable is not set. */
static void add_to_list(const char *list, const char *start, char separator, const char *name)
{
    const char *set = getenv(list);
    const char *before = set ? set : start;
    char *longer = *before ? ct_format("%s%c%s", before, separator, name) : ct_format("%s", name);
    setenv(list, longer, 1);
    free(longer);
}

/* For version 4. False if the agent's path would fall apart on its way to other nodes. */
static bool employ_agent(void)
{
    static const char variable[] = "OMPI_MCA_orte_fork_agent";
    char *own = ct_own_path(CT_PROGRAMS, CT_AGENT_FILE);
    char *agent = realpath(own, NULL);
    bool usable = agent && !strpbrk(agent, " \"$`\\");
    if (usable) {
        const char *users = getenv(variable);
        char *both = ct_format("%s%s%s", agent, users ? " " : "", users ? users : "");
        setenv(variable, both, 1);
        free(both);
    }
    free(agent);
    free(own);
    return usable;
}

static void forward(const ct_variables *all)
{
    bool has_agent = employ_agent();
    for (const ct_variable *s = all->items; s < all->items + all->count; s++) {
        char *carrier = ct_format(CT_AGENT_PREFIX "%s", s->name);
        if (has_agent)
            setenv(carrier, s->value, 1);
        else /* The second is where version 4 keeps the -x lines of its files. */
            add_to_list(getenv(USERS_LIST) ? USERS_LIST : USERS_LIST "_internal", "", ';', s->name);
        free(carrier);
        /* From version 5 on, these are always passed on. */
        add_to_list("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*,OPAL_*", ',', s->name);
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
