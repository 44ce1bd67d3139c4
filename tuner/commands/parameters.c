#include "tuner/commands/parameters.h"

static const char *const PATH_NAMES[CT_PATH_COUNT] = {"between nodes", "within a node"};

static cJSON *add_piece(cJSON *rows, ct_path path, const ct_piecewise *fit, int piece)
{
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "path", PATH_NAMES[path]);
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

void ct_json_add_parameters(cJSON *document, const ct_machine *machine)
{
    cJSON *hockney = cJSON_AddArrayToObject(document, "hockney");
    cJSON *loggp = cJSON_AddArrayToObject(document, "loggp");
    for (ct_path path = 0; path < CT_PATH_COUNT; path++) {
        const ct_link *link = &machine->links[path];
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
            ct_json_add_figure(row, "receive_overhead_us", 1e6 * p.receive_overhead_s);
            ct_json_add_figure(row, "gap_us", 1e6 * p.gap_s);
            ct_json_add_figure(row, "gap_ns_per_byte", 1e9 * p.gap_s_per_byte);
        }
    }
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
    static const ct_column rates[] = {
        {"what", "work", CT_AS_TEXT}, {"ns_per_byte", "ns/B", CT_AS_NUMBER}, {0}};
    ct_print_table("Hockney", cJSON_GetObjectItem(document, "hockney"), hockney);
    ct_print_table("LogGP", cJSON_GetObjectItem(document, "loggp"), loggp);
    ct_print_table("Other costs", cJSON_GetObjectItem(document, "rates"), rates);
}
