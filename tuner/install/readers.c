#include "tuner/install/readers.h"

#include "tuner/rules/reading.h"

#include <string.h>

static const char *const SERIES[] = {"openmpi-4.1", "openmpi-5.0", "openmpi-6.0"};

static colltune_status check_reader(const char *rules, const char *mpi, unsigned assumptions,
                                    bool is_own, colltune_error *error)
{
    ct_release release;
    CT_TRY(ct_release_named(mpi, &release, error));
    ct_reading reading;
    colltune_status status = ct_rules_read(rules, &release, assumptions, &reading, error);
    const ct_finding *fault = ct_reading_fault(&reading);
    if (status == COLLTUNE_OK && fault)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         is_own ? "the rules are unfit for %s: %s"
                                : "%s could come to read this file too, and there the rules are "
                                  "unfit: %s. Use --module, which checks the MPI when it is loaded",
                         release.name, fault->message);
    ct_reading_free(&reading);
    ct_release_free(&release);
    return status;
}

colltune_status ct_check_readers(const colltune_table *table, const ct_text_files *files,
                                 const ct_settings *settings, ct_readers readers,
                                 colltune_error *error)
{
    const ct_setting *named = ct_settings_find(settings, "coll_tuned_dynamic_rules_filename");
    for (size_t f = 0; named && f < files->count; f++) {
        if (strcmp(basename(named->value), files->items[f].name) != 0)
            continue;
        const char *rules = files->items[f].text;
        CT_TRY(check_reader(rules, table->mpi, table->assumptions, true, error));
        for (size_t i = 0; readers != CT_THIS_RELEASE && i < CT_LENGTH(SERIES); i++)
            if (readers == CT_ALL_RELEASES || strverscmp(SERIES[i], table->mpi) > 0)
                CT_TRY(check_reader(rules, SERIES[i], table->assumptions, false, error));
    }
    return COLLTUNE_OK;
}
