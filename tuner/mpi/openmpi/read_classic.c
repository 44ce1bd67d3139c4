/* The classic format and its version 2: a stream of integers, in which lines mean nothing. */
#include "tuner/mpi/openmpi/steps.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#define MARKER "rule-file-version-"

/* Slips that shift or change numbers. Only the first of each is worth a warning. */
enum { SKIPPED_TEXT = 1, OCTAL = 2, SPLIT_RULE = 4 };

typedef struct {
    ct_reading *reading;
    const char *text;
    const char *next;
    int line;        /* that `next` is on */
    int number_line; /* of the last number */
    bool has_fifth_numbers;
    bool stopped; /* the numbers have run out, or can no longer be told apart */
    unsigned slips;
} scanner;

static bool is_first_slip(scanner *s, unsigned slip)
{
    bool first = !(s->slips & slip);
    s->slips |= slip;
    return first;
}

static void note_skipped(scanner *s)
{
    bool in_byte_order_mark = s->next < s->text + 3 && strchr("\xEF\xBB\xBF", *s->next);
    if (in_byte_order_mark || *s->next == ',' || !is_first_slip(s, SKIPPED_TEXT))
        return;
    int length = 0;
    while (length < 20 && isgraph((unsigned char)s->next[length]))
        length++;
    ct_reading_note(s->reading, CT_WARNING, s->line,
                    ct_format("\"%.*s\" is no number or comment; Open MPI reads only the digits "
                              "in such text",
                              length ? length : 1, length ? s->next : "?"));
}

/* Open MPI tries scanf's %li, and skips one letter whenever that fails. A failed try has already
 * taken a sign, and %li takes a 0x that has no digits. */
static bool scan(scanner *s, long *value)
{
    while (*s->next) {
        const char *digits = s->next + (*s->next == '-' || *s->next == '+');
        if (isdigit((unsigned char)*digits)) {
            char *end = NULL;
            *value = strtol(s->next, &end, 0);
            if (*digits == '0' && isdigit((unsigned char)digits[1]) &&
                *value != strtol(s->next, NULL, 10) && is_first_slip(s, OCTAL))
                ct_reading_note(
                    s->reading, CT_WARNING, s->line,
                    ct_format("a leading 0 means octal, so this is read as %ld", *value));
            s->next =
                end + (*digits == '0' && end == digits + 1 && tolower((unsigned char)*end) == 'x');
            s->number_line = s->line;
            return true;
        }
        if (*s->next != '#' && !isspace((unsigned char)*s->next))
            note_skipped(s);
        s->line += *digits == '\n';
        s->next = digits + (*digits == '#' ? strcspn(digits, "\n") : *digits != '\0');
    }
    return false;
}

static void stop(scanner *s, char *reason)
{
    ct_reading_note(s->reading, CT_DROPS_FILE, s->number_line, reason);
    s->stopped = true;
}

/* 0 once the scanner has stopped. */
static long number(scanner *s, const char *what)
{
    long value = 0;
    if (s->stopped)
        return 0;
    bool bare_returns = false;
    if (!scan(s, &value)) {
        bare_returns = strchr(s->text, '\r') && !strchr(s->text, '\n');
        stop(s, ct_format("the numbers end where %s should follow%s", what,
                          bare_returns ? "; lines end in CR alone, which ends no comment" : ""));
    } else if (value < 0) {
        stop(s, ct_format("%s is negative", what));
    }
    return s->stopped ? 0 : value;
}

static ct_read_rule read_rule(scanner *s)
{
    ct_read_rule rule = {.keys = {number(s, "a rule's size"), INT64_MAX}};
    rule.line = s->number_line;
    rule.id = (int)number(s, "a rule's algorithm");
    rule.fanout = (int)number(s, "a rule's fan-out");
    rule.segment_bytes = (int)number(s, "a rule's segment size");
    bool fifth = isdigit((unsigned char)s->next[strspn(s->next, " \t")]);
    if (fifth && s->has_fifth_numbers)
        number(s, "a rule's request limit");
    else if (!s->stopped && (fifth || rule.line != s->number_line) && is_first_slip(s, SPLIT_RULE))
        ct_reading_note(s->reading, CT_WARNING, rule.line,
                        ct_format("%s, so later numbers may be shifted",
                                  rule.line != s->number_line
                                      ? "this rule's four numbers are not on one line"
                                      : "a fifth number belongs to a rule only in version 2"));
    return rule;
}

/* The lookup stops at the first entry that is too large, which therefore hides smaller ones after
 * it. Open MPI 6 instead takes the first whose range fits. */
static void end_previous(const scanner *s, ct_interval *previous, ct_interval *next)
{
    if (!s->reading->release->reads_json && next->from < previous->from)
        next->from = previous->from;
    previous->to = next->from == 0 && s->reading->release->reads_json ? INT64_MAX : next->from - 1;
}

static colltune_status read_rules(scanner *s, ct_read_block *block, colltune_error *error)
{
    for (long left = number(s, "a count of rules"); left > 0 && !s->stopped; left--) {
        CT_TRY(ct_check_rules_list(block->rules.count, s->number_line, error));
        ct_read_rule rule = read_rule(s);
        /* Open MPI stops here. Reading on finds the other blocks with this fault. */
        if (block->rules.count == 0 && rule.keys.from != 0 && !s->stopped)
            ct_reading_note(s->reading, CT_DROPS_FILE, rule.line,
                            ct_format("a block's first rule must start at 0 bytes, not at %ld",
                                      (long)rule.keys.from));
        if (block->rules.count > 0)
            end_previous(s, &block->rules.items[block->rules.count - 1].keys, &rule.keys);
        CT_APPEND(block->rules, rule);
    }
    return COLLTUNE_OK;
}

/* Each block's `from` is the number in the file, until this makes ranges of them. */
static void lay_out_blocks(const scanner *s, ct_read_section *section)
{
    ct_read_block *blocks = section->blocks.items;
    int64_t before = 0;
    for (size_t i = 0; i < section->blocks.count; i++) {
        int64_t stated = blocks[i].ranks.from;
        if (s->reading->release->reads_json)
            blocks[i].ranks =
                (ct_interval){before, i + 1 < section->blocks.count ? stated - 1 : INT_MAX};
        else if (i > 0)
            end_previous(s, &blocks[i - 1].ranks, &blocks[i].ranks);
        before = stated;
    }
    if (section->blocks.count > 0)
        blocks[0].ranks.from = 0;
}

static colltune_status read_section(scanner *s, colltune_error *error)
{
    long id = number(s, "a collective's id");
    if (id >= CT_OPENMPI_ID_COUNT)
        stop(s,
             ct_format("%ld is no collective's id; the last is %d", id, CT_OPENMPI_ID_COUNT - 1));
    if (s->stopped)
        return COLLTUNE_OK;
    ct_read_section *section = ct_reading_begin_section(s->reading, (int)id, s->number_line);
    for (long left = number(s, "a count of blocks"); left > 0 && !s->stopped; left--) {
        CT_TRY(ct_check_rules_list(section->blocks.count, s->number_line, error));
        ct_interval ranks = {(int)number(s, "a block's rank count"), INT_MAX};
        CT_APPEND(section->blocks, (ct_read_block){s->number_line, .ranks = ranks});
        CT_TRY(read_rules(s, &section->blocks.items[section->blocks.count - 1], error));
    }
    lay_out_blocks(s, section);
    return COLLTUNE_OK;
}

static void read_marker(scanner *s)
{
    const char *marker = s->text;
    int line = 1;
    for (; *marker && *marker != 'r' && !isdigit((unsigned char)*marker); marker++) {
        if (*marker == '#')
            marker += strcspn(marker, "\n") - 1;
        line += *marker == '\n';
    }
    if (strncmp(marker, MARKER, strlen(MARKER)) != 0)
        return;
    char *end = NULL;
    long version = strtol(marker + strlen(MARKER), &end, 10);
    s->reading->format = version > 1 ? "version-2" : "classic";
    if (s->reading->release->reads_version_2 && marker == s->text) {
        s->has_fifth_numbers = version > 1;
        s->next = end;
    } else if (version > 0 && isdigit((unsigned char)marker[strlen(MARKER)])) {
        s->number_line = line;
        stop(s, ct_format(s->reading->release->reads_version_2
                              ? "the version line must be the very first bytes of the file"
                              : "a version line needs Open MPI 4.1.8, 5.0.7 or later"));
    }
}

colltune_status ct_read_classic_rules(const char *text, ct_reading *reading, colltune_error *error)
{
    scanner s = {reading, text, text, .line = 1, .number_line = 1};
    reading->format = "classic";
    read_marker(&s);
    long count = number(&s, "the count of collectives");
    if (count > CT_OPENMPI_ID_COUNT)
        stop(&s, ct_format("there are only %d collectives, not %ld", CT_OPENMPI_ID_COUNT, count));
    for (long i = 0; i < count && !s.stopped; i++)
        CT_TRY(read_section(&s, error));
    if (!s.stopped && scan(&s, &count))
        ct_reading_note(reading, CT_WARNING, s.number_line,
                        ct_format("the counts end before this line's numbers, so the rest of the "
                                  "file is ignored"));
    return COLLTUNE_OK;
}
