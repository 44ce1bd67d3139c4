/* The MPIs that read MPICH's decision trees, and what each calls the files and their variables. */
#ifndef CT_MPICH_KIN_H
#define CT_MPICH_KIN_H

#include <string.h>

/* A variable's name is one of an MPI's prefixes and one of these. */
#define CT_MPICH_MAIN_VARIABLE "COLL_SELECTION_TUNING_JSON_FILE"
#define CT_MPICH_DEVICE_VARIABLE "CH4_COLL_SELECTION_TUNING_JSON_FILE"

typedef struct {
    const char *family, *title;
    const char *prefixes[4]; /* up to a NULL; colltune's files use the first */
    const char *conf, *trees[2];
} ct_mpich_kin;

static const ct_mpich_kin ct_mpich = {
    "mpich", "MPICH", {"MPIR_CVAR_", "MPICH_"}, "mpich.conf", {"mpich.json", "mpich-ch4.json"}};

/* Under its own prefix, the files cannot reach an MPICH that is run from the same shell. */
static const ct_mpich_kin ct_mvapich = {"mvapich",
                                        "MVAPICH",
                                        {"MVP_", "MPIR_CVAR_", "MPICH_"},
                                        "mvapich.conf",
                                        {"mvapich.json", "mvapich-ch4.json"}};

/* A variable's name without its prefix. MVAPICH has all that there are. */
static inline const char *ct_mpich_stem(const char *name)
{
    for (const char *const *prefix = ct_mvapich.prefixes; *prefix; prefix++)
        if (strncmp(name, *prefix, strlen(*prefix)) == 0)
            return name + strlen(*prefix);
    return name;
}

#endif
