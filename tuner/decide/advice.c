#include "tuner/decide/advice.h"

#include "tuner/decide/coverage.h"

#include <math.h>

const char *const ct_reason_names[] = {"no gain",   "harms other calls",   "not measured",
                                       "too noisy", "needs an assumption", "barred"};

static const char *const BARS[CT_BAR_COUNT] = {
    [CT_FAILED_PROBE] = "failed in a probe",
    [CT_BREAKS_CALLS] = "breaks legal calls",
    [CT_UNNAMEABLE] = "has no name in tuning files",
    [CT_FAILED_IN_FILES] = "failed the check of the tuning files",
    [CT_LOSES_OVERLAP] = "loses overlap with computation",
};

/* As --assume takes them. */
static char *say_assumptions(unsigned assumptions)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (assumptions >> bit & 1)
            fprintf(out, "%s%s", assumptions & ((1U << bit) - 1) ? "," : "",
                    ct_assumption_names[bit]);
    fclose(out);
    return text;
}

/* A recording or an import has no machine that could be calibrated again. */
static char *say_how_to_measure(const ct_site *site, const ct_reason *r)
{
    bool noisy = r->kind == CT_TOO_NOISY;
    if (r->negligible)
        return ct_format("the workload spends too little time in it to matter");
    if (!ct_was_calibrated_live(&site->records))
        return ct_format(noisy ? "import more repeats of these timings, and tune again"
                               : "import timings of these sizes and ranks, and tune again");
    if (noisy)
        return ct_format("calibrate again when the machine is quieter");
    return r->needed_s > 0
               ? ct_format("resume the calibration of this collective with --budget %.0fs",
                           r->needed_s)
               : ct_format("calibrate with these sizes and ranks, or import timings of them");
}

static char *say_missed_gain(const ct_reason *r)
{
    char *gain = ct_format("%s would gain up to %.1fx", r->choice.algorithm, exp(r->gain));
    char *assumptions = say_assumptions(r->assumptions);
    char *text = r->kind == CT_NEEDS_ASSUMPTION
                     ? ct_format("with --assume %s, %s", assumptions, gain)
                 : r->kind == CT_BARRED
                     ? ct_format("%s, but %s%s", gain, BARS[r->bar],
                                 r->bar == CT_FAILED_PROBE ? "; see colltune faults" : "")
                     : ct_format("%s, but its rule would also serve calls that it may slow", gain);
    free(assumptions);
    free(gain);
    return text;
}

char *ct_say_reason(const ct_site *site, const ct_reason *r)
{
    char *detail = r->kind == CT_NO_GAIN ? ct_format("the default was measured to be as good")
                   : r->kind == CT_NOT_MEASURED || r->kind == CT_TOO_NOISY
                       ? say_how_to_measure(site, r)
                       : say_missed_gain(r);
    char *text = ct_format("%s: %s", ct_reason_names[r->kind], detail);
    free(detail);
    return text;
}

char *ct_say_obstacle(const ct_candidates *candidates, const ct_candidate *candidate)
{
    ct_reason reason = ct_exclusion_of(candidates, candidate);
    char *assumptions = say_assumptions(reason.assumptions);
    char *text = reason.kind == CT_BARRED ? ct_format("%s", BARS[reason.bar])
                                          : ct_format("needs %s", assumptions);
    free(assumptions);
    return text;
}
