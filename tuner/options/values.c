#include "tuner/options/values.h"

#include "probes/protocol.h"
#include "src/core/lines.h"
#include "src/core/units.h"
#include "src/table/table.h"
#include "tuner/options/options.h"

#include <ctype.h>
#include <string.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

/* Open MPI's widest tree. */
enum { MOST_BRANCHES = 32 };

enum { MOST_TYPE_BYTES = 16 << 20 };

bool ct_same_word(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
            !(strchr("-_ ", *a) && strchr("-_ ", *b)))
            return false;
    return *a == *b;
}

colltune_status ct_read_flag(const char *text, void *field, colltune_error *error)
{
    (void)text;
    (void)error;
    *(bool *)field = true;
    return COLLTUNE_OK;
}

colltune_status ct_read_text(const char *text, void *field, colltune_error *error)
{
    if (!*text)
        return BAD(error, "the value is empty");
    /* Taken as it is, this would make a directory called "~". */
    if (ct_starts_with(text, "~/"))
        return BAD(error, "the shell has not expanded the ~ in \"%s\"; write $HOME", text);
    *(const char **)field = text;
    return COLLTUNE_OK;
}

colltune_status ct_read_duration(const char *text, void *field, colltune_error *error)
{
    return ct_parse_duration(text, field, error);
}

colltune_status ct_read_fraction(const char *text, void *field, colltune_error *error)
{
    char *end = NULL;
    double number = strtod(text, &end);
    end += strspn(end, " ");
    number /= *end == '%' ? 100 : 1;
    if (end[*end == '%'] || !(number > 0 && number < 1))
        return BAD(error, "\"%s\" is not a share such as 3%% or 0.03", text);
    *(double *)field = number;
    return COLLTUNE_OK;
}

colltune_status ct_read_size(const char *text, void *field, colltune_error *error)
{
    uint64_t bytes = 0;
    CT_TRY(ct_parse_bytes(text, &bytes, error));
    if (bytes == 0)
        return BAD(error, "the size must be at least 1");
    *(uint64_t *)field = bytes;
    return COLLTUNE_OK;
}

colltune_status ct_read_segment(const char *text, void *field, colltune_error *error)
{
    uint64_t bytes = 0;
    CT_TRY(ct_parse_bytes(text, &bytes, error));
    if (bytes > INT32_MAX)
        return BAD(error, "a segment must be smaller than 2G");
    *(int *)field = (int)bytes;
    return COLLTUNE_OK;
}

colltune_status ct_read_type_size(const char *text, void *field, colltune_error *error)
{
    uint64_t bytes = 0;
    CT_TRY(ct_read_size(text, &bytes, error));
    if (bytes > MOST_TYPE_BYTES)
        return BAD(error, "a datatype may have up to %s", ct_say_bytes(MOST_TYPE_BYTES).text);
    *(int *)field = (int)bytes;
    return COLLTUNE_OK;
}

colltune_status ct_read_count(const char *text, void *field, colltune_error *error)
{
    return ct_parse_int(text, 1, CT_MAX_RANKS, field, error);
}

colltune_status ct_read_repeats(const char *text, void *field, colltune_error *error)
{
    return ct_parse_int(text, 2, CT_MAX_REPEATS, field, error);
}

colltune_status ct_read_branching(const char *text, void *field, colltune_error *error)
{
    return ct_parse_int(text, 2, MOST_BRANCHES, field, error);
}

/* Items are parted by commas or semicolons, or if there are none, by spaces. */
static colltune_status read_items(const char *text, ct_value_reader *read_item, void *into,
                                  colltune_error *error)
{
    const char *separators = strpbrk(text, ",;") ? ",;" : " \t";
    char *copy = ct_format("%s", text);
    int items = 0;
    colltune_status status = COLLTUNE_OK;
    for (char *rest = copy; rest && status == COLLTUNE_OK;) {
        const char *item = ct_trim(strsep(&rest, separators));
        items += *item != '\0';
        status = *item ? read_item(item, into, error) : status;
    }
    free(copy);
    return items > 0 ? status : BAD(error, "the list is empty");
}

static colltune_status add_value(ct_short_list *list, int value, colltune_error *error)
{
    if (list->count == CT_MAX_LIST)
        return BAD(error, "more than %d values", CT_MAX_LIST);
    list->values[list->count++] = value;
    return COLLTUNE_OK;
}

static colltune_status add_segment(const char *text, void *list, colltune_error *error)
{
    int bytes = 0;
    CT_TRY(ct_read_segment(text, &bytes, error));
    return add_value(list, bytes, error);
}

static colltune_status add_branching(const char *text, void *list, colltune_error *error)
{
    int branches = 0;
    CT_TRY(ct_read_branching(text, &branches, error));
    return add_value(list, branches, error);
}

static colltune_status read_list(const char *text, ct_value_reader *add, ct_short_list *field,
                                 colltune_error *error)
{
    ct_short_list list = {0};
    CT_TRY(read_items(text, add, &list, error));
    *field = list;
    return COLLTUNE_OK;
}

colltune_status ct_read_segments(const char *text, void *field, colltune_error *error)
{
    return read_list(text, add_segment, field, error);
}

colltune_status ct_read_branchings(const char *text, void *field, colltune_error *error)
{
    return read_list(text, add_branching, field, error);
}

static colltune_status add_collective(const char *text, void *set, colltune_error *error)
{
    colltune_collective collective = 0;
    unsigned family = ct_same_word(text, "all") ? CT_BLOCKING_COLLECTIVES
                      : ct_same_word(text, "nonblocking") || ct_same_word(text, "non-blocking")
                          ? CT_NONBLOCKING_COLLECTIVES
                          : 0;
    if (!family)
        CT_TRY(ct_parse_collective(text, &collective, error));
    *(unsigned *)set |= family ? family : 1U << collective;
    return COLLTUNE_OK;
}

static colltune_status add_assumption(const char *text, void *set, colltune_error *error)
{
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++) {
        if (ct_same_word(text, ct_assumption_names[bit])) {
            *(unsigned *)set |= 1U << bit;
            return COLLTUNE_OK;
        }
    }
    return ct_same_word(text, "none")
               ? COLLTUNE_OK
               : BAD(error, "unknown assumption \"%s\"; they are %s, %s, %s and %s", text,
                     ct_assumption_names[0], ct_assumption_names[1], ct_assumption_names[2],
                     ct_assumption_names[3]);
}

static colltune_status read_set(const char *text, ct_value_reader *add, unsigned *field,
                                colltune_error *error)
{
    unsigned set = 0;
    CT_TRY(read_items(text, add, &set, error));
    *field = set;
    return COLLTUNE_OK;
}

colltune_status ct_read_collectives(const char *text, void *field, colltune_error *error)
{
    return read_set(text, add_collective, field, error);
}

colltune_status ct_read_assumptions(const char *text, void *field, colltune_error *error)
{
    return read_set(text, add_assumption, field, error);
}

colltune_status ct_read_target(const char *text, void *field, colltune_error *error)
{
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        if (ct_same_word(text, ct_target_names[target])) {
            *(colltune_target *)field = target;
            return COLLTUNE_OK;
        }
    }
    return BAD(error, "\"%s\" is neither library nor selector", text);
}
