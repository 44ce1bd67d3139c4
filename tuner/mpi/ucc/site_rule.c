#include "tuner/mpi/ucc/site_rule.h"

#include "probes/openmpi/ucc_names.h"
#include "src/core/units.h"

#include <strings.h>

const char *const ct_ucc_collectives[] = {
    "allgather", "allgatherv", "allreduce",      "alltoall",        "alltoallv", "barrier",
    "bcast",     "fanin",      "fanout",         "gather",          "gatherv",   "reduce",
    "scatter",   "scatterv",   "reduce_scatter", "reduce_scatterv", NULL};

const char *const ct_ucc_memories[] = {"host", "cuda",         "cuda_managed",
                                       "rocm", "rocm_managed", NULL};

static const unsigned ALL_COLLECTIVES = (1U << (CT_LENGTH(ct_ucc_collectives) - 1)) - 1;
static const unsigned ALL_MEMORIES = (1U << (CT_LENGTH(ct_ucc_memories) - 1)) - 1;

/* 0 unless the list has only such names. */
static unsigned set_of(const char *list, const char *const *names)
{
    unsigned set = 0;
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        int i = 0;
        while (names[i] && (strlen(names[i]) != length || strncasecmp(list, names[i], length) != 0))
            i++;
        if (!names[i])
            return 0;
        set |= 1U << i;
    }
    return set;
}

static bool read_end(const char *text, uint64_t *end)
{
    *end = UINT64_MAX;
    return strcasecmp(text, "inf") == 0 || ct_parse_bytes(text, end, NULL) == COLLTUNE_OK;
}

/* A list such as 0-4k,1M-inf. A rank count may also stand alone. */
static bool read_ranges(char *list, ct_ucc_ranges *ranges)
{
    for (char *to; (to = strsep(&list, ","));) {
        const char *from = strsep(&to, "-");
        ct_ucc_range range;
        if (!read_end(from, &range.from) || !read_end(to ? to : from, &range.to) ||
            range.from > range.to)
            return false;
        CT_APPEND(*ranges, range);
    }
    return true;
}

static bool is_action(const char *field)
{
    return *field == '@' ? ct_name_is_plain(field + 1)
                         : !strcasecmp(field, "inf") || !field[strspn(field, "0123456789")];
}

/* The fields may come in any order. */
static bool read_field(char *field, ct_ucc_site_rule *rule)
{
    size_t length = strlen(field);
    if (!rule->collectives && (rule->collectives = set_of(field, ct_ucc_collectives)))
        return true;
    if (!rule->memories && (rule->memories = set_of(field, ct_ucc_memories)))
        return true;
    if (is_action(field)) {
        size_t used = strlen(rule->action);
        snprintf(rule->action + used, sizeof rule->action - used, ":%s", field);
        return used + length + 1 < sizeof rule->action;
    }
    if (field[0] != '[' || field[length - 1] != ']')
        return rule->sizes.count == 0 && strchr(field, '-') && read_ranges(field, &rule->sizes);
    field[length - 1] = '\0';
    return rule->ranks.count == 0 && read_ranges(field + 1, &rule->ranks);
}

colltune_status ct_ucc_site_rule_read(const char *text, ct_ucc_site_rule *rule,
                                      colltune_error *error)
{
    *rule = (ct_ucc_site_rule){0};
    char *fields = ct_format("%s", text);
    bool is_read = !strchr(text, ' ');
    for (char *rest = fields, *field; is_read && (field = strsep(&rest, ":"));)
        is_read = !*field || read_field(field, rule);
    free(fields);
    if (!is_read)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the site's " CT_UCC_TUNE " has a rule that colltune cannot read, and so "
                       "cannot keep: \"%.80s\". Mend it, and calibrate in another --dir",
                       text);
    rule->collectives = rule->collectives ? rule->collectives : ALL_COLLECTIVES;
    rule->memories = rule->memories ? rule->memories : ALL_MEMORIES;
    if (rule->sizes.count == 0)
        CT_APPEND(rule->sizes, (ct_ucc_range){0, UINT64_MAX});
    if (rule->ranks.count == 0)
        CT_APPEND(rule->ranks, (ct_ucc_range){1, UINT64_MAX});
    return COLLTUNE_OK;
}

void ct_ucc_site_rule_free(ct_ucc_site_rule *rule)
{
    free(rule->sizes.items);
    free(rule->ranks.items);
}
