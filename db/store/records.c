#include "db/store/records.h"

#include "src/core/status.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *const ct_fault_names[] = {"absent", "wrong", "crashed", "hung"};

const char *ct_fact_text(const ct_facts *facts, const char *name)
{
    for (size_t i = facts->count; i-- > 0;)
        if (strcmp(facts->items[i].name, name) == 0)
            return facts->items[i].text;
    return "";
}

void ct_facts_add(ct_facts *facts, const char *name, const char *text)
{
    ct_fact fact = {.text = ct_format("%s", text)};
    snprintf(fact.name, sizeof fact.name, "%s", name);
    CT_APPEND(*facts, fact);
}

void ct_facts_free(ct_facts *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        free(facts->items[i].text);
    free(facts->items);
    *facts = (ct_facts){0};
}

#define PLAIN_LISTS(X) \
    X(measurements)    \
    X(benchmarked)     \
    X(import_digests)  \
    X(links)           \
    X(excluded)        \
    X(faults)          \
    X(conformance) X(pairs) X(checkpoints) X(file_checks) X(campaigns) X(scope) X(listings)

#define APPEND(list)                              \
    for (size_t i = 0; i < more->list.count; i++) \
        CT_APPEND(records->list, more->list.items[i]);
#define FREE(list) free(records->list.items);

void ct_records_append(ct_records *records, const ct_records *more)
{
    PLAIN_LISTS(APPEND)
    for (size_t i = 0; i < more->facts.count; i++)
        ct_facts_add(&records->facts, more->facts.items[i].name, more->facts.items[i].text);
}

void ct_records_free(ct_records *records)
{
    PLAIN_LISTS(FREE)
    ct_facts_free(&records->facts);
    *records = (ct_records){0};
}

size_t ct_records_count_timings(const ct_records *records)
{
    return records->measurements.count - records->compared_count + records->benchmarked.count +
           records->links.count + records->excluded.count;
}

unsigned ct_records_timed_collectives(const ct_records *records)
{
    unsigned timed = 0;
    for (size_t i = 0; i < records->measurements.count; i++)
        timed |= 1U << records->measurements.items[i].call.collective;
    for (size_t i = 0; i < records->pairs.count; i++)
        timed |= 1U << records->pairs.items[i].call.collective;
    return timed;
}

/* Further pairs of ranks would compete for the link, which only the shared gap is meant to show. */
static bool is_usual_layout(ct_quantity quantity, colltune_layout layout)
{
    if (quantity == CT_SHARED_GAP)
        return layout.nodes == 2;
    return quantity == CT_DISTANT_HOP || quantity == CT_COMM_DUP || quantity == CT_COMM_FREE ||
           ct_layout_ranks(layout) <= 2;
}

void ct_records_file(ct_records *records, const ct_excluded_timing *t)
{
    bool usual = t->method == CT_COMMON_CLOCK && t->factors.count == 0;
    colltune_call call = {0, t->layout, t->bytes};
    ct_quantity quantity = 0;
    if (usual && colltune_collective_find(t->probe, &call.collective))
        CT_APPEND(records->measurements, (ct_measurement){call, t->choice, t->time_s, t->spread});
    else if (usual && ct_quantity_find(t->probe, &quantity) && is_usual_layout(quantity, t->layout))
        CT_APPEND(records->links, (ct_link_sample){quantity, t->layout, t->bytes, t->time_s});
    else
        CT_APPEND(records->excluded, *t);
}

colltune_status ct_records_name_mpi(ct_records *records, const char *typed, colltune_error *error)
{
    char name[COLLTUNE_NAME_SIZE + 1];
    snprintf(name, sizeof name, "%s", typed);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(strchr(" /", *letter) ? '-' : tolower((unsigned char)*letter));
    if (!ct_name_is_plain(name))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is not an MPI's name like openmpi-4.1.6",
                       typed);
    if (strncmp(name, "open-mpi", 8) == 0)
        memmove(name + 4, name + 5, strlen(name + 4));
    if (records->mpi[0] && strcmp(records->mpi, name) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s is not %s, and one directory holds one MPI; give each its own --dir",
                       name, records->mpi);
    memcpy(records->mpi, name, sizeof records->mpi);
    return COLLTUNE_OK;
}

int ct_order_faults(const void *a, const void *b)
{
    const ct_fault *left = a;
    const ct_fault *right = b;
    int order = ct_call_compare(&left->call, &right->call);
    return order ? order : ct_choice_compare(&left->choice, &right->choice);
}
