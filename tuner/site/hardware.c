#include "tuner/site/hardware.h"

#include "probes/protocol.h"

#include <string.h>

static const char *const FACTS[] = {CT_FACT_PROCESSORS, CT_FACT_NETWORKS, CT_FACT_PARTITION};

bool ct_fact_is_hardware(const char *name)
{
    for (size_t i = 0; i < CT_LENGTH(FACTS); i++)
        if (strcmp(name, FACTS[i]) == 0)
            return true;
    return false;
}

static ct_kinds kinds_in(const char *lines)
{
    ct_kinds kinds = {0};
    for (const char *line = lines; *line; line += *line == '\n') {
        ct_kinds_add(&kinds, line);
        line += strcspn(line, "\n");
    }
    return kinds;
}

ct_hardware ct_hardware_of(const ct_facts *facts)
{
    ct_hardware hardware = {.processors = kinds_in(ct_fact_text(facts, CT_FACT_PROCESSORS)),
                            .networks = kinds_in(ct_fact_text(facts, CT_FACT_NETWORKS))};
    ct_kind_name(ct_fact_text(facts, CT_FACT_PARTITION), hardware.partition);
    return hardware;
}

static colltune_status check_same(const ct_site *site, const char *what, const ct_kinds *before,
                                  const ct_kinds *now, colltune_error *error)
{
    if (before->count == 0 || now->count == 0 || ct_kinds_equal(before, now))
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "%s holds results from another %s: \"%s\", where this is \"%s\". Use another "
                   "--dir",
                   site->directory, what, ct_say_kinds(before).text, ct_say_kinds(now).text);
}

colltune_status ct_compare_hardware(const ct_facts *found, const ct_site *site, ct_facts *news,
                                    colltune_error *error)
{
    ct_hardware before = ct_hardware_of(&site->records.facts);
    ct_hardware now = ct_hardware_of(found);
    CT_TRY(check_same(site, "processor", &before.processors, &now.processors, error));
    CT_TRY(check_same(site, "network", &before.networks, &now.networks, error));
    for (size_t i = 0; i < CT_LENGTH(FACTS); i++)
        if (*ct_fact_text(found, FACTS[i]) && !*ct_fact_text(&site->records.facts, FACTS[i]))
            ct_facts_add(news, FACTS[i], ct_fact_text(found, FACTS[i]));
    return COLLTUNE_OK;
}
