#include "tuner/mpi/openmpi/release.h"

#include "probes/openmpi/names.h"
#include "tuner/mpi/adapter.h"
#include "tuner/mpi/openmpi/algorithms.h"
#include "tuner/mpi/surveys.h"
#include "tuner/options/values.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

const char *const ct_openmpi_id_names[CT_OPENMPI_ID_COUNT] = {
    "allgather",
    "allgatherv",
    "allreduce",
    "alltoall",
    "alltoallv",
    "alltoallw",
    "barrier",
    "bcast",
    "exscan",
    "gather",
    "gatherv",
    "reduce",
    "reduce_scatter",
    "reduce_scatter_block",
    "scan",
    "scatter",
    "scatterv",
    "neighbor_allgather",
    "neighbor_allgatherv",
    "neighbor_alltoall",
    "neighbor_alltoallv",
    "neighbor_alltoallw",
};

/* They come first, so the new bruck hides the old one of the same id. Their fan-out is a radix. */
static const ct_algorithm NEW_IN_6[] = {
    {COLLTUNE_ALLGATHER, "bruck-k-fanout", 2, .parameters = CT_USES_FANOUT, .since_major = 6},
    {COLLTUNE_ALLGATHER, "direct-messaging", 8, .hazards = CT_FAILS_IGNORED, .since_major = 6},
    {COLLTUNE_ALLREDUCE, "allgather_reduce", 7, .since_major = 6},
    {COLLTUNE_REDUCE, "knomial", 8, .parameters = CT_USES_FANOUT, .hazards = CT_FAILS_ORDERED,
     .since_major = 6},
};

static ct_catalog algorithms_of(int major)
{
    ct_catalog all = {0};
    ct_catalog_extend(&all, NEW_IN_6, CT_LENGTH(NEW_IN_6));
    ct_add_openmpi_algorithms(&all);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].since_major <= major && !ct_is_han_algorithm(all.items[i].name))
            all.items[kept++] = all.items[i];
    all.count = kept;
    return all;
}

static bool names_openmpi(const char *text, size_t length)
{
    while (length > 0 && strchr("-_ /@vV", text[length - 1]))
        length--;
    char *word = ct_format("%.*s", (int)length, text);
    bool named = length == 0 || ct_same_word(word, "openmpi") || ct_same_word(word, "open mpi");
    free(word);
    return named;
}

colltune_status ct_release_named(const char *name, ct_release *release, colltune_error *error)
{
    const char *version = name + strcspn(name, "0123456789");
    long parts[] = {0, LONG_MAX, LONG_MAX};
    char *end = (char *)version;
    for (size_t i = 0; i < CT_LENGTH(parts) && isdigit((unsigned char)*end); i++) {
        parts[i] = strtol(end, &end, 10);
        end += *end == '.';
    }
    long major = parts[0];
    if (!names_openmpi(name, (size_t)(version - name)) || major < 4 || major > 6 ||
        (major == 4 && parts[1] == 0))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "\"%s\" is not a version of Open MPI from 4.1 to 6, such as openmpi-5.0.7",
                       name);
    *release = (ct_release){
        .major = (int)major,
        .reads_version_2 = major == 4   ? parts[1] > 1 || parts[2] >= 8
                           : major == 5 ? parts[1] > 0 || parts[2] >= 7
                                        : true,
        .reads_json = major >= 6,
        .catalog = algorithms_of((int)major),
    };
    char *mpi = ct_format("openmpi-%ld.%ld.%ld", major, parts[1], parts[2]);
    ct_add_known_hazards(&release->catalog, mpi);
    free(mpi);
    snprintf(release->name, sizeof release->name, "Open MPI %s", version);
    return COLLTUNE_OK;
}

void ct_release_free(ct_release *release)
{
    free(release->catalog.items);
    *release = (ct_release){0};
}

const ct_algorithm *ct_release_algorithm(const ct_release *release, colltune_collective collective,
                                         int id)
{
    for (size_t i = 0; id != 0 && i < release->catalog.count; i++) {
        const ct_algorithm *algorithm = &release->catalog.items[i];
        if (algorithm->collective == collective && algorithm->id == id)
            return algorithm;
    }
    return NULL;
}

bool ct_openmpi_collective_of(int id, colltune_collective *collective)
{
    return colltune_collective_find(ct_openmpi_id_names[id], collective) &&
           *collective < CT_OPENMPI_TUNED_COUNT;
}

int ct_openmpi_id_of(const char *name)
{
    for (int id = 0; id < CT_OPENMPI_ID_COUNT; id++)
        if (strcmp(name, ct_openmpi_id_names[id]) == 0)
            return id;
    return -1;
}

bool ct_is_han_algorithm(const char *name)
{
    return strncmp(name, "han", 3) == 0;
}
