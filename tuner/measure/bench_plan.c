#include "tuner/measure/bench.h"

#include "src/core/lines.h"
#include "src/core/units.h"
#include "tuner/measure/grid.h"

#include <string.h>

#define MISUSE(error, ...) CT_FAIL(error, COLLTUNE_ERR_USAGE, __VA_ARGS__)

/* A family is named by the first words of its members' names. */
static bool names(const char *probe, ct_quantity quantity)
{
    if (quantity == CT_DISTANT_HOP) /* all distances are timed together, with the links */
        return false;
    if (ct_same_word(probe, CT_POINT_TO_POINT))
        return quantity <= CT_GAP;
    if (ct_same_word(probe, "one_sided"))
        return quantity >= CT_ONE_SIDED;
    const char *name = ct_quantity_names[quantity];
    char *start = ct_format("%.*s", (int)strlen(probe), name);
    bool same = ct_same_word(probe, start) && strchr("_", name[strlen(start)]);
    free(start);
    return same;
}

static bool find_collective(const char *probe, colltune_collective *collective)
{
    for (*collective = 0; *collective < COLLTUNE_COLLECTIVE_COUNT; ++*collective)
        if (ct_same_word(probe, ct_collectives[*collective].name))
            return true;
    return colltune_collective_find(probe, collective);
}

static bool is_upkeep(ct_quantity quantity)
{
    return quantity == CT_COMM_DUP || quantity == CT_COMM_FREE;
}

static bool has_parameters(const colltune_choice *choice)
{
    return choice->segment_bytes || choice->fanout || choice->radix;
}

colltune_status ct_bench_check(const ct_bench_request *r, colltune_error *error)
{
    colltune_collective collective = 0;
    bool is_collective = find_collective(r->probe, &collective);
    ct_quantity quantity = 0;
    while (quantity < CT_QUANTITY_COUNT && !names(r->probe, quantity))
        quantity++;
    if (!is_collective && quantity == CT_QUANTITY_COUNT)
        return MISUSE(error, "unknown probe \"%s\"", r->probe);
    if (r->min_bytes > r->max_bytes)
        return MISUSE(error, "--min-bytes is above --max-bytes");
    if (r->factors.count > 0 && !(is_collective && ct_collectives[collective].uneven))
        return MISUSE(error, "--factors is for allgatherv, alltoallv, gatherv and scatterv");
    if (!is_collective &&
        (!ct_same_word(r->algorithms, CT_DEFAULT) || has_parameters(&r->parameters)))
        return MISUSE(error, "only a collective has algorithms");
    if (!is_collective && !is_upkeep(quantity) && r->method != CT_COMMON_CLOCK)
        return MISUSE(error, "%s has its own way of timing, and takes no --method", r->probe);
    return COLLTUNE_OK;
}

typedef struct {
    const ct_bench_request *request;
    const ct_site *site;
    const ct_cluster *cluster;
    ct_sizes sizes;
    ct_bench_plan *plan;
} planner;

static uint64_t round_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static ct_sizes sizes_of(const ct_bench_request *r)
{
    ct_sizes sizes = {0};
    uint64_t last = round_up(r->max_bytes, CT_ELEMENT_BYTES);
    for (uint64_t bytes = round_up(r->min_bytes, CT_ELEMENT_BYTES); bytes < last; bytes *= 2)
        CT_APPEND(sizes, bytes);
    CT_APPEND(sizes, last);
    return sizes;
}

/* A probe can steer allgatherv only at the sizes of a calibration. */
static colltune_call call_at(colltune_collective collective, colltune_layout layout, uint64_t bytes)
{
    if (collective == COLLTUNE_ALLGATHERV || ct_is_barrier(collective))
        return ct_call_snapped(collective, layout, bytes);
    uint64_t blocks = ct_splits_vector(collective) ? (uint64_t)ct_layout_ranks(layout) : 1;
    return (colltune_call){collective, layout, round_up(bytes, CT_ELEMENT_BYTES * blocks)};
}

static colltune_status layout_or(const planner *p, colltune_layout usual, colltune_layout *layout,
                                 colltune_error *error)
{
    colltune_layout said = p->request->layout;
    colltune_layout all = p->cluster->layout;
    *layout =
        (colltune_layout){said.nodes ? said.nodes : usual.nodes, said.ppn ? said.ppn : usual.ppn};
    if (layout->nodes > all.nodes || layout->ppn > all.ppn)
        return MISUSE(error, "that needs %d x %d ranks, and the launcher gives %d x %d",
                      layout->nodes, layout->ppn, all.nodes, all.ppn);
    if (ct_layout_ranks(*layout) < 2)
        return MISUSE(error, "a probe needs at least two ranks");
    if (p->request->factors.count > ct_layout_ranks(*layout))
        return MISUSE(error, "there are %d factors for %d ranks", p->request->factors.count,
                      ct_layout_ranks(*layout));
    return COLLTUNE_OK;
}

/* The probe leaves room for the largest block in each place. */
static colltune_status check_memory(const planner *p, colltune_call call, colltune_error *error)
{
    int ranks = ct_layout_ranks(call.layout);
    int64_t *elements = ct_allocate((size_t)ranks, sizeof *elements);
    uint64_t mean = call.bytes;
    call.bytes =
        CT_ELEMENT_BYTES * (uint64_t)ct_factors_apply(&p->request->factors, ranks,
                                                      (int64_t)(mean / CT_ELEMENT_BYTES), elements);
    free(elements);
    if (ct_cluster_can_run(p->cluster, &call))
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_MEMORY,
                   "%s of %s will not fit in memory on %d x %d ranks. Lower --max-bytes",
                   p->request->probe, ct_say_bytes((double)mean).text, call.layout.nodes,
                   call.layout.ppn);
}

static bool is_installed(const planner *p, const ct_algorithm *a, colltune_collective collective)
{
    return a->collective == collective &&
           (a->id != 0 || strcmp(a->name, CT_DEFAULT) == 0 ||
            (p->cluster->launch.adapter->simulates && ct_algorithm_has_formula(a)));
}

static colltune_choice choice_of(const ct_algorithm *algorithm, const colltune_choice *said)
{
    colltune_choice choice = ct_choice_named(algorithm->name);
    if (algorithm->parameters & CT_USES_SEGMENT)
        choice.segment_bytes = said->segment_bytes;
    if (algorithm->parameters & CT_USES_FANOUT)
        choice.fanout = said->fanout ? said->fanout : CT_USUAL_FANOUT;
    if (algorithm->parameters & CT_USES_RADIX)
        choice.radix = said->radix ? said->radix : CT_USUAL_RADIX;
    return choice;
}

static colltune_status add_named(const planner *p, const colltune_call *call, const char *name,
                                 ct_choices *choices, colltune_error *error)
{
    const ct_catalog *catalog = &p->site->catalog;
    bool all = ct_same_word(name, "all");
    bool found = false;
    char known[1024] = "";
    for (const ct_algorithm *a = catalog->items; a < catalog->items + catalog->count; a++) {
        if (!is_installed(p, a, call->collective))
            continue;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", a->name);
        if (!all && !ct_same_word(name, a->name))
            continue;
        found = true;
        colltune_choice choice = choice_of(a, &p->request->parameters);
        if (ct_algorithm_resolve(catalog, a, &choice, call))
            CT_APPEND(*choices, choice);
        else if (!all)
            return MISUSE(error, "%s cannot serve %s", a->name, ct_say_call(call).text);
    }
    return found ? COLLTUNE_OK
                 : MISUSE(error, "unknown algorithm \"%s\"; for %s there are %s", name,
                          ct_collectives[call->collective].name, known);
}

static int by_choice(const void *a, const void *b)
{
    int order = ct_choice_is_default(b) - ct_choice_is_default(a);
    return order ? order : ct_choice_compare(a, b);
}

static colltune_status find_choices(const planner *p, const colltune_call *call,
                                    ct_choices *choices, colltune_error *error)
{
    char *list = ct_format("%s", p->request->algorithms);
    colltune_status status = COLLTUNE_OK;
    for (char *rest = list, *name; !status && (name = strtok_r(rest, ",; ", &rest));)
        status = add_named(p, call, name, choices, error);
    free(list);
    CT_TRY(status);
    CT_SORT_UNIQUE(*choices, by_choice);
    colltune_choice unused = p->request->parameters;
    for (size_t i = 0; i < choices->count; i++) {
        unused.segment_bytes *= !choices->items[i].segment_bytes;
        unused.fanout *= !choices->items[i].fanout;
        unused.radix *= !choices->items[i].radix;
    }
    if (choices->count == 0)
        return MISUSE(error, "--algorithm names none");
    if (has_parameters(&unused))
        return MISUSE(error, "none of the algorithms takes --%s",
                      unused.segment_bytes ? "segment"
                      : unused.fanout      ? "fanout"
                                           : "radix");
    return COLLTUNE_OK;
}

/* Where the MPI takes its choice at launch, one choice goes through all sizes before the next. */
static void add_turns(const planner *p, const colltune_call *largest, const ct_choices *choices)
{
    bool apart = p->cluster->launch.adapter->simulates || p->site->adapter->setting_for;
    size_t width = apart ? 1 : CT_MAX_CHOICES;
    size_t groups = (choices->count + width - 1) / width;
    ct_calls calls = {0};
    for (size_t i = 0; i < p->sizes.count; i++)
        CT_APPEND(calls, call_at(largest->collective, largest->layout, p->sizes.items[i]));
    CT_SORT_UNIQUE(calls, ct_order_calls);
    for (size_t i = 0; i < groups * calls.count; i++) {
        size_t first = width * (apart ? i / calls.count : i % groups);
        ct_bench_step next = {ct_collectives[largest->collective].name,
                              {.call = calls.items[apart ? i % calls.count : i / groups]}};
        for (size_t k = first; k < first + width && k < choices->count; k++) {
            const ct_catalog *catalog = &p->site->catalog;
            const colltune_choice *choice = &choices->items[k];
            if (ct_algorithm_resolve(
                    catalog, ct_catalog_find(catalog, largest->collective, choice->algorithm),
                    choice, &next.step.call))
                next.step.choices[next.step.count++] = *choice;
        }
        if (next.step.count > 0)
            CT_APPEND(*p->plan, next);
    }
    free(calls.items);
}

static colltune_status plan_collective(const planner *p, colltune_collective collective,
                                       colltune_error *error)
{
    colltune_layout layout = {0};
    CT_TRY(layout_or(p, p->cluster->layout, &layout, error));
    colltune_call largest = call_at(collective, layout, p->request->max_bytes);
    CT_TRY(check_memory(p, largest, error));
    ct_choices choices = {0};
    colltune_status status = find_choices(p, &largest, &choices, error);
    if (status == COLLTUNE_OK)
        add_turns(p, &largest, &choices);
    free(choices.items);
    return status;
}

/* Unless the user says otherwise, most quantities are timed on a pair of ranks on each path. */
static colltune_status layout_for(const planner *p, ct_quantity quantity, ct_path path,
                                  colltune_layout *layout, colltune_error *error)
{
    colltune_layout all = p->cluster->layout;
    colltune_layout said = p->request->layout;
    colltune_layout pair =
        path == CT_BETWEEN_NODES ? (colltune_layout){2, 1} : (colltune_layout){1, 2};
    bool by_pair = !is_upkeep(quantity) && quantity != CT_SHARED_GAP;
    *layout = (colltune_layout){0};
    if (by_pair && !said.nodes && !said.ppn)
        return pair.nodes <= all.nodes && pair.ppn <= all.ppn ? layout_or(p, pair, layout, error)
                                                              : COLLTUNE_OK;
    if (path != CT_BETWEEN_NODES)
        return COLLTUNE_OK;
    colltune_layout usual = {said.ppn > 1 ? 1 : 2, said.nodes > 1 ? 1 : 2};
    if (!by_pair)
        usual = (colltune_layout){quantity == CT_SHARED_GAP ? 2 : all.nodes, all.ppn};
    CT_TRY(layout_or(p, usual, layout, error));
    if (quantity <= CT_SHARED_GAP && ct_layout_ranks(*layout) % 2)
        return MISUSE(error, "%s needs an even number of ranks", ct_quantity_names[quantity]);
    return COLLTUNE_OK;
}

static colltune_status plan_quantities(const planner *p, size_t size, ct_path path,
                                       colltune_error *error)
{
    for (ct_quantity quantity = 0; quantity < CT_QUANTITY_COUNT; quantity++) {
        if (!names(p->request->probe, quantity) || (is_upkeep(quantity) && size > 0))
            continue;
        /* It needs about the memory of a broadcast. */
        colltune_call call = {COLLTUNE_BCAST,
                              .bytes = is_upkeep(quantity) ? 0 : p->sizes.items[size]};
        CT_TRY(layout_for(p, quantity, path, &call.layout, error));
        if (call.layout.nodes == 0)
            continue;
        CT_TRY(check_memory(p, call, error));
        CT_APPEND(*p->plan, (ct_bench_step){ct_quantity_names[quantity],
                                            {call, 1, .choices = {ct_choice_named(CT_DEFAULT)}}});
    }
    return COLLTUNE_OK;
}

colltune_status ct_bench_make_plan(const ct_bench_request *request, const ct_site *site,
                                   const ct_cluster *cluster, ct_bench_plan *plan,
                                   colltune_error *error)
{
    planner p = {request, site, cluster, sizes_of(request), plan};
    colltune_collective collective = 0;
    bool is_collective = find_collective(request->probe, &collective);
    colltune_status status = is_collective ? plan_collective(&p, collective, error) : COLLTUNE_OK;
    for (size_t i = 0; !is_collective && !status && i < p.sizes.count * CT_PATH_COUNT; i++)
        status = plan_quantities(&p, i / CT_PATH_COUNT, i % CT_PATH_COUNT, error);
    free(p.sizes.items);
    return status;
}
