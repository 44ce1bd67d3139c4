#include "tuner/mpi/mpich/files.h"

#include "probes/mpich/names.h"
#include "tuner/mpi/mpich/tree.h"

#include <string.h>

static const struct {
    const char *variable, *fact;
} TREES[] = {
    [CT_MAIN_TREE] = {CT_MPICH_MAIN_VARIABLE, CT_FACT_MAIN_TREE},
    [CT_DEVICE_TREE] = {CT_MPICH_DEVICE_VARIABLE, CT_FACT_DEVICE_TREE},
};

colltune_status ct_mpich_add_files(const ct_mpich_kin *kin, const colltune_table *table,
                                   const ct_catalog *catalog, const ct_facts *facts,
                                   const char *directory, ct_text_files *files,
                                   colltune_error *error)
{
    if (strpbrk(directory, "\n\r"))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "%s's settings cannot name a path with a line break: %s. Use another --dir",
                       kin->title, directory);
    ct_text_file conf = {kin->conf, NULL};
    FILE *out = ct_text_stream(&conf.text);
    fprintf(out, "# Written by colltune for %s, and unsafe for any other version.\n", table->mpi);
    colltune_status status = COLLTUNE_OK;
    for (ct_mpich_tree each = 0; each < CT_LENGTH(TREES) && status == COLLTUNE_OK; each++) {
        const char *base = ct_fact_text(facts, TREES[each].fact);
        /* Only the ch4 device has a tree of its own, and a tree that is not known has no rules. */
        if (!*base)
            continue;
        ct_text_file tree = {kin->trees[each], NULL};
        status = ct_mpich_tree_text(each, base, table, catalog, &tree.text, error);
        CT_APPEND(*files, tree);
        fprintf(out, "%s%s=%s/%s\n", kin->prefixes[0], TREES[each].variable, directory, tree.name);
    }
    fclose(out);
    CT_APPEND(*files, conf);
    return status;
}

/* MPICH's launcher and srun both pass the environment on. */
char *ct_mpich_switch_on(const ct_mpich_kin *kin, const char *directory)
{
    char *word = ct_shell_word(directory);
    char *command =
        ct_format("env %s%s=%s/%s %s%s=%s/%s mpirun", kin->prefixes[0], TREES[0].variable, word,
                  kin->trees[0], kin->prefixes[0], TREES[1].variable, word, kin->trees[1]);
    free(word);
    return command;
}
