#include "db/import/log_settings.h"

#include "src/core/units.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)
#define UNREADABLE "?"

enum { ANY = COLLTUNE_COLLECTIVE_COUNT, MOST_WORDS = 256, MOST_ECHOED_WORDS = 24 };

typedef struct {
    const char *text; /* without the dashes of an option */
    bool is_option;
    char end; /* the letter that follows it */
} word;

typedef struct {
    size_t number;
    bool is_traced; /* by a shell's set -x */
    int count;
    word words[MOST_WORDS + 2]; /* two empty ones follow the last */
} log_line;

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_-.$", letter));
}

static void split(char *text, log_line *line)
{
    line->is_traced = text[strspn(text, " ")] == '+';
    line->count = 0;
    while (*text && line->count < MOST_WORDS) {
        char *start = text;
        while (is_in_word(*text))
            text++;
        word next = {start + strspn(start, "-."), *start == '-', *text};
        char *end = text;
        text += *text != '\0';
        while (end > next.text && strchr("-.", end[-1]))
            end--;
        *end = '\0';
        if (end > next.text)
            line->words[line->count++] = next;
    }
    line->words[line->count] = line->words[line->count + 1] = (word){.text = ""};
}

/* `list` has a space after each word. */
static bool is_among(const char *text, const char *list)
{
    size_t length = strlen(text);
    for (; *list; list = strchr(list, ' ') + 1)
        if (strncasecmp(list, text, length) == 0 && list[length] == ' ')
            return true;
    return false;
}

static bool mentions(const log_line *line, const char *list)
{
    for (int i = 0; i < line->count; i++)
        if (is_among(line->words[i].text, list))
            return true;
    return false;
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool means_default(const char *text)
{
    return is_among(text, CT_DEFAULT " baseline auto ignore 0 ");
}

static bool is_known_name(const ct_log_settings *s, const char *text)
{
    return s->hints->is_algorithm && s->hints->is_algorithm(text);
}

static bool is_algorithm(const ct_log_settings *s, const char *text)
{
    return is_number(text) || means_default(text) || is_known_name(s, text);
}

static void assign(ct_log_setting *setting, const log_line *line, ct_setting_scope scope,
                   const char *value)
{
    *setting = (ct_log_setting){line->number, scope, ""};
    snprintf(setting->value, sizeof setting->value, "%.*s", COLLTUNE_NAME_SIZE - 1, value);
}

static bool is_launch(const log_line *line)
{
    bool names_benchmark = false;
    for (int i = 0; i < line->count; i++)
        names_benchmark |= strncmp(line->words[i].text, "osu_", 4) == 0 ||
                           strncmp(line->words[i].text, "IMB-", 4) == 0;
    return names_benchmark &&
           mentions(line, "mpirun mpiexec mpiexec.hydra mpirun.mpich mpiexec.mpich mpirun.openmpi "
                          "orterun prterun srun jsrun aprun ibrun mpirun_rsh mpiexec_mpt ");
}

static int *launch_count(ct_launch *launch, const char *option, bool is_srun)
{
    if (strcmp(option, "N") == 0)
        return is_srun ? &launch->layout.nodes : &launch->layout.ppn;
    if (is_among(option, "ppn npernode perhost ntasks-per-node tasks-per-node "))
        return &launch->layout.ppn;
    return is_among(option, "n np ntasks ") ? &launch->ranks
           : is_among(option, "nodes ")     ? &launch->layout.nodes
                                            : NULL;
}

/* jsrun's -n counts sets of resources, and not ranks. */
static ct_launch launch_of(const log_line *line)
{
    ct_launch launch = {0};
    bool is_srun = mentions(line, "srun ");
    int count = mentions(line, "jsrun ") ? 0 : line->count;
    for (const word *w = line->words; w < line->words + count; w++) {
        bool is_joined = is_number(w->text + 1); /* as in -N2 */
        char letter[] = {*w->text, '\0'};
        int *number =
            w->is_option ? launch_count(&launch, is_joined ? letter : w->text, is_srun) : NULL;
        if (strcmp(w->text, "ppr") == 0 && strcmp(w[2].text, "node") == 0)
            number = &launch.layout.ppn;
        if (number)
            ct_parse_int(is_joined ? w->text + 1 : w[1].text, 1, CT_MAX_RANKS, number, NULL);
    }
    return launch;
}

static void rescope(ct_log_settings *s, ct_setting_scope ended, ct_setting_scope next)
{
    for (int collective = 0; collective < ANY; collective++) {
        for (ct_log_setting *each = s->set[collective];
             each < s->set[collective] + CT_SETTING_COUNT; each++) {
            if (each->scope == ended)
                *each = (ct_log_setting){0};
            else if (each->scope == next)
                each->scope = ended;
        }
    }
}

/* As in "[0] MPI startup(): I_MPI_ADJUST_ALLREDUCE=3". */
static bool is_of_startup(const log_line *line)
{
    return mentions(line, "MPI ") && mentions(line, "startup ");
}

/* The variables that force an algorithm have a collective's name in their middle. */
static const struct {
    const char *start, *end;
    ct_setting_kind kind;
} VARIABLES[] = {
    {"coll_tuned_", "_algorithm", CT_SET_ALGORITHM},
    {"coll_tuned_", "_algorithm_segmentsize", CT_SET_SEGMENT},
    {"coll_tuned_", "_algorithm_chain_fanout", CT_SET_FANOUT},
    {"coll_tuned_", "_algorithm_knomial_radix", CT_SET_RADIX},
    {"coll_libnbc_", "_algorithm", CT_SET_ALGORITHM},
    {"MPIR_CVAR_", "_INTRA_ALGORITHM", CT_SET_ALGORITHM},
    {"MPICH_", "_INTRA_ALGORITHM", CT_SET_ALGORITHM},
    {"MVP_", "_INTRA_ALGORITHM", CT_SET_ALGORITHM},
    {"I_MPI_ADJUST_", "", CT_SET_ALGORITHM},
};

static bool find_variable(const char *name, colltune_collective *collective, ct_setting_kind *kind)
{
    static const char exported[] = "OMPI_MCA_";
    name += strncmp(name, exported, strlen(exported)) == 0 ? strlen(exported) : 0;
    for (size_t i = 0; i < CT_LENGTH(VARIABLES); i++) {
        size_t start = strlen(VARIABLES[i].start);
        if (strncmp(name, VARIABLES[i].start, start) != 0)
            continue;
        int length = (int)strlen(name + start) - (int)strlen(VARIABLES[i].end);
        if (length <= 0 || strcmp(name + start + length, VARIABLES[i].end) != 0)
            continue;
        ct_words middle;
        snprintf(middle.text, sizeof middle.text, "%.*s", length, name + start);
        *kind = VARIABLES[i].kind;
        return colltune_collective_find(middle.text, collective);
    }
    return false;
}

/* A shell traces "NAME=VALUE mpirun" as two lines, and the first is not an export. */
static ct_setting_scope scope_of(const log_line *line, const ct_log_setting *old)
{
    if (is_of_startup(line))
        return CT_FOR_THIS_STARTUP;
    bool is_exported =
        mentions(line, "export setenv ") || (old->line && old->scope == CT_UNTIL_CHANGED);
    return is_launch(line)                   ? CT_FOR_THIS_LAUNCH
           : line->is_traced && !is_exported ? CT_FOR_NEXT_LAUNCH
                                             : CT_UNTIL_CHANGED;
}

/* Returns whether the line has any. */
static bool read_variables(ct_log_settings *s, const log_line *line)
{
    bool found = false;
    for (const word *w = line->words; w < line->words + line->count; w++) {
        colltune_collective collective = 0;
        ct_setting_kind kind = 0;
        if (!find_variable(w->text, &collective, &kind))
            continue;
        found = true;
        ct_log_setting *setting = &s->set[collective][kind];
        const char *value = w[1].text;
        bool unsets = mentions(line, "unset unsetenv ") || (w->end == '=' && !*value);
        bool sets =
            !unsets && (is_algorithm(s, value) || (w->end == '=' && ct_name_is_plain(value)));
        /* An echo only told of this variable, so it must not outlast it. */
        if (sets || (unsets && setting->line))
            snprintf(s->set[ANY][kind].value, COLLTUNE_NAME_SIZE, "0");
        if (unsets)
            *setting = (ct_log_setting){0};
        if (sets)
            /* Intel MPI's 3:0-1024 forces an algorithm only for some sizes. */
            assign(setting, line, scope_of(line, setting), w[1].end == ':' ? UNREADABLE : value);
    }
    return found;
}

static bool is_filler(const word *w)
{
    return colltune_collective_find(w->text, &(colltune_collective){0}) ||
           strncmp(w->text, "osu_", 4) == 0 ||
           is_among(w->text,
                    "run running test testing benchmarking now with using forced the for is id "
                    "number echo ");
}

static const word *skip_fillers(const word *w)
{
    while (is_filler(w))
        w++;
    return w;
}

/* The algorithm in "algorithm 3", "Running bcast with alg=ring" or "=== default ===", or "". A name
 * that no MPI is known to have must stand alone with the word for algorithm. */
static ct_words echoed_algorithm(const ct_log_settings *s, const log_line *line)
{
    static const char keywords[] = "algorithm algo alg algorithm_id alg_id ";
    const word *first = skip_fillers(line->words);
    const word *keyword = first;
    while (*keyword->text && !is_among(keyword->text, keywords))
        keyword++;
    ct_words name = {""};
    const word *value = *keyword->text ? skip_fillers(keyword + 1) : keyword;
    if (!*value->text) {
        bool is_alone = *first->text && (keyword == first + 1 || !*skip_fillers(first + 1)->text);
        if (is_alone && !is_number(first->text) && is_algorithm(s, first->text))
            snprintf(name.text, sizeof name.text, "%s", first->text);
        return name;
    }
    snprintf(name.text, sizeof name.text, "%s_%s", value->text, value[1].text);
    if (is_known_name(s, name.text))
        return name;
    bool is_alone = keyword == first && !*value[1].text && ct_name_is_plain(value->text);
    snprintf(name.text, sizeof name.text, "%s",
             is_alone || is_algorithm(s, value->text) ? value->text : "");
    return name;
}

static void read_echo(ct_log_settings *s, const log_line *line)
{
    static const char *const parameters[CT_SETTING_COUNT] = {
        "", "segment segsize segmentsize segment_size seg ", "fanout faninout ", "radix "};
    if (line->count > MOST_ECHOED_WORDS ||
        mentions(line, "done finished completed end failed not warning error nccl "))
        return;
    int slot = ANY;
    colltune_collective named = 0;
    for (int i = 0; i < line->count && slot == ANY; i++)
        if (colltune_collective_find(line->words[i].text, &named))
            slot = (int)named;
    ct_log_setting *set = s->set[slot];
    ct_words algorithm = echoed_algorithm(s, line);
    for (int kind = CT_SET_SEGMENT; kind < CT_SETTING_COUNT; kind++) {
        if (*algorithm.text && set[kind].line == set[CT_SET_ALGORITHM].line)
            set[kind] = (ct_log_setting){0};
        for (const word *w = line->words; w < line->words + line->count; w++)
            if ((*algorithm.text || line->count == 2) && is_among(w->text, parameters[kind]) &&
                isdigit((unsigned char)*w[1].text))
                assign(&set[kind], line, CT_UNTIL_CHANGED, w[1].text);
    }
    if (*algorithm.text)
        assign(&set[CT_SET_ALGORITHM], line, CT_UNTIL_CHANGED, algorithm.text);
}

void ct_log_settings_read(ct_log_settings *settings, char *text, size_t line)
{
    settings->in_script |= strncmp(text, "#!", 2) == 0;
    bool is_commented_out = settings->in_script && *text == '#';
    log_line words;
    words.number = line;
    split(text, &words);
    if (is_commented_out && (is_launch(&words) || mentions(&words, "export setenv ")))
        return;
    bool launches = is_launch(&words);
    if (launches) {
        settings->launch = launch_of(&words);
        rescope(settings, CT_FOR_THIS_LAUNCH, CT_FOR_NEXT_LAUNCH);
    }
    if (is_of_startup(&words) && mentions(&words, "Intel ") && mentions(&words, "Version "))
        rescope(settings, CT_FOR_THIS_STARTUP, CT_FOR_THIS_STARTUP);
    if (!read_variables(settings, &words) && !launches)
        read_echo(settings, &words);
}

static const ct_log_setting *latest(const ct_log_settings *s, colltune_collective collective,
                                    ct_setting_kind kind)
{
    const ct_log_setting *own = &s->set[collective][kind];
    return own->line > s->set[ANY][kind].line ? own : &s->set[ANY][kind];
}

/* A script may go on to another collective without a word, or time several with one number. */
static colltune_status take_echo(ct_log_settings *s, size_t line, colltune_collective collective,
                                 colltune_error *error)
{
    if (s->used_echo == line && s->echoed != collective)
        return BAD(error,
                   "the algorithm that was echoed last may be only for %s; put a line such as "
                   "\"algorithm default\" before each table",
                   ct_collectives[s->echoed].name);
    s->used_echo = line;
    s->echoed = collective;
    return COLLTUNE_OK;
}

colltune_status ct_log_settings_choice(ct_log_settings *settings, colltune_collective collective,
                                       colltune_choice *choice, colltune_error *error)
{
    const ct_log_setting *algorithm = latest(settings, collective, CT_SET_ALGORITHM);
    settings->in_script = false;
    *choice = settings->hints->choice;
    if (algorithm->line ? means_default(algorithm->value) : !choice->algorithm[0]) {
        *choice = ct_choice_named(CT_DEFAULT);
        return COLLTUNE_OK;
    }
    if (algorithm->line && !ct_name_is_plain(algorithm->value))
        return BAD(error, "line %zu does not force one algorithm for all sizes", algorithm->line);
    if (algorithm->line && algorithm == &settings->set[ANY][CT_SET_ALGORITHM])
        CT_TRY(take_echo(settings, algorithm->line, collective, error));
    if (algorithm->line)
        memcpy(choice->algorithm, algorithm->value, sizeof choice->algorithm);
    int *parameters[] = {NULL, &choice->segment_bytes, &choice->fanout, &choice->radix};
    for (ct_setting_kind kind = CT_SET_SEGMENT; kind < CT_SETTING_COUNT; kind++) {
        const ct_log_setting *setting = latest(settings, collective, kind);
        uint64_t value = 0;
        if (!setting->line)
            continue;
        if (ct_parse_bytes(setting->value, &value, NULL) != COLLTUNE_OK || value > INT32_MAX)
            return BAD(error, "line %zu gives \"%s\" for a number", setting->line, setting->value);
        *parameters[kind] = (int)value;
    }
    return COLLTUNE_OK;
}
