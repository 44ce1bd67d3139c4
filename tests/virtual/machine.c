#include "tests/virtual/machine.h"

#include "models/network/switches.h"
#include "src/core/hash.h"

#include <math.h>
#include <string.h>

static const double USUAL_RATES[CT_TERM_COUNT] = {
    [CT_CALLS] = 1e-7,          [CT_HOPS] = 1.5e-6,
    [CT_SWITCH_LEVELS] = 2e-7,  [CT_LOCAL_HOPS] = 4e-7,
    [CT_MESSAGES] = 2.5e-7,     [CT_LINK_BYTES] = 8e-11,
    [CT_SHARED_BYTES] = 8e-11,  [CT_SWITCH_BYTES] = 8e-12,
    [CT_LOCAL_BYTES] = 1.2e-10, [CT_REDUCED_BYTES] = 1.5e-10,
    [CT_COPIED_BYTES] = 8e-11};

/* In log time: how machines differ in a rate, and how one algorithm strays from its formula in a
 * term, in waves over size and ranks, and at a protocol switch. */
static const double MACHINE_SPREAD = 0.4;
static const double TERM_SPREAD = 0.25;
static const double WAVE = 0.08;
static const double STEP = 0.15;

/* The MPI picks its algorithm once for each such factor in size. */
enum { DEFAULT_SIZE_STEP = 16 };

#define CHANGED "changed="

virtual_machine virtual_machine_of(char *const *words)
{
    virtual_machine m = {0};
#define SET(name, usual)                                  \
    m.name = usual;                                       \
    for (char *const *word = words; *word; word++)        \
        if (strncmp(*word, #name "=", sizeof #name) == 0) \
            m.name = strtod(*word + sizeof #name, NULL);
    VIRTUAL_SETTINGS(SET)
    for (char *const *word = words; *word; word++)
        if (strncmp(*word, CHANGED, strlen(CHANGED)) == 0)
            snprintf(m.changed, sizeof m.changed, ",%s,", *word + strlen(CHANGED));
    m.catalog = ct_catalog_of(ct_adapter_for_mpi(VIRTUAL_MPI), &(ct_records){.mpi = VIRTUAL_MPI});
    m.catalog.leaf_nodes = (int)m.leaf;
    for (int term = 0; term < CT_TERM_COUNT; term++) {
        int drawn = term == CT_SHARED_BYTES ? CT_LINK_BYTES : term;
        m.rates[term] =
            USUAL_RATES[term] *
            exp(MACHINE_SPREAD * virtual_normal(ct_stir((uint64_t)m.seed, (uint64_t)drawn << 32)));
    }
    return m;
}

double virtual_normal(uint64_t key)
{
    uint64_t bits = ct_stir(ct_stir(key, 1), 2);
    return sqrt(-2 * log(((double)(bits >> 32) + 1) / 0x1p32)) *
           cos(2 * M_PI * (double)(uint32_t)bits / 0x1p32);
}

uint64_t virtual_key_of(colltune_collective collective, const colltune_choice *choice)
{
    uint64_t key = collective;
    for (const char *letter = choice->algorithm; *letter; letter++)
        key = ct_stir(key, (uint64_t)*letter);
    return ct_stir(ct_stir(key, (uint64_t)choice->segment_bytes),
                   (uint64_t)choice->fanout << 32 | (uint64_t)choice->radix);
}

static bool has_changed(const virtual_machine *m, const ct_algorithm *algorithm)
{
    if (m->factor == 1)
        return false;
    char *item = ct_format(",%s:%s,", ct_collectives[algorithm->collective].name, algorithm->name);
    bool listed = strstr(m->changed, item) != NULL;
    free(item);
    return listed;
}

static double algorithm_time_s(const virtual_machine *m, const colltune_call *call,
                               const ct_algorithm *named, const colltune_choice *choice)
{
    /* An own algorithm is right on any layout, even where it is not worth trying. */
    const ct_algorithm *algorithm = named->target == COLLTUNE_TARGET_SELECTOR
                                        ? named
                                        : ct_algorithm_resolve(&m->catalog, named, choice, call);
    if (!algorithm)
        return INFINITY;
    colltune_choice plain = ct_choice_named(algorithm->name);
    uint64_t key = ct_stir(virtual_key_of(call->collective, &plain), (uint64_t)m->seed);
    ct_cost cost = ct_algorithm_cost(&m->catalog, named, choice, call);
    double time_s = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        time_s += cost.terms[term] * m->rates[term] * exp(TERM_SPREAD * virtual_normal(key++));
    double size = log2(1 + (double)call->bytes);
    double waves = sin(0.7 * size + 9 * virtual_normal(key)) +
                   sin(log2(ct_layout_ranks(call->layout)) + 9 * virtual_normal(key + 1));
    bool is_long = size > 12 + 2 * virtual_normal(key + 2);
    time_s *= has_changed(m, algorithm) ? m->factor : 1;
    return time_s * exp(WAVE * waves + is_long * STEP * virtual_normal(key + 3));
}

/* As a real MPI, it was tuned on another machine, knows nothing of nodes, and has no segments. */
static double default_time_s(const virtual_machine *m, const colltune_call *call)
{
    colltune_call assumed = {call->collective, {ct_layout_ranks(call->layout), 1}, 8};
    while (assumed.bytes * DEFAULT_SIZE_STEP <= call->bytes)
        assumed.bytes *= DEFAULT_SIZE_STEP;
    const ct_algorithm *best = NULL;
    double least = INFINITY;
    for (const ct_algorithm *each = m->catalog.items; each < m->catalog.items + m->catalog.count;
         each++) {
        if (each->collective != call->collective || each->id == 0 ||
            (best && each->target != COLLTUNE_TARGET_LIBRARY))
            continue;
        colltune_choice choice = ct_choice_named(each->name);
        if (!ct_algorithm_applies(each, &choice, &assumed))
            continue;
        ct_cost cost = ct_algorithm_cost(&m->catalog, each, &choice, &assumed);
        double time_s = 0;
        for (int term = 0; term < CT_TERM_COUNT; term++)
            time_s += cost.terms[term] * USUAL_RATES[term];
        if (time_s < least || (best && best->target != COLLTUNE_TARGET_LIBRARY)) {
            best = each;
            least = time_s;
        }
    }
    colltune_choice choice = ct_choice_named(best ? best->name : CT_DEFAULT);
    return best ? algorithm_time_s(m, call, best, &choice) : INFINITY;
}

double virtual_time_s(const virtual_machine *m, const colltune_call *call,
                      const colltune_choice *choice)
{
    if (ct_choice_is_default(choice))
        return default_time_s(m, call);
    const ct_algorithm *named = ct_catalog_find(&m->catalog, call->collective, choice->algorithm);
    if (named->shares && call->layout.nodes > 1)
        return default_time_s(m, call);
    double time_s = algorithm_time_s(m, call, named, choice);
    return m->gains > 0 ? time_s : fmax(time_s, default_time_s(m, call));
}

double virtual_link_time_s(const virtual_machine *m, const ct_link_sample *sample)
{
    bool between = sample->layout.nodes > 1;
    double bytes = (double)sample->bytes;
    double wire_s = bytes * m->rates[between ? CT_LINK_BYTES : CT_LOCAL_BYTES];
    switch (sample->quantity) {
    case CT_HALF_ROUND_TRIP:
        return m->rates[between ? CT_HOPS : CT_LOCAL_HOPS] + wire_s;
    case CT_DISTANT_HOP:
        return m->rates[CT_HOPS] + wire_s +
               m->rates[CT_SWITCH_LEVELS] *
                   ct_switch_levels((int)m->leaf, 0, sample->layout.nodes - 1);
    case CT_GAP:
        return m->rates[CT_MESSAGES] + wire_s;
    case CT_SHARED_GAP:
        return m->rates[CT_MESSAGES] + sample->layout.ppn * wire_s;
    case CT_REDUCTION:
        return 2e-8 + bytes * m->rates[CT_REDUCED_BYTES];
    case CT_COPY:
        return 2e-8 + bytes * m->rates[CT_COPIED_BYTES];
    default:
        return m->rates[CT_MESSAGES] / 2;
    }
}
