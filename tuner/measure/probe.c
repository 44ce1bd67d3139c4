#include "tuner/measure/probe.h"

#include "src/core/lines.h"
#include "src/core/units.h"
#include "tuner/mpi/settings.h"
#include "tuner/system/paths.h"
#include "tuner/system/progress.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* How long a probe that has been told to end gets, beyond the time that it took to start. */
static const double LEAVING_S = 5;

static void add_to_list(char **list, const char *separator, const char *item)
{
    char *longer = ct_format("%s%s%s", *list ? *list : "", *list ? separator : "", item);
    free(*list);
    *list = longer;
}

static void read_fact(ct_allocation *a, char *text)
{
    const char *name = strsep(&text, " ");
    const char *value = text ? text : "";
    const struct {
        const char *name;
        char **list;
        int *count;
    } facts[] = {
        {"mpi", .list = &a->mpi},
        {"build", .list = &a->build},
        {"transports", .list = &a->transports},
        {"hosts", .list = &a->hosts},
        {"cpu", .list = &a->cpu},
        {"nodes", .count = &a->layout.nodes},
        {"ppn", .count = &a->layout.ppn},
        {"ranks", .count = &a->ranks},
    };
    for (size_t i = 0; i < CT_LENGTH(facts); i++) {
        if (strcmp(name, facts[i].name) != 0)
            continue;
        if (facts[i].list)
            add_to_list(facts[i].list, ",", value);
        else
            ct_parse_int(value, 1, CT_MAX_RANKS, facts[i].count, NULL);
        return;
    }
    ct_facts *others = &a->facts;
    size_t i = 0;
    while (i < others->count && strcmp(others->items[i].name, name) != 0)
        i++;
    if (strcmp(name, "memory") == 0)
        a->memory_bytes = strtod(value, NULL);
    else if (i < others->count)
        add_to_list(&others->items[i].text, "\n", value);
    else
        ct_facts_add(others, name, value);
}

static void read_listing(ct_allocation *a, char *text)
{
    ct_listing listing = {0};
    const char *collective = strsep(&text, " ");
    const char *name = strsep(&text, " ");
    if (text && colltune_collective_find(collective, &listing.collective) &&
        ct_name_is_plain(name) && !ct_parse_int(text, 1, INT32_MAX, &listing.id, NULL)) {
        snprintf(listing.name, sizeof listing.name, "%s", name);
        CT_APPEND(a->listings, listing);
    }
}

static void read_sample(char *text, ct_sample *samples, int count)
{
    long index = strtol(text, &text, 10);
    ct_sample sample = {.time_s = strtod(text, &text)};
    sample.spread = strtod(text, &text);
    sample.repeats = (int)strtol(text, &text, 10);
    sample.right = strcmp(text, " right") == 0;
    bool whole = sample.right || strcmp(text, " wrong") == 0;
    if (whole && index >= 0 && index < count && sample.time_s > 0 && sample.repeats > 0) {
        memcpy(sample.rounds_s, samples[index].rounds_s, sizeof sample.rounds_s);
        memcpy(sample.overlapped_s, samples[index].overlapped_s, sizeof sample.overlapped_s);
        samples[index] = sample;
    }
}

static void read_round(char *text, bool overlapped, ct_sample *samples, int count)
{
    long index = strtol(text, &text, 10);
    long round = strtol(text, &text, 10);
    double time_s = strtod(text, &text);
    if (index >= 0 && index < count && round >= 0 && round < CT_MAX_ROUNDS && !*text &&
        time_s < INFINITY)
        (overlapped ? samples[index].overlapped_s : samples[index].rounds_s)[round] = time_s;
}

static void read_verdict(char *text, ct_sample *samples, int count)
{
    long index = strtol(text, &text, 10);
    bool right = strcmp(text, " right") == 0;
    if ((right || strcmp(text, " wrong") == 0) && index >= 0 && index < count)
        samples[index] = (ct_sample){.repeats = 1, .right = right};
}

static void read_interval(char *text, ct_sample *samples, int count)
{
    long index = strtol(text, &text, 10);
    double low_s = strtod(text, &text);
    double high_s = strtod(text, &text);
    if (index >= 0 && index < count && low_s > 0 && high_s >= low_s) {
        samples[index].low_s = low_s;
        samples[index].high_s = high_s;
    }
}

static void read_first(char *text, ct_sample *samples, int count)
{
    long index = strtol(text, &text, 10);
    double time_s = strtod(text, &text);
    if (index >= 0 && index < count && time_s > 0 && time_s < INFINITY)
        samples[index].first_s = time_s;
}

static ct_response give_up(ct_probe *probe, ct_response response, const char *why)
{
    const char *complaints = why ? why : ct_process_complaints(probe->process);
    snprintf(probe->failure, sizeof probe->failure, "%s", complaints);
    ct_process_stop(probe->process, response == CT_ENDED || response == CT_GAVE_UP ? 1 : 0);
    probe->process = NULL;
    return response;
}

/* Reads replies up to "done". */
static ct_response hear_out(ct_probe *probe, double deadline_s, ct_sample *samples, int count)
{
    for (;;) {
        char *line = NULL;
        ct_response response = ct_process_listen(probe->process, deadline_s, &line);
        if (response != CT_ANSWERED)
            return give_up(probe, response, NULL);
        char *reply = strstr(line, CT_REPLY_TAG);
        if (!reply)
            continue;
        reply = ct_trim(reply + strlen(CT_REPLY_TAG));
        const char *kind = strsep(&reply, " ");
        if (strcmp(kind, "done") == 0)
            return CT_ANSWERED;
        if (!reply)
            continue;
        if (strcmp(kind, "error") == 0)
            return give_up(probe, CT_GAVE_UP, reply);
        if (strcmp(kind, "fact") == 0)
            read_fact(&probe->allocation, reply);
        else if (strcmp(kind, "algorithm") == 0)
            read_listing(&probe->allocation, reply);
        else if (strcmp(kind, "sample") == 0)
            read_sample(reply, samples, count);
        else if (strcmp(kind, "round") == 0 || strcmp(kind, "overlapped") == 0)
            read_round(reply, strcmp(kind, "overlapped") == 0, samples, count);
        else if (strcmp(kind, "pulse") == 0)
            probe->pulse_s = fmax(0, strtod(reply, NULL));
        else if (strcmp(kind, "trial") == 0)
            read_verdict(reply, samples, count);
        else if (strcmp(kind, "interval") == 0)
            read_interval(reply, samples, count);
        else if (strcmp(kind, "first") == 0)
            read_first(reply, samples, count);
    }
}

static colltune_status spawn(const ct_launch *launch, ct_probe *probe, colltune_error *error)
{
    char *program = ct_own_path(CT_PROGRAMS, launch->adapter->probe);
    ct_strings words = {0};
    for (char *const *word = launch->launcher; *word; word++)
        CT_APPEND(words, ct_format("%s", *word));
    if (launch->adapter->add_options)
        launch->adapter->add_options(launch->launcher, launch->collective, &launch->choice, &words);
    CT_APPEND(words, program);
    CT_APPEND(words, ct_format("%s", launch->mode));
    if (launch->tuning_directory)
        CT_APPEND(words, ct_format("%s", launch->tuning_directory));
    ct_settings settings = ct_settings_of(launch->settings);
    for (size_t i = 0; i < settings.count; i++)
        CT_APPEND(words, ct_format("%s=%s", settings.items[i].name, settings.items[i].value));
    ct_settings_free(&settings);
    CT_APPEND(words, NULL);
    colltune_status status =
        access(program, X_OK) == 0
            ? ct_process_start(words.items, &probe->process, error)
            : CT_FAIL(error, COLLTUNE_ERR_RUN, "%s is missing: colltune was built without %s",
                      program, launch->adapter->name);
    ct_strings_free(&words);
    return status;
}

colltune_status ct_probe_start(const ct_launch *launch, double deadline_s, ct_probe *probe,
                               colltune_error *error)
{
    double began_s = ct_clock_s();
    *probe = (ct_probe){0};
    CT_TRY(spawn(launch, probe, error));
    ct_response response = hear_out(probe, deadline_s, NULL, 0);
    CT_TRY(ct_check_interrupt(error));
    ct_allocation *a = &probe->allocation;
    if (response == CT_ENDED && !probe->failure[0])
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "%s could not start the probe, and gave no reason. Name only the launcher "
                       "and its options after --; colltune adds the program",
                       launch->launcher[0]);
    if (response != CT_ANSWERED || !a->mpi || a->layout.nodes == 0 || a->layout.ppn == 0)
        return CT_FAIL(error, COLLTUNE_ERR_RUN, "%s %s%s%s", launch->launcher[0],
                       response == CT_TIMED_OUT ? "did not start the probe within the budget"
                                                : "could not start the probe",
                       probe->failure[0] ? ":\n" : "", ct_trim(probe->failure));
    if (launch->adapter->describe_machine) {
        free(a->cpu);
        a->cpu = launch->adapter->describe_machine(launch->launcher);
    }
    probe->start_up_s = ct_clock_s() - began_s;
    return COLLTUNE_OK;
}

/* Takes over `command`. `wanted` has a bit for each sample that the answer must have. */
static ct_response ask(ct_probe *probe, char *command, double deadline_s, ct_sample *samples,
                       unsigned wanted)
{
    int count = wanted ? 32 - __builtin_clz(wanted) : 0;
    ct_process_say(probe->process, command);
    free(command);
    ct_response response = hear_out(probe, deadline_s, samples, count);
    for (int i = 0; response == CT_ANSWERED && i < count; i++)
        if (wanted >> i & 1 && samples[i].repeats == 0)
            return give_up(probe, CT_GAVE_UP,
                           "a reply was garbled on its way through the launcher");
    return response;
}

static ct_response choose_layout(ct_probe *probe, colltune_layout layout, double deadline_s)
{
    if (ct_layout_compare(layout, probe->layout) == 0)
        return CT_ANSWERED;
    probe->layout = layout;
    probe->pulse_s = 0;
    return ask(probe, ct_format("layout %d %d", layout.nodes, layout.ppn), deadline_s, NULL, 0);
}

ct_response ct_probe_time(ct_probe *probe, const char *operation, const ct_step *step,
                          const ct_options *options, double seconds_each, double deadline_s,
                          ct_sample *samples)
{
    ct_response response = choose_layout(probe, step->call.layout, deadline_s);
    if (response != CT_ANSWERED)
        return response;
    char *command = NULL;
    FILE *out = ct_text_stream(&command);
    if (step->rounds > 0)
        fprintf(out, "pair %s %" PRIu64 " %d %d %d %d", operation, step->call.bytes,
                step->element_bytes, step->first_round, step->rounds, step->root_stride);
    else
        fprintf(out, "time %s %" PRIu64 " %d %d %g %g", operation, step->call.bytes,
                options->min_repeats, options->max_repeats, options->precision, seconds_each);
    for (int i = 0; i < step->count; i++) {
        const colltune_choice *c = &step->choices[i];
        fprintf(out, " %s %d %d %d", c->algorithm, c->segment_bytes, c->fanout, c->radix);
        samples[i] = (ct_sample){0};
    }
    fclose(out);
    return ask(probe, command, deadline_s, samples, (1U << step->count) - 1);
}

ct_response ct_probe_time_distances(ct_probe *probe, int nodes, double deadline_s,
                                    ct_sample samples[CT_MAX_DISTANCES])
{
    memset(samples, 0, CT_MAX_DISTANCES * sizeof *samples);
    ct_response response = choose_layout(probe, (colltune_layout){nodes, 1}, deadline_s);
    if (response != CT_ANSWERED)
        return response;
    ct_process_say(probe->process, "distances");
    return hear_out(probe, deadline_s, samples, CT_MAX_DISTANCES);
}

ct_response ct_probe_feel(ct_probe *probe, colltune_layout layout, double deadline_s)
{
    ct_response response = choose_layout(probe, layout, deadline_s);
    return response == CT_ANSWERED ? ask(probe, ct_format("pulse"), deadline_s, NULL, 0) : response;
}

ct_response ct_probe_test(ct_probe *probe, const colltune_call *call, const colltune_choice *choice,
                          unsigned trials, int most_ranks, double deadline_s,
                          ct_sample verdicts[CT_TRIAL_COUNT])
{
    memset(verdicts, 0, CT_TRIAL_COUNT * sizeof *verdicts);
    ct_response response = choose_layout(probe, call->layout, deadline_s);
    if (response != CT_ANSWERED)
        return response;
    char *command = ct_format("test %s %u %d %d %s %d %d %d", ct_collectives[call->collective].name,
                              trials, most_ranks, CT_USUAL_CASES, choice->algorithm,
                              choice->segment_bytes, choice->fanout, choice->radix);
    return ask(probe, command, deadline_s, verdicts, trials);
}

ct_response ct_probe_restyle(ct_probe *probe, ct_method method, double confidence,
                             const ct_factors *factors, double deadline_s)
{
    char spelled[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(factors, spelled);
    char *command = ct_format("style %s %.15g %s", ct_method_names[method], confidence, spelled);
    return ask(probe, command, deadline_s, NULL, 0);
}

void ct_probe_close(ct_probe *probe)
{
    ct_allocation *a = &probe->allocation;
    ct_process_stop(probe->process, LEAVING_S + probe->start_up_s);
    char *texts[] = {a->mpi, a->build, a->transports, a->hosts, a->cpu};
    for (size_t i = 0; i < CT_LENGTH(texts); i++)
        free(texts[i]);
    free(a->listings.items);
    ct_facts_free(&a->facts);
    *probe = (ct_probe){0};
}

ct_provenance ct_probe_provenance(const ct_probe *probe)
{
    const ct_allocation *a = &probe->allocation;
    return (ct_provenance){"probe", a->mpi, a->build, a->transports, a->hosts, a->cpu};
}
