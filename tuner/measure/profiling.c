#include "tuner/measure/profiling.h"

#include "tuner/measure/launch.h"
#include "tuner/measure/preload.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static colltune_status run_to_end(char *const *words, bool to_stderr, colltune_error *error)
{
    int outcome = 0;
    CT_TRY(ct_run_to_end(words, to_stderr, &outcome, error));
    if (outcome != 0)
        return CT_FAIL(error, COLLTUNE_ERR_RUN, "%s ended with %s %d, so no workload was written",
                       words[0], WIFEXITED(outcome) ? "status" : "signal",
                       WIFEXITED(outcome) ? WEXITSTATUS(outcome) : WTERMSIG(outcome));
    return COLLTUNE_OK;
}

static bool add_job(int directory, const char *name, ct_tally *sum)
{
    ct_tally *job = ct_allocate(1, sizeof *job);
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    bool whole = file >= 0 && read(file, job, sizeof *job) == (ssize_t)sizeof *job &&
                 job->ranks > 0 && job->cell_count <= CT_TALLY_CELLS;
    if (file >= 0)
        close(file);
    if (whole) {
        /* A call that was not looked at on some rank upsets the sum too. */
        if (job->type_checks != 0 && !(job->unseen & CT_IF_MATCHING))
            job->broken |= CT_IF_MATCHING;
        ct_tally_merge(sum, job);
    }
    free(job);
    return whole;
}

/* Also removes the directory. Returns how many jobs left no whole tally. */
static int take_tallies(const char *path, ct_tally *sum)
{
    int unfinished = 0;
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        unfinished += !add_job(dirfd(directory), entry->d_name, sum);
        unlinkat(dirfd(directory), entry->d_name, 0);
    }
    if (directory)
        closedir(directory);
    rmdir(path);
    return unfinished;
}

/* Ranks that cannot know a call's size are taken to divide their time as its root does. */
static double time_on_all_ranks(const ct_tally *tally, const ct_tally_cell *cell)
{
    double sized_s = 0;
    double unsized_s = 0;
    for (const ct_tally_cell *c = tally->cells; c < tally->cells + tally->cell_count; c++)
        if (c->call.collective == cell->call.collective &&
            ct_layout_compare(c->call.layout, cell->call.layout) == 0)
            *(c->call.bytes == CT_UNKNOWN_BYTES ? &unsized_s : &sized_s) += c->time_s;
    return cell->time_s * (sized_s > 0 ? 1 + unsized_s / sized_s : 1);
}

ct_profile ct_profile_of(const ct_tally *tally)
{
    ct_profile profile = {
        .workload.met_assumptions = CT_ALL_ASSUMPTIONS & ~(tally->broken | tally->unseen),
        .broken_assumptions = tally->broken,
        .ranks = tally->ranks,
        .selector = tally->selector,
        .run_s = tally->run_s / tally->ranks,
        .has_split = true,
        .split = {tally->split.point_to_point_s / tally->ranks,
                  tally->split.collectives_s / tally->ranks, tally->split.waiting_s / tally->ranks},
        .most_saved_s = tally->most_saved_s / tally->ranks,
        .collective_s = tally->collective_s / tally->ranks,
        .unlisted_s = tally->unlisted_s / tally->ranks,
        .size_error = ct_tally_size_error(tally),
    };
    for (const ct_tally_cell *c = tally->cells; c < tally->cells + tally->cell_count; c++)
        if (c->count > 0)
            CT_APPEND(profile.workload.entries,
                      (ct_workload_entry){c->call, c->count, time_on_all_ranks(tally, c),
                                          c->element_bytes});
    ct_workload_settle(&profile.workload);
    return profile;
}

static colltune_status run_in(const char *scratch, const ct_options *options, bool selector,
                              ct_tally *sum, colltune_error *error)
{
    ct_strings words = {0};
    colltune_status status =
        ct_preload(options, (ct_guests){selector, NULL, scratch}, &words, error);
    if (status == COLLTUNE_OK)
        status = run_to_end(words.items, options->json, error);
    ct_strings_free(&words);
    int unfinished = take_tallies(scratch, sum);
    CT_TRY(status);
    if (unfinished > 0)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "the program left no whole profile; it must end with MPI_Finalize");
    if (sum->ranks == 0)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "no profile came back. The program must call MPI_Init in a shared MPI "
                       "library, and rank 0 must be able to write beside the workload file");
    return COLLTUNE_OK;
}

colltune_status ct_profile_job(const ct_options *options, bool selector, const char *directory,
                               ct_profile *profile, colltune_error *error)
{
    char *absolute = realpath(directory, NULL);
    char *scratch = ct_format("%s/.profile-XXXXXX", absolute ? absolute : directory);
    ct_tally *sum = ct_allocate(1, sizeof *sum);
    colltune_status status =
        mkdtemp(scratch)
            ? run_in(scratch, options, selector, sum, error)
            : CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write in %s: %s", directory, strerror(errno));
    if (status == COLLTUNE_OK)
        *profile = ct_profile_of(sum);
    free(sum);
    free(scratch);
    free(absolute);
    return status;
}
