#include "tuner/measure/set_up.h"

#include "models/network/piecewise.h"

#include <inttypes.h>
#include <math.h>

static char *fact_name(const colltune_call *call)
{
    return ct_format("set_up %s %dx%d %" PRIu64, ct_collectives[call->collective].name,
                     call->layout.nodes, call->layout.ppn, call->bytes);
}

void ct_set_up_note(ct_facts *facts, const colltune_call *call, double first_s, double later_s)
{
    if (first_s <= (1 + CT_LEAST_ERROR) * later_s)
        return;
    char *name = fact_name(call);
    char *seconds = ct_format("%.6e", first_s - later_s);
    ct_facts_add(facts, name, seconds);
    free(seconds);
    free(name);
}

static const colltune_call *nearest_timed(const ct_measurements *all, const colltune_call *call)
{
    const colltune_call *nearest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        const ct_measurement *m = &all->items[i];
        if (m->call.collective != call->collective ||
            ct_layout_compare(m->call.layout, call->layout) != 0 ||
            !ct_choice_is_default(&m->choice))
            continue;
        double apart = fabs(log1p((double)m->call.bytes) - log1p((double)call->bytes));
        nearest = apart < least ? &m->call : nearest;
        least = fmin(least, apart);
    }
    return nearest;
}

double ct_set_up_s(const ct_records *records, const colltune_call *call)
{
    const colltune_call *timed = nearest_timed(&records->measurements, call);
    if (!timed)
        return 0;
    char *name = fact_name(timed);
    double seconds = strtod(ct_fact_text(&records->facts, name), NULL);
    free(name);
    return isfinite(seconds) ? fmax(0, seconds) : 0;
}
