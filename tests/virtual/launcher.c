/* Stands in for the launcher, the probe behind it and the clock, by the linker's --wrap. */
#include "models/regression/model.h"
#include "probes/protocol.h"
#include "src/core/hash.h"
#include "src/core/lines.h"
#include "src/table/write.h"
#include "tests/virtual/machine.h"
#include "tuner/system/process.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* A round trip through the launcher, and a time slice lost to a neighbour. */
static const double COMMAND_S = 3e-4;
static const double TIME_SLICE_S = 4e-3;

static const double PREDICTION_S = 3e-5;

struct ct_process {
    colltune_table *files; /* that the MPI follows, or NULL */
    colltune_layout layout;
    uint64_t key;
    double ends_s; /* by an outage */
    char *text;
    FILE *out;
    ct_lines replies;
};

static virtual_machine machine;
static double now_s = 1;
static uint64_t draws;
static int launches;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
double __wrap_ct_clock_s(void)
{
    now_s += 1e-6;
    if (machine.stop_s > 0 && now_s > machine.stop_s)
        raise(SIGTERM);
    return now_s + (machine.thinking > 0 ? machine.thinking * (double)clock() / CLOCKS_PER_SEC : 0);
}

__typeof__(ct_model_predict) __real_ct_model_predict;

/* Where the processor's time does not count, its main work does, so that a run can be repeated. */
ct_estimate __wrap_ct_model_predict(const ct_model *model, const ct_algorithm *algorithm,
                                    const colltune_choice *choice, const colltune_call *call)
{
    now_s += machine.thinking > 0 ? 0 : PREDICTION_S;
    return __real_ct_model_predict(model, algorithm, choice, call);
}

static double normal(void)
{
    return virtual_normal(
        ct_stir(ct_stir((uint64_t)machine.seed, (uint64_t)machine.run), ++draws << 8));
}

static double uniform(void)
{
    return erfc(normal() / M_SQRT2) / 2;
}

static double disturbance_s(void)
{
    double phase = machine.burst_s > 0 ? fmod(now_s / machine.burst_s + 0.37 * machine.seed, 2) : 0;
    return phase > 1 ? TIME_SLICE_S * (0.5 + 2 * uniform()) : 0;
}

static double trip_s(const ct_process *p)
{
    double time_s = 2 * (1 + log2(ct_layout_ranks(p->layout))) * machine.rates[CT_HOPS] *
                        exp(machine.noise * normal()) +
                    disturbance_s();
    now_s += time_s;
    return time_s;
}

static double observed_s(double true_s)
{
    double time_s = true_s * exp(machine.noise * normal()) + disturbance_s();
    return time_s * (uniform() < machine.outliers ? 1.5 + 4.5 * uniform() : 1);
}

/* One run, with the round trips that start it and collect its time. */
static double run_s(const ct_process *p, double true_s)
{
    double time_s = observed_s(true_s);
    now_s += time_s + 2 * trip_s(p);
    return time_s;
}

static double next_number(char **rest)
{
    return strtod(*rest, rest);
}

/* Reads the choices that end a command, and gives each one's time in this launch. */
static int read_choices(const ct_process *p, const char *operation, uint64_t bytes, char *rest,
                        double *times_s)
{
    colltune_call call = {0, p->layout, bytes};
    ct_link_sample link = {0, p->layout, bytes, 0};
    int count = 0;
    for (; *rest; count++) {
        rest += strspn(rest, " ");
        colltune_choice choice = ct_choice_named(strsep(&rest, " "));
        choice.segment_bytes = (int)next_number(&rest);
        choice.fanout = (int)next_number(&rest);
        choice.radix = (int)next_number(&rest);
        if (!colltune_collective_find(operation, &call.collective) &&
            ct_quantity_find(operation, &link.quantity)) {
            times_s[count] = virtual_link_time_s(&machine, &link);
            continue;
        }
        if (ct_choice_is_default(&choice))
            choice = p->files
                         ? colltune_table_lookup(p->files, COLLTUNE_TARGET_LIBRARY, &call)->choice
                         : ct_default_decision.choice;
        double shift = 5 * virtual_normal(p->key) +
                       virtual_normal(ct_stir(p->key, virtual_key_of(call.collective, &choice)));
        times_s[count] = virtual_time_s(&machine, &call, &choice) * exp(machine.shift * shift);
        now_s += 20 * trip_s(p);
    }
    return count;
}

static void reply_pulse(const ct_process *p)
{
    double trips_s[] = {trip_s(p), trip_s(p), trip_s(p)};
    ct_sort(trips_s, CT_LENGTH(trips_s), sizeof *trips_s, ct_order_doubles);
    fprintf(p->out, CT_REPLY_TAG "pulse %g\n", trips_s[1]);
}

static void time_medians(const ct_process *p, char *rest)
{
    const char *operation = strsep(&rest, " ");
    uint64_t bytes = (uint64_t)next_number(&rest);
    size_t least = (size_t)next_number(&rest);
    size_t most = (size_t)next_number(&rest);
    double precision = next_number(&rest);
    double seconds_each = next_number(&rest);
    double true_s[CT_MAX_CHOICES];
    for (int i = 0, count = read_choices(p, operation, bytes, rest, true_s); i < count; i++) {
        double times_s[CT_MAX_REPEATS] = {run_s(p, true_s[i])};
        double end_s = now_s + seconds_each;
        double spread = INFINITY;
        size_t n = times_s[0] >= CT_LONG_CALL_S;
        while (n < 2 || (n < most && now_s < end_s && (n < least || 2 * spread > precision))) {
            times_s[n++] = run_s(p, true_s[i]);
            ct_sort(times_s, n, sizeof *times_s, ct_order_doubles);
            size_t outside = (size_t)fmax(0, ((double)n - sqrt((double)n)) / 2);
            spread = fmax(1e-3, log(times_s[n - 1 - outside] / times_s[outside]) / 2);
        }
        fprintf(p->out, CT_REPLY_TAG "sample %d %g %g %zu right\n", i, times_s[(n - 1) / 2], spread,
                n);
    }
    reply_pulse(p);
}

static void time_pairs(const ct_process *p, char *rest)
{
    const char *operation = strsep(&rest, " ");
    enum { BYTES, ELEMENT_BYTES, FIRST_ROUND, ROUNDS, ROOT_STRIDE, NUMBERS };
    double numbers[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = next_number(&rest);
    double true_s[CT_MAX_CHOICES] = {0};
    int count = read_choices(p, operation, (uint64_t)numbers[BYTES], rest, true_s);
    bool warms_up = false;
    for (int i = 0; i < count; i++)
        warms_up |= true_s[i] < CT_LONG_CALL_S;
    for (int round = -warms_up; round < numbers[ROUNDS]; round++)
        for (int i = 0; i < count; i++)
            fprintf(p->out, CT_REPLY_TAG "round %d %d %g\n", i, round, run_s(p, true_s[i]));
    for (int i = 0; i < count; i++)
        fprintf(p->out, CT_REPLY_TAG "sample %d %g 0 %.0f right\n", i, true_s[i], numbers[ROUNDS]);
    reply_pulse(p);
}

static void time_distances(const ct_process *p)
{
    int rungs = ct_distances_within(p->layout.nodes);
    double times_s[CT_MAX_DISTANCES][CT_DISTANCE_ROUNDS];
    for (int round = 0; round < CT_DISTANCE_ROUNDS; round++) {
        for (int rung = 0; rung < rungs; rung++) {
            ct_link_sample hop = {
                CT_DISTANT_HOP, {ct_distance_at(rung) + 1, 1}, CT_DISTANT_HOP_BYTES, 0};
            times_s[rung][round] = observed_s(virtual_link_time_s(&machine, &hop));
            now_s += 4 * times_s[rung][round];
        }
    }
    for (int rung = 0; rung < rungs; rung++) {
        ct_sort(times_s[rung], CT_DISTANCE_ROUNDS, sizeof(double), ct_order_doubles);
        fprintf(p->out, CT_REPLY_TAG "sample %d %g 0 %d right\n", rung,
                times_s[rung][CT_DISTANCE_ROUNDS / 2], CT_DISTANCE_ROUNDS);
    }
}

static void pass_trials(const ct_process *p, char *rest)
{
    strsep(&rest, " ");
    unsigned trials = (unsigned)next_number(&rest);
    for (int trial = 0; trial < CT_TRIAL_COUNT; trial++)
        if (trials >> trial & 1)
            fprintf(p->out, CT_REPLY_TAG "trial %d right\n", trial);
    now_s += 0.02;
}

static void begin_replies(ct_process *p)
{
    free(p->text);
    p->out = ct_text_stream(&p->text);
}

static void end_replies(ct_process *p)
{
    fputs(CT_REPLY_TAG "done\n", p->out);
    fclose(p->out);
    p->replies = ct_lines_of("", p->text);
}

void __wrap_ct_process_say(ct_process *p, const char *line)
{
    char *copy = ct_format("%s", line);
    char *rest = copy;
    const char *command = strsep(&rest, " ");
    begin_replies(p);
    now_s += COMMAND_S;
    if (strcmp(command, "layout") == 0) {
        p->layout.nodes = (int)next_number(&rest);
        p->layout.ppn = (int)next_number(&rest);
        now_s += 0.015;
    } else if (strcmp(command, "time") == 0) {
        time_medians(p, rest);
    } else if (strcmp(command, "pair") == 0) {
        time_pairs(p, rest);
    } else if (strcmp(command, "distances") == 0) {
        time_distances(p);
    } else if (strcmp(command, "test") == 0) {
        pass_trials(p, rest);
    } else {
        reply_pulse(p);
    }
    end_replies(p);
    free(copy);
}

colltune_status __wrap_ct_process_start(char *const *argv, ct_process **process,
                                        colltune_error *error)
{
    if (launches++ == 0)
        machine = virtual_machine_of(argv);
    ct_process *p = *process = ct_allocate(1, sizeof *p);
    while (argv[2])
        argv++;
    fprintf(stderr, "virtual launch %d\n", launches);
    if (strcmp(argv[0], CT_MODE_TUNED) == 0 && machine.drops_files == 0)
        CT_TRY(ct_table_load_from(argv[1], &p->files, error));
    now_s += machine.launch_s + (launches > 1 ? machine.later_launch_s : 0);
    p->key = (uint64_t)(uniform() * 0x1p60);
    p->ends_s = machine.outage_s > 0 ? now_s - machine.outage_s * log(uniform()) : INFINITY;
    begin_replies(p);
    fprintf(p->out, CT_REPLY_TAG "fact mpi openmpi-4.%.0f.%.0f\n" CT_REPLY_TAG "fact memory %g\n",
            machine.minor, machine.patch, VIRTUAL_MEMORY_BYTES);
    fprintf(p->out, CT_REPLY_TAG "fact nodes %.0f\n" CT_REPLY_TAG "fact ppn %.0f\n", machine.nodes,
            machine.ppn);
    for (const ct_algorithm *each = machine.catalog.items;
         each < machine.catalog.items + machine.catalog.count; each++)
        fprintf(p->out, CT_REPLY_TAG "algorithm %s %s %d\n", ct_collectives[each->collective].name,
                each->name, each->id);
    end_replies(p);
    return COLLTUNE_OK;
}

ct_response __wrap_ct_process_listen(ct_process *p, double deadline_s, char **line)
{
    double late_s = __wrap_ct_clock_s() - deadline_s;
    if (late_s > 0) {
        now_s = isfinite(late_s) ? now_s - late_s : deadline_s;
        return CT_TIMED_OUT;
    }
    *line = ct_lines_next(&p->replies);
    return now_s > p->ends_s || !*line ? CT_ENDED : CT_ANSWERED;
}

const char *__wrap_ct_process_complaints(ct_process *p)
{
    return now_s > p->ends_s ? "a node has failed" : "";
}

void __wrap_ct_process_stop(ct_process *p, double patience_s)
{
    if (!p)
        return;
    now_s += fmin(patience_s, 0.1 * machine.launch_s);
    colltune_table_free(p->files);
    free(p->text);
    free(p);
}
/* NOLINTEND(bugprone-reserved-identifier) */
