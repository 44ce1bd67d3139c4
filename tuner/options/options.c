#include "tuner/options/options.h"

#include "src/core/units.h"
#include "tuner/options/config.h"

#include <getopt.h>
#include <string.h>

enum { EVERY_COMMAND = 0, HELP_INDENT = 24 };

typedef struct {
    const char *name;
    const char *value; /* what the help calls it; NULL for a flag */
    unsigned group;
    size_t offset;
    ct_value_reader *read;
    const char *untuned; /* the default, or NULL */
    const char *help;
} option;

#define AT(member) offsetof(ct_options, member)

static const option OPTIONS[] = {
    {"dir", "DIR", EVERY_COMMAND, AT(directory), ct_read_text, "colltune-out",
     "one cluster and MPI's store and outputs"},
    {"budget", "TIME", CT_TAKES_BUDGET, AT(budget_s), ct_read_duration, "30s",
     "how long to take, all told"},
    {"config", "FILE", CT_TAKES_BUDGET | CT_TAKES_DECISION, AT(config), ct_read_text, NULL,
     "a file of options, or quick, standard or thorough"},
    {"assume", "LIST", CT_TAKES_DECISION, AT(assumptions), ct_read_assumptions, "none",
     "what holds for every program that will use the tuning:\n"
     "commutative-ops  no reduction depends on operand order\n"
     "matching-types   all ranks of a call pass the same type\n"
     "same-types       a call sends and receives the same type\n"
     "full-arguments   arguments that MPI ignores are still right\n"},
    {"max-nodes", "N", CT_TAKES_DECISION, AT(max_nodes), ct_read_count, NULL,
     "also write rules up to N nodes, from predictions"},
    {"workload", "FILE", CT_TAKES_WORKLOAD, AT(workload), ct_read_text, NULL,
     "one application's calls, from colltune profile or a SimGrid trace"},
    {"collectives", "LIST", CT_TAKES_SEARCH, AT(collectives), ct_read_collectives, "all",
     "which to tune, such as bcast,iallreduce or all,nonblocking"},
    {"min-bytes", "SIZE", CT_TAKES_SEARCH, AT(min_bytes), ct_read_size, NULL,
     "the smallest size (default 8)"},
    {"max-bytes", "SIZE", CT_TAKES_SEARCH, AT(max_bytes), ct_read_size, NULL,
     "the largest size (default 1M; all of a recording)"},
    {"segments", "LIST", CT_TAKES_SEARCH, AT(segments), ct_read_segments, "2K,8K,32K,128K",
     "segment sizes to try"},
    {"fanouts", "LIST", CT_TAKES_SEARCH, AT(fanouts), ct_read_branchings, "2,4,8",
     "numbers of chains to try"},
    {"radixes", "LIST", CT_TAKES_SEARCH, AT(radixes), ct_read_branchings, "2,4,8",
     "radixes of k-nomial trees to try"},
    {"precision", "SHARE", CT_TAKES_BUDGET, AT(precision), ct_read_fraction, "4%",
     "repeat until a 95% interval is this tight"},
    {"min-repeats", "N", CT_TAKES_BUDGET, AT(min_repeats), ct_read_repeats, "5",
     "the fewest repeats of a quick call"},
    {"max-repeats", "N", CT_TAKES_BUDGET, AT(max_repeats), ct_read_repeats, "40",
     "the most repeats of any call"},
    {"recording", "FILE", CT_TAKES_SEARCH, AT(recording), ct_read_text, NULL,
     "answer the search from a recorded sweep (CSV)"},
    {"dry-run", NULL, CT_TAKES_SEARCH, AT(dry_run), ct_read_flag, NULL,
     "say what would be measured, and write nothing"},
    {"target", "NAME", CT_TAKES_TARGET, AT(target), ct_read_target, "library",
     "library (the MPI's tuning file) or selector"},
    {"nodes", "N", CT_TAKES_LAYOUT, AT(said.layout.nodes), ct_read_count, NULL,
     "the number of nodes"},
    {"ppn", "N", CT_TAKES_LAYOUT, AT(said.layout.ppn), ct_read_count, NULL, "ranks per node"},
    {"bytes", "SIZE", CT_TAKES_CALL, AT(bytes), ct_read_size, NULL,
     "the vector, or for gathers, scatters and alltoalls one block"},
    {"mpi", "NAME", CT_TAKES_ORIGIN, AT(mpi), ct_read_text, NULL,
     "the MPI that was measured, such as openmpi-4.1.6"},
    {"algorithm", "NAME", CT_TAKES_ORIGIN, AT(algorithm), ct_read_text, NULL,
     "the algorithm that was forced, by its name or the MPI's number\n"
     "(default: what the log says, or else the MPI's own choice)"},
    {"segment", "SIZE", CT_TAKES_ORIGIN, AT(said.choice.segment_bytes), ct_read_segment, NULL,
     "its segment size"},
    {"fanout", "N", CT_TAKES_ORIGIN, AT(said.choice.fanout), ct_read_count, NULL, "its fan-out"},
    {"radix", "N", CT_TAKES_ORIGIN, AT(said.choice.radix), ct_read_count, NULL, "its radix"},
    {"summary", NULL, CT_TAKES_RUN, AT(summary), ct_read_flag, NULL,
     "say at the end what was chosen, and how often"},
    {"host-buffers", NULL, CT_TAKES_RUN, AT(host_buffers), ct_read_flag, NULL,
     "vouch that the program passes MPI no buffer on a GPU"},
    {"json", NULL, CT_TAKES_JSON, AT(json), ct_read_flag, NULL, "print JSON, for scripts"},
    {"help", NULL, EVERY_COMMAND, AT(help), ct_read_flag, NULL, "print this help"},
};

enum { OPTION_COUNT = CT_LENGTH(OPTIONS), MOST_TAKEN = 48, FIRST_CODE = 256 };

typedef struct {
    int count;
    ct_option items[MOST_TAKEN]; /* --help comes last */
} taken_options;

static taken_options taken_by(unsigned groups, const ct_option *own, ct_options *options)
{
    taken_options taken = {0};
    for (const option *o = OPTIONS; o < OPTIONS + OPTION_COUNT; o++) {
        for (; o->group == CT_TAKES_JSON && own && own->name; own++)
            taken.items[taken.count++] = *own;
        if (o->group == EVERY_COMMAND || (o->group & groups))
            taken.items[taken.count++] = (ct_option){
                o->name, o->value, (char *)options + o->offset, o->read, o->untuned, o->help};
    }
    return taken;
}

static colltune_status set(ct_options *options, const option *o, const char *text,
                           colltune_error *error)
{
    return o->read(text, (char *)options + o->offset, error);
}

/* A configuration holds how to calibrate, not which files to use. */
static bool is_configurable(const option *o)
{
    return (o->group & (CT_TAKES_BUDGET | CT_TAKES_SEARCH | CT_TAKES_DECISION)) && o->value &&
           o->read != ct_read_text;
}

static colltune_status configure(const char *name, const char *value, void *options,
                                 colltune_error *error)
{
    const option *o = OPTIONS;
    while (o < OPTIONS + OPTION_COUNT && !ct_same_word(name + strspn(name, "-"), o->name))
        o++;
    if (o == OPTIONS + OPTION_COUNT)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "unknown setting \"%s\"", name);
    if (!is_configurable(o))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "\"%s\" goes on the command line, not in this file", name);
    colltune_status status = set(options, o, value, error);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s", o->name);
    return status;
}

static colltune_status refuse_option(const char *command, const char *word,
                                     const taken_options *taken, colltune_error *error)
{
    const char *name = word + strspn(word, "-");
    int length = (int)strcspn(name, "=");
    for (const ct_option *o = taken->items; o < taken->items + taken->count; o++)
        if (strncmp(o->name, name, (size_t)length) == 0)
            return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                           optopt ? "--%.*s takes no value"
                                  : "--%.*s could be one of several options",
                           length, name);
    for (const option *o = OPTIONS; o < OPTIONS + OPTION_COUNT; o++)
        if (strncmp(o->name, name, (size_t)length) == 0 && !o->name[length])
            return CT_FAIL(error, COLLTUNE_ERR_USAGE, "%s does not take --%s", command, o->name);
    return CT_FAIL(error, COLLTUNE_ERR_USAGE, "unknown option %s", word);
}

static colltune_status read_flags(int argc, char **argv, unsigned groups,
                                  const taken_options *taken, ct_options *options,
                                  colltune_error *error)
{
    struct option known[MOST_TAKEN + 1] = {0};
    for (int i = 0; i < taken->count; i++)
        known[i] = (struct option){taken->items[i].name,
                                   taken->items[i].value ? required_argument : no_argument, NULL,
                                   FIRST_CODE + i};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == ':')
            return CT_FAIL(error, COLLTUNE_ERR_USAGE, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_CODE)
            return CT_FAIL(error, COLLTUNE_ERR_USAGE, "unknown option -%c%s", optopt,
                           groups & CT_TAKES_LAUNCHER
                               ? "; a launcher goes after --, as in -- mpirun -np 8"
                               : "");
        if (code == '?')
            return refuse_option(argv[0], argv[optind - 1], taken, error);
        const ct_option *o = &taken->items[code == 'h' ? taken->count - 1 : code - FIRST_CODE];
        if (o->read(optarg, o->place, error) != COLLTUNE_OK) {
            ct_error_locate(error, "--%s", o->name);
            return COLLTUNE_ERR_USAGE;
        }
    }
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return COLLTUNE_OK;
}

colltune_status ct_options_parse(int argc, char **argv, unsigned groups, const ct_option *own,
                                 ct_options *options, colltune_error *error)
{
    *options = (ct_options){0};
    for (int i = 0; i < OPTION_COUNT; i++)
        if (OPTIONS[i].untuned)
            CT_TRY(set(options, &OPTIONS[i], OPTIONS[i].untuned, error));
    for (const ct_option *o = own; o && o->name; o++)
        if (o->untuned)
            CT_TRY(o->read(o->untuned, o->place, error));
    taken_options taken = taken_by(groups, own, options);
    for (int i = 1; i < argc && (groups & CT_TAKES_LAUNCHER); i++) {
        if (strcmp(argv[i], "--") == 0) {
            options->launcher = argv + i + 1;
            argc = i;
        }
    }
    CT_TRY(read_flags(argc, argv, groups, &taken, options, error));
    if (options->config) {
        if (ct_config_read(options->config, configure, options, error) != COLLTUNE_OK)
            return COLLTUNE_ERR_USAGE;
        CT_TRY(read_flags(argc, argv, groups, &taken, options, error));
    }
    if (options->launcher && !options->launcher[0])
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "no launcher follows --; try -- mpirun -np 8");
    if (options->max_bytes && options->min_bytes > options->max_bytes)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "--min-bytes is above --max-bytes");
    if (options->min_repeats > options->max_repeats)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "--min-repeats is above --max-repeats");
    return COLLTUNE_OK;
}

void ct_options_print_help(FILE *out, unsigned groups, const ct_option *own)
{
    taken_options taken = taken_by(groups, own, &(ct_options){0});
    for (const ct_option *o = taken.items; o < taken.items + taken.count; o++) {
        int used = fprintf(out, "  --%s %s", o->name, o->value ? o->value : "");
        fprintf(out, "%*s", HELP_INDENT - used, "");
        for (const char *letter = o->help; *letter; letter++)
            fprintf(out, "%c%*s", *letter, *letter == '\n' ? HELP_INDENT : 0, "");
        if (o->untuned && !strstr(o->help, "(default"))
            fprintf(out, "%s(default %s)", strchr(o->help, '\n') ? "" : " ", o->untuned);
        fputc('\n', out);
    }
}

colltune_status ct_options_call(const ct_options *options, const char *collective,
                                colltune_call *call, colltune_error *error)
{
    colltune_layout said = options->said.layout;
    *call = (colltune_call){.bytes = options->bytes};
    if (collective && ct_parse_collective(collective, &call->collective, error) != COLLTUNE_OK)
        return COLLTUNE_ERR_USAGE;
    if (!said.nodes && !said.ppn && !call->bytes)
        return COLLTUNE_OK;
    if (!collective)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "a call needs a collective, such as allreduce");
    call->layout = (colltune_layout){said.nodes ? said.nodes : 1, said.ppn ? said.ppn : 1};
    int64_t ranks = (int64_t)call->layout.nodes * call->layout.ppn;
    if (ranks < 2 || ranks > CT_MAX_RANKS)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "a call needs --nodes and --ppn that make from 2 to %d ranks", CT_MAX_RANKS);
    if (!call->bytes && !ct_is_barrier(call->collective))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "a call of %s needs --bytes", collective);
    return COLLTUNE_OK;
}

bool ct_options_cover(const ct_options *options, const colltune_call *call)
{
    bool in_range = call->bytes >= options->min_bytes &&
                    (options->max_bytes == 0 || call->bytes <= options->max_bytes);
    return (options->collectives >> call->collective & 1) &&
           (in_range || ct_is_barrier(call->collective));
}
