/* Reads what the OSU Micro-Benchmarks and the Intel MPI Benchmarks print: tables of a size and
 * some times, each below comment lines that name the benchmark and its columns. */
#include "db/import/exchange.h"

#include "db/import/measurement_csv.h"
#include "src/core/lines.h"
#include "src/core/units.h"

#include <string.h>
#include <strings.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

#define OSU_TITLE "OSU MPI"
#define OSU_LATENCY "Latency Test"
#define OSU_NONBLOCKING "Non-blocking "
#define IMB_TITLE "Benchmarking "
#define IMB_IDLE "waiting in MPI_Barrier"
#define OPEN_MPI_TAG "]<stdout>:"

enum { MAX_FIELDS = 32 };

typedef enum { OUTSIDE, PING_PONG, COLLECTIVE } table_kind;

typedef struct {
    const ct_import_hints *hints;
    ct_records *records;
    int passed_over;

    table_kind kind;
    colltune_collective collective;
    int ranks;        /* 0 where the file does not say */
    bool others_wait; /* the job had more ranks than this table's */
    bool has_sizes;   /* a barrier's table has none */
    int time_column;  /* -1 before the heading */
} reader;

static bool starts_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static void begin_table(reader *r, table_kind kind)
{
    r->kind = kind;
    r->ranks = 0;
    r->others_wait = false;
    r->time_column = -1;
    r->passed_over += kind == OUTSIDE;
}

/* As in "OSU MPI-CUDA All-to-All Personalized Exchange Latency Test v5.6". One-sided and
 * persistent calls have latency tests too, which time something else. */
static void read_osu_title(reader *r, char *title)
{
    bool is_plain_mpi = starts_with(title, OSU_TITLE " ") || starts_with(title, OSU_TITLE "-");
    strsep(&title, " ");
    strsep(&title, " ");
    if (is_plain_mpi && title && starts_with(title, OSU_LATENCY)) {
        begin_table(r, PING_PONG);
        return;
    }
    bool nonblocking = title && starts_with(title, OSU_NONBLOCKING);
    if (nonblocking)
        strsep(&title, " ");
    const char *name = strsep(&title, " ");
    if (!is_plain_mpi || !name || !title ||
        !(starts_with(title, OSU_LATENCY) ||
          starts_with(title, "Personalized Exchange " OSU_LATENCY))) {
        begin_table(r, OUTSIDE);
        return;
    }
    const char *collective = strcasecmp(name, "Broadcast") == 0     ? "bcast"
                             : strcasecmp(name, "All-to-All") == 0  ? "alltoall"
                             : strcasecmp(name, "All-to-Allv") == 0 ? "alltoallv"
                                                                    : name;
    begin_table(r, colltune_collective_find(collective, &r->collective) ? COLLECTIVE : OUTSIDE);
    if (nonblocking)
        r->collective = ct_nonblocking_form(r->collective);
}

/* IMB's size for reduce_scatter is the vector in some versions and the block in others. */
static void read_imb_title(reader *r, const char *name)
{
    if (strcasecmp(name, "PingPong") == 0)
        begin_table(r, PING_PONG);
    else if (starts_with(name, "Reduce_scatter") || starts_with(name, "Ireduce_scatter"))
        begin_table(r, OUTSIDE);
    else
        begin_table(r, colltune_collective_find(name, &r->collective) ? COLLECTIVE : OUTSIDE);
}

static int split_words(char *line, char *words[MAX_FIELDS])
{
    int count = 0;
    for (char *word; count < MAX_FIELDS && (word = strsep(&line, " \t"));)
        if (*word)
            words[count++] = word;
    return count;
}

/* Takes the slowest rank's time where the table has it, and otherwise its first time. A
 * non-blocking call's first includes computation, so its pure time stands in. */
static void read_heading(reader *r, char *heading)
{
    char *words[MAX_FIELDS];
    int count = split_words(heading, words);
    int column = 0;
    bool slowest = false;
    bool pure = false;
    r->has_sizes = count > 0 && (starts_with(words[0], "Size") || starts_with(words[0], "bytes"));
    for (int i = 0; i < count; i++) {
        slowest = slowest || strcasecmp(words[i], "Max") == 0 || starts_with(words[i], "t_max");
        pure = pure || strcasecmp(words[i], "Pure") == 0 || starts_with(words[i], "t_pure");
        bool is_time = strcasestr(words[i], "(us)") || strcasestr(words[i], "[usec]");
        if (is_time && (slowest || pure || r->time_column < 0))
            r->time_column = column;
        pure = pure && !is_time;
        if (is_time && slowest)
            return;
        /* OSU's names of times run over several words, and end in the unit. */
        column += is_time || strcasestr(words[i], "repetitions") || (i == 0 && r->has_sizes);
    }
}

static colltune_status read_comment(reader *r, char *text, colltune_error *error)
{
    text = ct_trim(text + strspn(text, "# \t"));
    const char *equals = strchr(text, '=');
    if (starts_with(text, "OSU ") && strcasestr(text, " Test"))
        read_osu_title(r, text);
    else if (starts_with(text, IMB_TITLE))
        read_imb_title(r, ct_trim(text + strlen(IMB_TITLE)));
    else if (r->kind != OUTSIDE && starts_with(text, "processes") && equals)
        return ct_parse_int(equals + 1, 1, CT_MAX_RANKS, &r->ranks, error);
    else if (strstr(text, IMB_IDLE))
        r->others_wait = true;
    else if (r->time_column < 0 && (strcasestr(text, "(us)") || strcasestr(text, "[usec]")))
        read_heading(r, text);
    return COLLTUNE_OK;
}

static colltune_status layout_of(const reader *r, colltune_layout *layout, colltune_error *error)
{
    colltune_layout said = r->hints->layout;
    if (r->kind == PING_PONG) {
        /* In a larger job IMB takes the first two ranks, as it does for a collective of two. */
        bool within_node = said.nodes == 1 || (said.ppn > 1 && (said.nodes == 0 || r->others_wait));
        *layout = within_node ? (colltune_layout){1, 2} : (colltune_layout){2, 1};
        return COLLTUNE_OK;
    }
    if (r->ranks == 0 && (said.nodes == 0 || said.ppn == 0))
        return BAD(error, "the file does not say where it ran; give --nodes and --ppn");
    if (said.ppn == 0)
        return BAD(error, "the file does not say how many ranks shared a node; give --ppn");
    *layout = said;
    if (r->ranks > 0) {
        layout->ppn = r->ranks < said.ppn ? r->ranks : said.ppn;
        layout->nodes = r->ranks / layout->ppn;
        if (ct_layout_ranks(*layout) != r->ranks || (said.nodes && layout->nodes > said.nodes))
            return BAD(error, "%d processes do not fit --nodes and --ppn evenly", r->ranks);
    }
    int64_t ranks = (int64_t)layout->nodes * layout->ppn;
    if (ranks < 2 || ranks > CT_MAX_RANKS)
        return BAD(error, "a collective needs from 2 to %d ranks", CT_MAX_RANKS);
    return COLLTUNE_OK;
}

static colltune_status read_row(reader *r, char *line, colltune_error *error)
{
    if (strcasestr(line, "Fail"))
        return BAD(error, "the benchmark's own validation failed");
    /* IMB prints why it left a size out. */
    if (strstr(line, "time-out") || strstr(line, "out-of-mem") || strstr(line, "int-overflow"))
        return COLLTUNE_OK;
    char *words[MAX_FIELDS] = {line};
    int count = split_words(line, words);
    ct_measurement m = {.call.collective = r->collective, .choice = r->hints->choice};
    double time_us = 0;
    if (count <= r->time_column || !ct_parse_number(words[r->time_column], &time_us))
        return BAD(error, "column %d should hold a time", r->time_column + 1);
    if (r->has_sizes)
        CT_TRY(ct_parse_bytes(words[0], &m.call.bytes, error));
    /* An MPI returns from an empty collective at once, and so does a lone process. */
    if (r->kind == COLLECTIVE && ((r->has_sizes && m.call.bytes == 0) || r->ranks == 1))
        return COLLTUNE_OK;
    CT_TRY(ct_time_from_us(time_us, &m.time_s, error));
    CT_TRY(layout_of(r, &m.call.layout, error));
    if (r->kind == PING_PONG)
        CT_APPEND(r->records->links,
                  (ct_link_sample){CT_HALF_ROUND_TRIP, m.call.layout, m.call.bytes, m.time_s});
    else
        CT_APPEND(r->records->measurements, m);
    /* A barrier has one row, so a number after it is the job's own. */
    if (r->kind == COLLECTIVE && !r->has_sizes)
        r->kind = OUTSIDE;
    return COLLTUNE_OK;
}

/* A log of a terminal keeps its colours, as in ESC[32m. */
static char *without_colours(char *line)
{
    char *out = line;
    for (const char *in = line; *in;) {
        const char *end =
            in[0] == '\033' && in[1] == '[' ? in + 2 + strspn(in + 2, "0123456789;") : in;
        if (end > in && *end == 'm')
            in = end + 1;
        else
            *out++ = *in++;
    }
    *out = '\0';
    return line;
}

/* A launcher may put the rank before each line: "0: ", "[0] " or "[1,0]<stdout>:". */
static char *after_label(char *line)
{
    char *tag = *line == '[' ? strstr(line, OPEN_MPI_TAG) : NULL;
    if (tag)
        return tag + strlen(OPEN_MPI_TAG);
    char *rank = line + (*line == '[');
    char *end = rank + strspn(rank, "0123456789");
    bool labelled = end > rank && *end == (rank > line ? ']' : ':') && (!end[1] || end[1] == ' ');
    return labelled ? end + 1 : line;
}

/* Lines that start with a word, a date or a time of day are IMB's headings or a job's messages,
 * and so is what time(1) prints. */
static bool is_row(const char *line)
{
    line += *line == '-';
    size_t digits = strspn(line, "0123456789");
    return digits > 0 && !(line[digits] && strchr("-/:", line[digits])) && !strstr(line, "user ") &&
           !strstr(line, "inputs+");
}

static colltune_status read_line(reader *r, char *line, colltune_error *error)
{
    line = ct_trim(after_label(ct_trim(without_colours(line))));
    /* Some releases of osu_ibarrier leave the mark out before their heading. */
    if (line[0] == '#' || starts_with(line, "Overall(us)"))
        return read_comment(r, line, error);
    if (r->kind == OUTSIDE || !is_row(line))
        return COLLTUNE_OK;
    if (r->time_column < 0)
        return BAD(error, "a row comes before any heading that names a time in microseconds");
    return read_row(r, line, error);
}

bool ct_is_benchmark_output(const char *text)
{
    return !ct_is_measurement_csv(text) &&
           (strcasestr(text, "# " OSU_TITLE) || strcasestr(text, "# " IMB_TITLE));
}

colltune_status ct_read_benchmark_output(const char *name, char *text, const ct_import_hints *hints,
                                         ct_records *records, int *passed_over,
                                         colltune_error *error)
{
    reader r = {.hints = hints, .records = records};
    ct_lines lines = ct_lines_of(name, text);
    for (char *line; (line = ct_lines_next(&lines));)
        CT_TRY(ct_lines_locate(&lines, read_line(&r, line, error), error));
    *passed_over += r.passed_over;
    return COLLTUNE_OK;
}
