/* colltune-probe: carries out the tuner's commands and reports the samples. */
#include "probes/battery.h"
#include "probes/distances.h"
#include "probes/platform.h"
#include "probes/report.h"
#include "probes/survey.h"
#include "probes/timing.h"

#include <stdio.h>
#include <string.h>

/* A rank that has just slept is slower for a while, so a team stays awake between commands. */
static const double TEAM_AWAKE_S = 1;

typedef struct {
    ct_tree world;
    ct_seat seat;
    CT_LIST(ct_team) teams;
    ct_team *team; /* the current one, or NULL */
    ct_style style;
} probe;

static const char *next_word(char **rest)
{
    const char *word = strsep(rest, " ");
    if (!word)
        ct_give_up("a command ends too soon");
    return word;
}

static double next_number(char **rest, double least, double most)
{
    const char *word = next_word(rest);
    char *end = NULL;
    double number = strtod(word, &end);
    if (end == word || *end || !(number >= least && number <= most))
        ct_give_up("\"%s\" is no number from %g to %g", word, least, most);
    return number;
}

static int next_int(char **rest, int least, int most)
{
    return (int)next_number(rest, least, most);
}

static colltune_choice next_choice(char **rest)
{
    colltune_choice choice = ct_choice_named(next_word(rest));
    choice.segment_bytes = next_int(rest, 0, INT32_MAX);
    choice.fanout = next_int(rest, 0, INT32_MAX);
    choice.radix = next_int(rest, 0, INT32_MAX);
    return choice;
}

static void choose_team(probe *p, char *arguments)
{
    colltune_layout layout = {0};
    layout.nodes = next_int(&arguments, 1, p->world.ranks);
    layout.ppn = next_int(&arguments, 1, p->world.ranks / layout.nodes);
    size_t i = 0;
    while (i < p->teams.count && ct_layout_compare(p->teams.items[i].layout, layout) != 0)
        i++;
    if (i == p->teams.count)
        CT_APPEND(p->teams, ct_team_form(layout, p->seat));
    p->team = &p->teams.items[i];
    double nothing = 0;
    ct_tree_max(&p->world, &nothing, 1);
    if (p->team->member)
        ct_team_warm_up(p->team);
}

static void choose_style(probe *p, char *arguments)
{
    bool known = ct_method_find(next_word(&arguments), &p->style.method);
    p->style.confidence = next_number(&arguments, 0, 1);
    if (!known || !ct_factors_parse(arguments ? arguments : "", &p->style.factors))
        ct_give_up("no such style of timing");
}

static ct_operation find_operation(const char *name, bool uneven, colltune_collective *collective)
{
    bool is_collective = colltune_collective_find(name, collective);
    if (uneven && !(is_collective && ct_collectives[*collective].uneven))
        ct_give_up("%s takes no factors", name);
    if (is_collective)
        return ct_collective_operation(*collective);
    ct_quantity quantity = 0;
    if (!ct_quantity_find(name, &quantity) || quantity == CT_DISTANT_HOP)
        ct_give_up("no such operation: %s", name);
    if (quantity >= CT_ONE_SIDED)
        return ct_one_sided_operation(ct_one_sided_of(quantity));
    return quantity == CT_COMM_DUP    ? ct_comm_dup_operation
           : quantity == CT_COMM_FREE ? ct_comm_free_operation
                                      : ct_link_operations[quantity];
}

static int steer_all(const ct_team *team, colltune_collective collective, char *arguments,
                     ct_steering *steerings)
{
    int count = 0;
    for (; arguments && count < CT_MAX_CHOICES; count++) {
        colltune_choice choice = next_choice(&arguments);
        steerings[count] = ct_control_steer(team->tree.comm, collective, &choice);
    }
    return count;
}

static void report_pulse(ct_team *team)
{
    ct_reply("pulse %.6e", ct_team_pulse_s(team));
}

static void report_samples(ct_team *team, ct_steering *steerings, int count,
                           const ct_timing *timings)
{
    /* The other ranks have none of these settings, and the next command may involve them. */
    ct_control_engage(&(ct_steering){0});
    report_pulse(team);
    for (int i = 0; i < count; i++) {
        ct_reply("sample %d %.6e %.4f %d %s", i, timings[i].time_s, timings[i].spread,
                 timings[i].repeats, timings[i].right ? "right" : "wrong");
        if (timings[i].low_s > 0)
            ct_reply("interval %d %.6e %.6e", i, timings[i].low_s, timings[i].high_s);
        if (timings[i].first_s > 0)
            ct_reply("first %d %.6e", i, timings[i].first_s + steerings[i].set_up_s);
        MPI_Comm_free(&steerings[i].comm);
    }
}

static void time_operation(const probe *p, char *arguments)
{
    ct_team *team = p->team;
    const ct_style *style = &p->style;
    colltune_collective collective = 0;
    ct_operation operation =
        find_operation(next_word(&arguments), style->factors.count > 0, &collective);
    uint64_t bytes = (uint64_t)next_int(&arguments, 0, INT32_MAX);
    ct_patience patience = {.style = *style};
    patience.min_repeats = next_int(&arguments, 1, CT_MAX_REPEATS);
    patience.max_repeats = next_int(&arguments, 1, CT_MAX_REPEATS);
    patience.precision = next_number(&arguments, 0, 1);
    patience.seconds_each = next_number(&arguments, 0, 1e9);

    ct_steering steerings[CT_MAX_CHOICES];
    int count = steer_all(team, collective, arguments, steerings);
    ct_timing timings[CT_MAX_CHOICES] = {0};
    ct_time_in_turns(team, &operation, bytes, &patience, steerings, count, timings);
    report_samples(team, steerings, count, timings);
}

static colltune_collective next_collective(char **rest)
{
    colltune_collective collective = 0;
    if (!colltune_collective_find(next_word(rest), &collective))
        ct_give_up("no such collective");
    return collective;
}

static void time_pairs(const probe *p, char *arguments)
{
    ct_operation operation = ct_application_operation(next_collective(&arguments));
    uint64_t bytes = (uint64_t)next_int(&arguments, 0, INT32_MAX);
    ct_rounds rounds = {.element_bytes = next_int(&arguments, 1, 16)};
    rounds.first = next_int(&arguments, 0, INT32_MAX - CT_MAX_ROUNDS);
    rounds.count = next_int(&arguments, 1, CT_MAX_ROUNDS);
    rounds.root_stride = next_int(&arguments, 0, INT32_MAX);
    ct_steering steerings[CT_MAX_CHOICES];
    int count = steer_all(p->team, operation.collective, arguments, steerings);
    ct_timing timings[CT_MAX_CHOICES] = {0};
    ct_time_in_rounds(p->team, &operation, bytes, steerings, count, &rounds, timings);
    for (int i = 0; i < count; i++) {
        timings[i].repeats = rounds.count;
        for (int round = 0; round < rounds.count; round++) {
            ct_reply("round %d %d %.6e", i, round, rounds.times_s[round][i]);
            if (ct_is_nonblocking(operation.collective))
                ct_reply("overlapped %d %d %.6e", i, round, rounds.overlapped_s[round][i]);
        }
    }
    report_samples(p->team, steerings, count, timings);
}

static void test_conformance(const probe *p, char *arguments)
{
    ct_battery battery = {.collective = next_collective(&arguments)};
    battery.trials = (unsigned)next_int(&arguments, 0, CT_BATTERY);
    battery.most_ranks = next_int(&arguments, 2, CT_MOST_TRIAL_RANKS);
    battery.cases = next_int(&arguments, 1, INT32_MAX);
    battery.choice = next_choice(&arguments);
    ct_run_battery(p->team, &battery);
}

static bool is_for_team(const char *command)
{
    return strncmp(command, "time ", 5) == 0 || strncmp(command, "pair ", 5) == 0 ||
           strncmp(command, "test ", 5) == 0 || strcmp(command, "pulse") == 0 ||
           strcmp(command, "distances") == 0;
}

/* Only the current team hears a command that is for it; the other ranks sleep through it. */
static void await_command(const probe *p, char command[CT_COMMAND_SIZE])
{
    memset(command, 0, CT_COMMAND_SIZE);
    if (p->world.rank == 0 && fgets(command, CT_COMMAND_SIZE, stdin))
        command[strcspn(command, "\n")] = '\0';
    bool in_team = p->team && p->team->member;
    if (in_team)
        ct_tree_await(&p->team->tree, command, CT_COMMAND_SIZE, TEAM_AWAKE_S);
    if (!in_team || !is_for_team(command))
        ct_tree_await(&p->world, command, CT_COMMAND_SIZE, in_team ? TEAM_AWAKE_S : 0);
}

static void serve(probe *p)
{
    for (;;) {
        ct_reply("done");
        char command[CT_COMMAND_SIZE];
        await_command(p, command);
        if (!command[0])
            return;
        if (strncmp(command, "layout ", 7) == 0)
            choose_team(p, command + 7);
        else if (strncmp(command, "style ", 6) == 0)
            choose_style(p, command + 6);
        else if (strncmp(command, "time ", 5) == 0 && p->team)
            time_operation(p, command + 5);
        else if (strncmp(command, "pair ", 5) == 0 && p->team)
            time_pairs(p, command + 5);
        else if (strcmp(command, "pulse") == 0 && p->team)
            report_pulse(p->team);
        else if (strcmp(command, "distances") == 0 && p->team)
            ct_report_distances(&p->team->tree);
        else if (strncmp(command, "test ", 5) == 0 && p->team)
            test_conformance(p, command + 5);
        else
            ct_give_up("unexpected command: %s", command);
    }
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    bool tuned = argc == 3 && strcmp(word, CT_MODE_TUNED) == 0;
    ct_mode mode = {tuned ? argv[2] : NULL, argv + (tuned || argc < 2 ? argc : 2)};
    if (!tuned && strcmp(word, CT_MODE_SEARCH) != 0) {
        fputs("colltune-probe is started by colltune; see colltune calibrate --help\n", stderr);
        return 2;
    }
    ct_control_prepare(&mode);
    MPI_Init(&argc, &argv);
    ct_control_start(&mode);
    probe p = {.world = ct_tree_over(MPI_COMM_WORLD)};
    /* srun sends the input to every rank, and stalls once one has left too much unread. */
    if (p.world.rank != 0 && !ct_simulated)
        fclose(stdin);
    p.seat = ct_survey(&p.world, !tuned);
    serve(&p);
    for (size_t i = 0; i < p.teams.count; i++)
        ct_team_disband(&p.teams.items[i]);
    free(p.teams.items);
    ct_control_finish();
    return MPI_Finalize();
}
