#include "src/table/hardware.h"

#include <stdio.h>
#include <string.h>

void ct_kind_name(const char *text, char name[CT_KIND_SIZE])
{
    memset(name, 0, CT_KIND_SIZE);
    for (int i = 0; i < CT_KIND_SIZE - 1 && text[i] && text[i] != '\n'; i++) {
        bool plain = text[i] >= ' ' && text[i] <= '~' && !strchr("\\\"{}", text[i]);
        name[i] = (char)(plain ? text[i] : '?');
    }
}

static bool has(const ct_kinds *kinds, const char *name)
{
    for (int i = 0; i < kinds->count; i++)
        if (strcmp(kinds->names[i], name) == 0)
            return true;
    return false;
}

void ct_kinds_add(ct_kinds *kinds, const char *text)
{
    char name[CT_KIND_SIZE];
    ct_kind_name(text, name);
    int place = 0;
    while (place < kinds->count && strcmp(kinds->names[place], name) < 0)
        place++;
    if (!*name || place == CT_MOST_KINDS || has(kinds, name))
        return;
    kinds->count += kinds->count < CT_MOST_KINDS;
    for (int i = kinds->count - 1; i > place; i--)
        memcpy(kinds->names[i], kinds->names[i - 1], CT_KIND_SIZE);
    memcpy(kinds->names[place], name, CT_KIND_SIZE);
}

static bool has_all(const ct_kinds *kinds, const ct_kinds *wanted)
{
    for (int i = 0; i < wanted->count; i++)
        if (!has(kinds, wanted->names[i]))
            return false;
    return true;
}

bool ct_kinds_equal(const ct_kinds *a, const ct_kinds *b)
{
    return a->count == b->count && has_all(a, b);
}

void ct_hardware_merge(ct_hardware *hardware, const ct_hardware *more)
{
    for (int i = 0; i < more->processors.count; i++)
        ct_kinds_add(&hardware->processors, more->processors.names[i]);
    for (int i = 0; i < more->networks.count; i++)
        ct_kinds_add(&hardware->networks, more->networks.names[i]);
    if (strcmp(more->partition, hardware->partition) > 0)
        memcpy(hardware->partition, more->partition, CT_KIND_SIZE);
}

bool ct_hardware_is_named(const ct_hardware *hardware)
{
    return hardware->processors.count + hardware->networks.count > 0;
}

bool ct_hardware_is_same(const ct_hardware *a, const ct_hardware *b)
{
    return ct_kinds_equal(&a->processors, &b->processors) &&
           ct_kinds_equal(&a->networks, &b->networks) &&
           (!*a->partition || !*b->partition || strcmp(a->partition, b->partition) == 0);
}

int ct_hardware_fit(const ct_hardware *made, const ct_hardware *job, bool spans_nodes)
{
    enum { FITS = 1, PARTITION = 2, NETWORK = 4, NAMED = 8 };
    bool other_processor =
        made->processors.count > 0 && !has_all(&made->processors, &job->processors);
    bool other_network = made->networks.count > 0 && !has_all(&made->networks, &job->networks);
    if (other_processor || (spans_nodes && other_network))
        return 0;
    bool network_suits = spans_nodes ? made->networks.count > 0 : !other_network;
    bool same_partition = *made->partition && strcmp(made->partition, job->partition) == 0;
    return FITS + PARTITION * same_partition + NETWORK * network_suits +
           NAMED * ct_hardware_is_named(made);
}

static void add_text(ct_hardware_text *said, const char *joint, const char *text)
{
    size_t length = strlen(said->text);
    snprintf(said->text + length, sizeof said->text - length, "%s%s", length ? joint : "", text);
}

static void add_kinds(ct_hardware_text *said, const ct_kinds *kinds)
{
    for (int i = 0; i < kinds->count; i++)
        add_text(said, i == 0 ? " with " : " and ", kinds->names[i]);
}

ct_hardware_text ct_say_kinds(const ct_kinds *kinds)
{
    ct_hardware_text said = {""};
    add_kinds(&said, kinds);
    return said;
}

ct_hardware_text ct_say_hardware(const ct_hardware *hardware)
{
    if (!ct_hardware_is_named(hardware))
        return (ct_hardware_text){"any hardware"};
    ct_hardware_text said = ct_say_kinds(&hardware->processors);
    add_kinds(&said, &hardware->networks);
    if (*hardware->partition)
        add_text(&said, " in partition ", hardware->partition);
    return said;
}
