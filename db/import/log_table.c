#include "db/import/log_table.h"

#include "db/import/datatypes.h"
#include "src/core/lines.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

#define OSU_TITLE "OSU "
#define IMB_TITLE "Benchmarking "
#define OSU_DATATYPE "Datatype:"
#define DERIVED "it has a derived datatype, which is packed before it is sent"

/* What follows `start` and any spaces, or NULL if the text, which may be NULL, starts otherwise. */
static const char *after(const char *text, const char *start)
{
    size_t length = strlen(start);
    return text && strncasecmp(text, start, length) == 0
               ? text + length + strspn(text + length, " ")
               : NULL;
}

static const char *past(const char *text, const char *start)
{
    return after(text, start) ? after(text, start) : text;
}

static const char *comment_of(const char *text)
{
    return *text == '#' ? text + strspn(text, "# \t") : NULL;
}

/* The first word after `option` in a calling sequence, or NULL. */
static const char *value_of(const char *comment, const char *option)
{
    return after(strstr(comment, option), option);
}

void ct_imb_run_read(ct_imb_run *run, const char *comment)
{
    const char *text = comment_of(comment);
    const char *datatype = after(text, "MPI_Datatype");
    if (after(after(after(text, "Intel"), "(R)"), "MPI Benchmark"))
        *run = (ct_imb_run){.on_device = strstr(text, "GPU")};
    else if (after(text, "Message lengths were user defined"))
        run->any_sizes = true;
    else if (after(datatype, ":"))
        ct_name_datatype(after(datatype, ":"), run->datatype);
    else if (after(after(datatype, "for reductions"), ":"))
        ct_name_datatype(strchr(datatype, ':') + 1, run->reduced_datatype);
    if (value_of(text, "-mem_alloc_type "))
        run->on_device = !after(value_of(text, "-mem_alloc_type "), "cpu");
    if (value_of(text, "-contig_type "))
        run->derived = !after(value_of(text, "-contig_type "), "base ") &&
                       strcmp(value_of(text, "-contig_type "), "base") != 0;
}

/* A script's own "# Benchmarking with 4 nodes" is no title. */
static bool is_title(const char *comment)
{
    ct_words line;
    snprintf(line.text, sizeof line.text, "%.*s", (int)sizeof line.text - 1, comment);
    line.text[strcspn(line.text, "\r\n")] = '\0';
    const char *name = after(ct_trim(line.text), IMB_TITLE);
    return name ? !strchr(name, ' ')
                : after(line.text, OSU_TITLE) && strcasestr(line.text, " Test");
}

const char *ct_find_title(const char *text)
{
    for (const char *mark = strchr(text, '#'); mark; mark = strchr(comment_of(mark), '#'))
        if (strchr("OoBb", *comment_of(mark)) && is_title(comment_of(mark)))
            return mark;
    return NULL;
}

static void find_flaw(ct_log_table *table, const char *flaw)
{
    if (!table->flaw)
        table->flaw = ct_format("%s", flaw);
}

static void name_collective(ct_log_table *table, bool is_nonblocking, const char *name,
                            size_t length)
{
    static const char *const spellings[][2] = {
        {"Broadcast", "bcast"}, {"All-to-All", "alltoall"}, {"All-to-Allv", "alltoallv"}};
    ct_words own;
    snprintf(own.text, sizeof own.text, "%s%.*s", is_nonblocking ? "i" : "", (int)length, name);
    for (size_t i = 0; i < CT_LENGTH(spellings); i++)
        if (strcasecmp(own.text + is_nonblocking, spellings[i][0]) == 0)
            snprintf(own.text + is_nonblocking, sizeof own.text - 1, "%s", spellings[i][1]);
    if (colltune_collective_find(own.text, &table->collective))
        table->kind = CT_COLLECTIVE_TABLE;
}

/* As in "OSU MPI-CUDA All-to-All Personalized Exchange Latency Test v5.6". One-sided and persistent
 * calls have latency tests too, which time something else. */
static void read_osu_title(ct_log_table *table, const char *title)
{
    table->on_device = after(title, "MPI-");
    if (!table->on_device && !after(title, "MPI "))
        return;
    const char *rest = after(title + strcspn(title, " "), "");
    const char *name = past(rest, "Non-blocking ");
    size_t length = strcspn(name, " ");
    if (after(rest, "Latency Test"))
        table->kind = CT_PING_PONG_TABLE;
    else if (after(past(after(name + length, ""), "Personalized Exchange"), "Latency Test"))
        name_collective(table, name != rest, name, length);
}

static void read_imb_title(ct_log_table *table, const char *title, const ct_imb_run *run)
{
    const char *name = past(title, "Multi-");
    const char *pure = strstr(name, "_pure");
    if (strcasecmp(name, "PingPong") == 0)
        table->kind = CT_PING_PONG_TABLE;
    else
        name_collective(table, false, name, pure ? (size_t)(pure - name) : strlen(name));
    bool reduces = table->kind == CT_COLLECTIVE_TABLE && ct_collectives[table->collective].reduces;
    memcpy(table->datatype, reduces ? run->reduced_datatype : run->datatype,
           sizeof table->datatype);
    table->on_device = run->on_device;
    table->body.any_sizes = run->any_sizes;
    if (run->derived)
        find_flaw(table, DERIVED);
    if (strcasestr(name, "Reduce_scatter"))
        find_flaw(table, "its size is the vector in some releases of IMB, and one block in others");
}

ct_log_table ct_log_table_begin(const char *title, size_t line, const ct_imb_run *run,
                                ct_log_settings *settings)
{
    ct_log_table table = {line, .who.launch = settings->launch};
    snprintf(table.title.text, sizeof table.title.text, "%s", comment_of(title));
    const char *text = ct_trim(table.title.text);
    if (after(text, IMB_TITLE))
        read_imb_title(&table, after(text, IMB_TITLE), run);
    else
        read_osu_title(&table, past(text, OSU_TITLE));
    colltune_error doubt;
    if (table.kind == CT_COLLECTIVE_TABLE &&
        ct_log_settings_choice(settings, table.collective, &table.choice, &doubt) != COLLTUNE_OK)
        find_flaw(&table, doubt.message);
    return table;
}

bool ct_log_table_is_followed(const ct_log_table *table, const ct_log_line *line)
{
    return table->kind != CT_OTHER_BENCHMARK && after(comment_of(line->text), OSU_DATATYPE) &&
           (table->datatype[0] || table->body.rows.count > 0);
}

ct_log_table ct_log_table_after(const ct_log_table *table, size_t line)
{
    ct_log_table next = *table;
    next.line = line;
    next.who.members = (ct_ints){0};
    next.body = (ct_log_rows){.heading = table->body.heading};
    next.flaw = table->flaw ? ct_format("%s", table->flaw) : NULL;
    if (table->kind == CT_PING_PONG_TABLE && table->body.rows.count > 0)
        find_flaw(&next, "it repeats the table before with another datatype");
    return next;
}

/* Returns what follows the number at the start of the text, or NULL if there is none. */
static const char *read_count(const char *text, int *count)
{
    char *end = NULL;
    long number = text && isdigit((unsigned char)*text) ? strtol(text, &end, 10) : -1;
    if (number < 0 || number > CT_MAX_RANKS)
        return NULL;
    *count = (int)number;
    return after(end, "");
}

/* IMB's "#processes = 4", "( 2 groups of 4 processes each", and their lists of ranks. */
static void read_participants(ct_participants *who, const char *comment)
{
    int number = 0;
    const char *groups = after(read_count(after(comment, "("), &number), "groups of");
    if (read_count(groups ? groups : after(after(comment, "processes"), "="), &who->ranks)) {
        who->groups = number;
        return;
    }
    who->others_wait |= strstr(comment, "waiting in MPI_Barrier") != NULL;
    const char *list = after(read_count(after(comment, "Group"), &number), ":");
    for (list = list ? list : comment; (list = read_count(list, &number));)
        CT_APPEND(who->members, number);
}

bool ct_log_table_read(ct_log_table *table, const ct_log_line *line)
{
    ct_log_rows *body = &table->body;
    const char *comment = comment_of(line->text);
    const char *buffers = after(comment, "Send Buffer on");
    ct_log_heading heading;
    if (table->kind == CT_OTHER_BENCHMARK)
        return false;
    if (after(comment, OSU_DATATYPE)) {
        ct_name_datatype(after(comment, OSU_DATATYPE), table->datatype);
        return true;
    }
    bool is_at_top = body->rows.count == 0 && body->gap != CT_TABLE_ENDED;
    if (is_at_top && buffers) {
        table->on_device = !after(buffers, "HOST") || !strstr(buffers, "Receive Buffer on HOST");
        return true;
    }
    if (is_at_top && ct_log_heading_read(line, &heading)) {
        body->heading = heading;
        body->gap = CT_NO_GAP;
        return true;
    }
    if (body->heading.count > 0)
        return ct_log_rows_read(body, line);
    if (comment)
        read_participants(&table->who, comment);
    return false;
}

static const char *flaw_of(const ct_log_table *table)
{
    const ct_log_rows *body = &table->body;
    if (table->kind == CT_OTHER_BENCHMARK)
        return "it times neither a collective that colltune tunes nor a plain ping-pong";
    if (table->on_device)
        return "its buffers are on a GPU or other device, and colltune tunes for the host's memory";
    if (body->failed)
        return "the benchmark's own validation failed";
    if (table->flaw)
        return table->flaw;
    if (ct_log_heading_has(&body->heading, CT_COLUMN_TRANSMITTED))
        return DERIVED;
    if (body->mixed)
        return "its rows are mixed with another table's; give each run its own file";
    bool needs_size = table->kind == CT_PING_PONG_TABLE || !ct_is_barrier(table->collective);
    if (body->heading.count == 0 ||
        needs_size != ct_log_heading_has(&body->heading, CT_COLUMN_SIZE))
        return "it has no heading with the benchmark's columns and a time in microseconds";
    return body->rows.count == 0 ? "no row fits its heading" : NULL;
}

/* 0 for a time that the table lacks, or that it has rounded to 0. */
static double seconds_of(double time_us)
{
    double time_s = 0;
    return ct_time_from_us(time_us, &time_s, NULL) == COLLTUNE_OK ? time_s : 0;
}

static void add_row(const ct_log_table *table, const ct_log_row *row, colltune_layout layout,
                    ct_records *records)
{
    const ct_log_heading *heading = &table->body.heading;
    ct_benchmark_timing t = {{{table->collective, layout, row->bytes}, table->choice, 0, 0},
                             seconds_of(row->average_us),
                             .lacks_slowest = !ct_log_heading_has(heading, CT_COLUMN_SLOWEST)};
    t.timing.time_s = t.lacks_slowest ? t.average_s : seconds_of(row->slowest_us);
    bool has_sizes = ct_log_heading_has(heading, CT_COLUMN_SIZE);
    if (has_sizes)
        memcpy(t.datatype, table->datatype, sizeof t.datatype);
    if (t.timing.time_s == 0 ||
        (ct_log_heading_has(heading, CT_COLUMN_GROUP) && row->groups < table->who.groups))
        return;
    /* An MPI returns from an empty collective at once, and so does a lone process. */
    if (table->kind == CT_PING_PONG_TABLE)
        CT_APPEND(records->links,
                  (ct_link_sample){CT_HALF_ROUND_TRIP, layout, row->bytes, t.timing.time_s});
    else if ((row->bytes > 0 || !has_sizes) && ct_layout_ranks(layout) > 1)
        CT_APPEND(records->benchmarked, t);
}

colltune_status ct_log_table_finish(const ct_log_table *table, const ct_import_hints *hints,
                                    ct_import_file *file, colltune_error *error)
{
    colltune_layout layout = {0};
    colltune_error cause;
    colltune_status status =
        flaw_of(table) ? BAD(&cause, "%s", flaw_of(table))
        : table->kind == CT_PING_PONG_TABLE
            ? ct_ping_pong_layout(&table->who, hints->layout, &layout, &cause)
            : ct_collective_layout(&table->who, hints->layout, &layout, &cause);
    if (status == COLLTUNE_ERR_USAGE)
        return BAD(error, "%s:%zu: %s", file->name, table->line, cause.message);
    char *what = ct_format("%s \"%s\"", status == COLLTUNE_OK ? "numbers in or after" : "the table",
                           table->title.text);
    if (status != COLLTUNE_OK)
        ct_omit(&file->passed_over, table->line, what, cause.message);
    else if (table->body.stray_line)
        ct_omit(&file->passed_over, table->body.stray_line, what,
                "they are cut short, or do not go on from the table's rows");
    free(what);
    for (size_t i = 0; status == COLLTUNE_OK && i < table->body.rows.count; i++)
        add_row(table, &table->body.rows.items[i], layout, &file->records);
    return COLLTUNE_OK;
}

void ct_log_table_free(ct_log_table *table)
{
    free(table->flaw);
    free(table->who.members.items);
    free(table->body.rows.items);
}
