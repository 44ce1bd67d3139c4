#include "db/import/log_rows.h"

#include "src/core/call.h"
#include "src/core/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum {
    MOST_LINE_BYTES = 1024, /* of a row or a heading */
    TELLING_ROWS = 4,       /* after this many powers of two, a table has no other size */
    TELLING_COLUMNS = 4,    /* other output hardly fits this many by chance */
};

typedef struct {
    int count;
    char *words[2 * CT_MAX_LOG_COLUMNS];
    char text[MOST_LINE_BYTES];
} cells;

static void split(const char *text, cells *c)
{
    c->count = 0;
    snprintf(c->text, sizeof c->text, "%s", text);
    char *rest = c->text;
    for (char *word; c->count < (int)CT_LENGTH(c->words) && (word = strsep(&rest, " #"));)
        if (*word)
            c->words[c->count++] = word;
}

/* Without their spaces. The plain time of a non-blocking call is that of starting it and waiting.
 */
static const struct {
    const char *name;
    ct_column_role role;
} COLUMNS[] = {
    {"Group", CT_COLUMN_GROUP},
    {"Size", CT_COLUMN_SIZE},
    {"bytes", CT_COLUMN_SIZE},
    {"repetitions", CT_COLUMN_COUNT},
    {"Iterations", CT_COLUMN_COUNT},
    {"Latency(us)", CT_COLUMN_AVERAGE},
    {"AvgLatency(us)", CT_COLUMN_AVERAGE},
    {"PureComm.(us)", CT_COLUMN_AVERAGE},
    {"t_avg[usec]", CT_COLUMN_AVERAGE},
    {"MaxLatency(us)", CT_COLUMN_SLOWEST},
    {"MaxComm.(us)", CT_COLUMN_SLOWEST},
    {"t_max[usec]", CT_COLUMN_SLOWEST},
    {"t[usec]", CT_COLUMN_SLOWEST},
    {"t_pure[usec]", CT_COLUMN_SLOWEST}, /* of the rank that was slowest with computation */
    {"Validation", CT_COLUMN_VERDICT},
    {"Errors", CT_COLUMN_DEFECTS},
    {"defects", CT_COLUMN_DEFECTS},
    {"TransmitSize", CT_COLUMN_TRANSMITTED},
};

static ct_column_role role_of(const char *name)
{
    for (size_t i = 0; i < CT_LENGTH(COLUMNS); i++)
        if (strcasecmp(name, COLUMNS[i].name) == 0)
            return COLUMNS[i].role;
    return CT_COLUMN_OTHER;
}

bool ct_log_heading_has(const ct_log_heading *heading, ct_column_role role)
{
    for (int i = 0; i < heading->count; i++)
        if (heading->roles[i] == role)
            return true;
    return false;
}

/* OSU's names run over several words, and those that are not listed above end in a unit. */
bool ct_log_heading_read(const ct_log_line *line, ct_log_heading *heading)
{
    if (!strcasestr(line->text, "(us)") && !strcasestr(line->text, "[usec]"))
        return false;
    cells c;
    split(line->text, &c);
    *heading = (ct_log_heading){.width = line->width};
    char name[MOST_LINE_BYTES];
    char *end = name;
    for (int i = 0; i < c.count && heading->count < CT_MAX_LOG_COLUMNS; i++) {
        end = stpcpy(end, c.words[i]);
        ct_column_role role = role_of(name);
        if (role != CT_COLUMN_OTHER || strpbrk(c.words[i], ")]/") || i + 1 == c.count) {
            heading->roles[heading->count++] = role;
            end = name;
        }
    }
    return ct_log_heading_has(heading, CT_COLUMN_AVERAGE) ||
           ct_log_heading_has(heading, CT_COLUMN_SLOWEST);
}

static bool is_count(const char *word)
{
    return !word[strspn(word, DIGITS)];
}

static size_t decimals_in(const char *word)
{
    const char *mark = strpbrk(word, ".,");
    return mark ? strlen(mark + 1) : 0;
}

static bool read_number(char *word, double *number)
{
    char *comma = strchr(word, ',');
    if (comma && !ct_could_group_thousands(word))
        *comma = '.';
    return ct_parse_number(word, number) && *number >= 0;
}

typedef struct {
    ct_log_row row;
    double group;
    bool failed;
    size_t decimals;
} parsed_row;

static bool read_cell(ct_column_role role, char *word, parsed_row *p)
{
    double number = 0;
    switch (role) {
    case CT_COLUMN_SIZE:
        return !strpbrk(word, ".,") && ct_parse_bytes(word, &p->row.bytes, NULL) == COLLTUNE_OK;
    case CT_COLUMN_GROUP:
        return is_count(word) && read_number(word, &p->group);
    case CT_COLUMN_COUNT:
        return is_count(word);
    case CT_COLUMN_AVERAGE:
        return read_number(word, &p->row.average_us);
    case CT_COLUMN_SLOWEST:
        return read_number(word, &p->row.slowest_us);
    case CT_COLUMN_VERDICT:
        p->failed |= strncasecmp(word, "Fail", 4) == 0;
        return p->failed || strncasecmp(word, "Pass", 4) == 0;
    case CT_COLUMN_DEFECTS:
        p->failed |= !read_number(word, &number) || number > 0;
        return true;
    default:
        return read_number(word, &number) || strcasestr(word, "nan");
    }
}

/* Some releases of OSU print a verdict that the heading does not announce. */
static bool parse(const ct_log_heading *heading, cells *c, parsed_row *p)
{
    *p = (parsed_row){.row.groups = 1};
    if (c->count != heading->count && c->count != heading->count + 1)
        return false;
    p->decimals = decimals_in(c->words[c->count - 1]);
    for (int i = 0; i < c->count; i++)
        if (!read_cell(i < heading->count ? heading->roles[i] : CT_COLUMN_VERDICT, c->words[i], p))
            return false;
    return true;
}

/* A job that is killed, or still runs, leaves a last row whose 80.25 may read as 8. */
static bool is_cut_short(const ct_log_rows *t, const ct_log_line *line, const parsed_row *p)
{
    if (t->rows.count == 0) {
        ct_column_role last = t->heading.roles[t->heading.count - 1];
        return line->is_unfinished && p->decimals == 0 &&
               (last == CT_COLUMN_AVERAGE || last == CT_COLUMN_SLOWEST);
    }
    bool is_narrower = t->width == t->heading.width && line->width < t->width;
    return p->decimals < t->decimals && (line->is_unfinished || is_narrower);
}

static bool is_odd_size(uint64_t bytes)
{
    return bytes & (bytes - 1);
}

uint64_t ct_log_rows_next_bytes(const ct_log_rows *table)
{
    size_t count = table->rows.count;
    if (table->gap == CT_TABLE_ENDED || count == 0)
        return table->gap == CT_TABLE_ENDED ? 0 : UINT64_MAX;
    uint64_t last = table->rows.items[count - 1].bytes;
    uint64_t before = count > 1 ? table->rows.items[count - 2].bytes : 0;
    return last == 0 ? UINT64_MAX
                     : (uint64_t)fmin((double)last * (before ? (double)last / (double)before : 2),
                                      (double)CT_MAX_BYTES);
}

/* Any two numbers fit some headings, so after a gap a row must also go on from the ones before: the
 * less is known of what came between, the more closely. */
static bool goes_on(const ct_log_rows *t, const ct_log_line *line, uint64_t bytes)
{
    uint64_t next = ct_log_rows_next_bytes(t);
    bool lines_up = line->width == (t->rows.count ? t->width : t->heading.width);
    if (t->heading.count >= TELLING_COLUMNS)
        return t->gap != CT_AFTER_TEXT || lines_up || next == bytes;
    if (t->gap == CT_AFTER_TEXT)
        return lines_up && (next == UINT64_MAX || next == bytes);
    bool is_doubtful = t->rows.count > 0 && (t->gap != CT_NO_GAP || t->rows.count >= TELLING_ROWS);
    return !is_doubtful || t->has_odd_size || !is_odd_size(bytes);
}

/* As IMB itself does with -multi 0. */
static void join_group(ct_log_row *row, const ct_log_row *more)
{
    row->slowest_us = fmax(row->slowest_us, more->slowest_us);
    row->average_us += (more->average_us - row->average_us) / ++row->groups;
}

static bool take(ct_log_rows *t, const ct_log_line *line, const parsed_row *p)
{
    size_t count = t->rows.count;
    ct_log_row last = count ? t->rows.items[count - 1] : (ct_log_row){0};
    uint64_t bytes = p->row.bytes;
    t->meets_rival |= t->rival_bytes == UINT64_MAX || (bytes && t->rival_bytes == bytes);
    if (count && p->group == last.groups && bytes == last.bytes) {
        join_group(&t->rows.items[count - 1], &p->row);
    } else if (count && bytes <= last.bytes && !t->any_sizes) {
        t->mixed = t->gap == CT_NO_GAP && t->meets_rival &&
                   ct_log_heading_has(&t->heading, CT_COLUMN_SIZE);
        t->gap = CT_TABLE_ENDED;
        return false;
    } else if (p->group == 0 && goes_on(t, line, bytes)) {
        CT_APPEND(t->rows, p->row);
    } else {
        return false;
    }
    t->gap = CT_NO_GAP;
    t->has_odd_size |= is_odd_size(bytes);
    t->width = line->width;
    t->decimals = p->decimals;
    return true;
}

static bool has_any(const char *text, const char *const *words)
{
    while (*words && !strcasestr(text, *words))
        words++;
    return *words;
}

static ct_log_gap gap_of(const char *text)
{
    static const char *const messages[] = {"warn", "error",  "srun:",   "slurm",    "sbatch:",
                                           "pbs:", "mpirun", "mpiexec", "<stderr>", NULL};
    static const char *const headings[] = {"size", "bytes", "b/s", "(us)", "[usec]", NULL};
    if (*text == '#')
        return text[strspn(text, "#- ")] ? CT_TABLE_ENDED : CT_AFTER_MESSAGE;
    return !*text || *text == '[' || has_any(text, messages) ? CT_AFTER_MESSAGE
           : has_any(text, headings)                         ? CT_TABLE_ENDED
                                                             : CT_AFTER_TEXT;
}

void ct_log_rows_interrupt(ct_log_rows *table, ct_log_gap gap)
{
    table->gap = gap > table->gap ? gap : table->gap;
}

bool ct_log_rows_read(ct_log_rows *table, const ct_log_line *line)
{
    /* IMB prints why it left a size out. */
    static const char *const excuses[] = {"time-out.", "out-of-mem", "int-overflow", NULL};
    bool is_open = table->gap != CT_TABLE_ENDED;
    if (!isdigit((unsigned char)*line->text)) {
        if (is_open)
            ct_log_rows_interrupt(table, gap_of(line->text));
        return false;
    }
    if (has_any(line->text, excuses))
        return true;
    cells c;
    parsed_row p;
    split(line->text, &c);
    bool fits = parse(&table->heading, &c, &p);
    table->failed |= fits && p.failed && is_open;
    if (fits && is_open && !is_cut_short(table, line, &p) && take(table, line, &p))
        return true;
    bool starts_as_row =
        is_count(c.words[0]) && (c.count == 1 || isdigit((unsigned char)*c.words[1]) ||
                                 strtoull(c.words[0], NULL, 10) == ct_log_rows_next_bytes(table));
    if (!table->stray_line && (fits || (is_open && starts_as_row)))
        table->stray_line = line->number;
    /* A message may land within a row, whose rest then follows it. */
    if (table->gap != CT_AFTER_MESSAGE || c.count >= table->heading.count)
        ct_log_rows_interrupt(table, gap_of(line->text));
    return false;
}
