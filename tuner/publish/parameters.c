#include "tuner/publish/parameters.h"

static const char *const PATH_NAMES[CT_PATH_COUNT] = {"between nodes", "within a node"};
static const char *const TRANSFER_NAMES[CT_TRANSFER_COUNT] = {"put", "get", "accumulate"};
static const char *const SYNCHRONISATION_NAMES[CT_SYNCHRONISATION_COUNT] = {"fence", "pscw",
                                                                            "lock"};

static cJSON *add_piece(cJSON *rows, const char *path, const ct_piecewise *fit, int piece)
{
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "path", path);
    cJSON_AddNumberToObject(row, "from_bytes", fit->pieces[piece].from_bytes);
    ct_json_add_figure(row, "fit_error", fit->error);
    return row;
}

static void add_rate(cJSON *rows, const char *what, double s_per_byte)
{
    if (s_per_byte == 0)
        return;
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "what", what);
    ct_json_add_figure(row, "ns_per_byte", 1e9 * s_per_byte);
}

static void add_link(cJSON *hockney, cJSON *loggp, const char *path, const ct_link *link,
                     bool two_sided)
{
    for (int piece = 0; piece < link->hockney.count; piece++) {
        cJSON *row = add_piece(hockney, path, &link->hockney, piece);
        ct_line line = link->hockney.pieces[piece].lines[0];
        ct_json_add_figure(row, "alpha_us", 1e6 * line.start_s);
        ct_json_add_figure(row, "beta_ns_per_byte", 1e9 * line.s_per_byte);
    }
    for (int piece = 0; piece < link->loggp.count; piece++) {
        cJSON *row = add_piece(loggp, path, &link->loggp, piece);
        ct_loggp p = ct_loggp_of(&link->loggp.pieces[piece]);
        ct_json_add_figure(row, "latency_us", 1e6 * p.latency_s);
        ct_json_add_figure(row, "send_overhead_us", 1e6 * p.send_overhead_s);
        if (two_sided)
            ct_json_add_figure(row, "receive_overhead_us", 1e6 * p.receive_overhead_s);
        ct_json_add_figure(row, "gap_us", 1e6 * p.gap_s);
        ct_json_add_figure(row, "gap_ns_per_byte", 1e9 * p.gap_s_per_byte);
    }
}

static void add_upkeep(cJSON *rows, const ct_upkeep *upkeep)
{
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddNumberToObject(row, "nodes", upkeep->layout.nodes);
    cJSON_AddNumberToObject(row, "ppn", upkeep->layout.ppn);
    if (upkeep->dup_s > 0)
        ct_json_add_figure(row, "dup_us", 1e6 * upkeep->dup_s);
    if (upkeep->free_s > 0)
        ct_json_add_figure(row, "free_us", 1e6 * upkeep->free_s);
}

/* An assumed leaf is no finding, so it has no row. */
static void add_switches(cJSON *rows, const ct_switches *switches)
{
    static const char *const bases[CT_LEAF_BASIS_COUNT] = {
        [CT_LEAF_NO_STEP] = "no step, so at least",
        [CT_LEAF_STEP] = "a step in latency",
        [CT_LEAF_SCHEDULER] = "Slurm's topology"};
    if (switches->basis == CT_LEAF_ASSUMED)
        return;
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "basis", bases[switches->basis]);
    cJSON_AddNumberToObject(row, "leaf_nodes", switches->leaf_nodes);
    if (switches->level_s == 0)
        return;
    ct_json_add_figure(row, "hop_us", 1e6 * switches->hop_s);
    ct_json_add_figure(row, "level_us", 1e6 * switches->level_s);
}

void ct_json_add_parameters(cJSON *document, const ct_machine *machine)
{
    cJSON *hockney = cJSON_AddArrayToObject(document, "hockney");
    cJSON *loggp = cJSON_AddArrayToObject(document, "loggp");
    for (ct_path path = 0; path < CT_PATH_COUNT; path++) {
        add_link(hockney, loggp, PATH_NAMES[path], &machine->links[path], true);
        for (ct_transfer transfer = 0; transfer < CT_TRANSFER_COUNT; transfer++) {
            for (ct_synchronisation by = 0; by < CT_SYNCHRONISATION_COUNT; by++) {
                char *name = ct_format("%s, %s under %s", PATH_NAMES[path],
                                       TRANSFER_NAMES[transfer], SYNCHRONISATION_NAMES[by]);
                add_link(hockney, loggp, name, &machine->one_sided[path][transfer][by], false);
                free(name);
            }
        }
    }
    add_switches(cJSON_AddArrayToObject(document, "switches"), &machine->switches);
    cJSON *communicators = cJSON_AddArrayToObject(document, "communicators");
    for (int i = 0; i < machine->upkeep_count; i++)
        add_upkeep(communicators, &machine->upkeeps[i]);
    cJSON *rates = cJSON_AddArrayToObject(document, "rates");
    add_rate(rates, "reducing", machine->reduce_s_per_byte);
    add_rate(rates, "copying", machine->copy_s_per_byte);
    add_rate(rates, "waiting for another rank on the link", machine->shared_s_per_byte);
}

void ct_print_parameters(const cJSON *document)
{
    static const ct_column hockney[] = {
        {"path", "path", CT_AS_TEXT},
        {"from_bytes", "from", CT_AS_BYTES},
        {"alpha_us", "alpha", CT_AS_MICROSECONDS},
        {"beta_ns_per_byte", "beta (ns/B)", CT_AS_NUMBER},
        {"fit_error", "fit error", CT_AS_PERCENT},
        {0},
    };
    static const ct_column loggp[] = {
        {"path", "path", CT_AS_TEXT},
        {"from_bytes", "from", CT_AS_BYTES},
        {"latency_us", "L", CT_AS_MICROSECONDS},
        {"send_overhead_us", "o send", CT_AS_MICROSECONDS},
        {"receive_overhead_us", "o receive", CT_AS_MICROSECONDS},
        {"gap_us", "g", CT_AS_MICROSECONDS},
        {"gap_ns_per_byte", "G (ns/B)", CT_AS_NUMBER},
        {"fit_error", "fit error", CT_AS_PERCENT},
        {0},
    };
    static const ct_column switches[] = {
        {"basis", "basis", CT_AS_TEXT},
        {"leaf_nodes", "nodes under a leaf", CT_AS_NUMBER},
        {"hop_us", "hop within it", CT_AS_MICROSECONDS},
        {"level_us", "each level adds", CT_AS_MICROSECONDS},
        {0},
    };
    static const ct_column rates[] = {
        {"what", "work", CT_AS_TEXT}, {"ns_per_byte", "ns/B", CT_AS_NUMBER}, {0}};
    static const ct_column communicators[] = {
        {"nodes", "nodes", CT_AS_NUMBER},
        {"ppn", "ppn", CT_AS_NUMBER},
        {"dup_us", "dup", CT_AS_MICROSECONDS},
        {"free_us", "free", CT_AS_MICROSECONDS},
        {0},
    };
    ct_print_table("Hockney", cJSON_GetObjectItem(document, "hockney"), hockney);
    ct_print_table("LogGP", cJSON_GetObjectItem(document, "loggp"), loggp);
    ct_print_table("Switches", cJSON_GetObjectItem(document, "switches"), switches);
    ct_print_table("Other costs", cJSON_GetObjectItem(document, "rates"), rates);
    ct_print_table("Communicators", cJSON_GetObjectItem(document, "communicators"), communicators);
}
