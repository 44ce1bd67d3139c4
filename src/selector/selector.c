/* Loads the table, and has all ranks agree on using it or on doing without. */
#include "src/selector/selector.h"

#include "src/selector/attachment.h"
#include "src/selector/communicator.h"
#include "src/selector/elements.h"
#include "src/selector/summary.h"
#include "src/status.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ct_selector_state ct_selector;
bool ct_selector_is_forced;

void ct_mpi_name(char name[COLLTUNE_NAME_SIZE])
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    PMPI_Get_library_version(version, &length);
    const char *family = strstr(version, "Open MPI") ? "openmpi"
                         : strstr(version, "MPICH")  ? "mpich"
                                                     : "smpi";
    const char *number = version + strcspn(version, "0123456789");
    snprintf(name, COLLTUNE_NAME_SIZE, "%s-%.*s", family, (int)strspn(number, "0123456789."),
             number);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

/* One rank's buffer can be on a GPU while another's is not, and asking each call would cost a
 * message. So where there is a GPU at all, every buffer may be on it. */
bool ct_may_have_gpu_buffers(void)
{
    int (*intel_gpus_work)(void) = NULL;
    *(void **)&intel_gpus_work = dlsym(RTLD_DEFAULT, "MPIX_Query_ze_support");
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/kfd", F_OK) == 0 ||
           (intel_gpus_work && intel_gpus_work());
}

static uint64_t mix(uint64_t hash, int64_t value)
{
    return (hash ^ (uint64_t)value) * UINT64_C(0x100000001B3);
}

/* A digest of all that decides a choice. Fails on a rule that this library cannot carry out. */
static colltune_status digest(const colltune_table *table, uint64_t *hash, colltune_error *error)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_SELECTOR][each];
        for (size_t b = 0; b < ruleset->block_count; b++) {
            const ct_block *block = &ruleset->blocks[b];
            *hash = mix(mix(mix(*hash, each), block->from_ppn), block->from_ranks);
            for (size_t r = 0; r < block->rule_count; r++) {
                ct_plan plan;
                if (ruleset->times_ranks || !ct_plan_from(each, &block->rules[r], &plan))
                    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                                   "this library cannot run the table's %s algorithm %s",
                                   ct_collectives[each].name,
                                   block->rules[r].decision.choice.algorithm);
                *hash = mix(mix(*hash, (int64_t)plan.from_bytes), plan.index);
                *hash = mix(mix(*hash, plan.segment_bytes), plan.branches);
            }
        }
    }
    return COLLTUNE_OK;
}

static colltune_status prepare(uint64_t *hash, colltune_error *error)
{
    int ranks = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ct_selector.node_of = calloc((size_t)ranks, sizeof(int));
    if (!ct_selector.node_of)
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    const char *path = getenv("COLLTUNE_TABLE");
    if (!path)
        return ct_selector_is_forced
                   ? COLLTUNE_OK
                   : CT_FAIL(error, COLLTUNE_ERR_USAGE, "COLLTUNE_TABLE is not set");
    CT_TRY(colltune_table_load(path, &ct_selector.table, error));
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    if (strcmp(mpi, ct_selector.table->mpi) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s is for %s, but this is %s", path,
                       ct_selector.table->mpi, mpi);
    if (!ct_selector_is_forced && !is_set("COLLTUNE_HOST_BUFFERS") && ct_may_have_gpu_buffers())
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "buffers may be on a GPU (set COLLTUNE_HOST_BUFFERS=1 if they never are)");
    return digest(ct_selector.table, hash, error);
}

static void release(void)
{
    colltune_table_free(ct_selector.table);
    free(ct_selector.node_of);
    ct_selector = (ct_selector_state){0};
}

/* A call that one rank makes before MPI_Finalize, another may make from a callback inside it. */
static int stop(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)attribute;
    (void)unused;
    if (ct_selector.counting)
        ct_summary_print();
    ct_selector.active = false;
    ct_communicators_stop();
    ct_elements_stop();
    release();
    return MPI_SUCCESS;
}

void ct_selector_start(void)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    colltune_error error = {""};
    uint64_t hash = 0;
    bool ready = prepare(&hash, &error) == COLLTUNE_OK;

    /* One minimum finds the first rank in trouble, both extremes of the digests, and whether any
     * rank wants the summary. */
    enum { TROUBLED, LEAST_HASH, MOST_HASH, NO_SUMMARY, FACT_COUNT };
    int64_t mine[FACT_COUNT] = {ready ? INT64_MAX : rank, (int64_t)(hash >> 1),
                                -(int64_t)(hash >> 1), !is_set("COLLTUNE_SUMMARY")};
    int64_t all[FACT_COUNT] = {0};
    PMPI_Allreduce(mine, all, FACT_COUNT, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (all[TROUBLED] == INT64_MAX && all[LEAST_HASH] != -all[MOST_HASH]) {
        all[TROUBLED] = 0;
        ct_error_set(&error, "the ranks have read different tables");
    }
    if (all[TROUBLED] == rank)
        fprintf(stderr, "colltune: all collectives go to the MPI: %s\n", error.message);
    if (all[TROUBLED] != INT64_MAX) {
        release();
        return;
    }
    ct_find_job_nodes(ct_selector.node_of);
    ct_communicators_start();
    ct_elements_start();
    ct_call_at_finalize(stop);
    ct_selector.counting = !all[NO_SUMMARY];
    ct_selector.active = true;
}
