#include "tuner/measure/blame.h"

#include "src/core/units.h"
#include "tuner/system/progress.h"

/* A probe also stops when a node fails, which may happen twice in a row. */
enum { STOPS_TO_BAR = 3 };

ct_run_outcome ct_outcome_of(ct_response response, const ct_sample *sample, double deadline_s)
{
    if (response == CT_ANSWERED)
        return sample->right ? CT_RUN_PASSED : CT_RUN_WRONG;
    if (response == CT_GAVE_UP)
        return CT_RUN_REFUSED;
    if (response == CT_INTERRUPTED || ct_clock_s() >= deadline_s)
        return CT_RUN_OUT_OF_TIME;
    return response == CT_TIMED_OUT ? CT_RUN_HUNG : CT_RUN_CRASHED;
}

static ct_fault_kind kind_of(ct_run_outcome failure)
{
    return failure == CT_RUN_WRONG ? CT_WRONG : failure == CT_RUN_HUNG ? CT_HUNG : CT_CRASHED;
}

colltune_status ct_investigate(ct_run_outcome first, ct_rerun *rerun, void *context,
                               ct_finding *finding, colltune_error *error)
{
    *finding = (ct_finding){CT_NO_FAULT, CT_ABSENT};
    ct_run_outcome suspect = first;
    for (int failures = 1; suspect != CT_RUN_PASSED && suspect != CT_RUN_OUT_OF_TIME; failures++) {
        /* The first stop of a probe may be the work of any choice that it was timing. */
        if (failures > 1 || suspect == CT_RUN_WRONG)
            finding->blame = suspect == CT_RUN_REFUSED ? CT_UNAVAILABLE : CT_UNPROVEN;
        if (finding->blame == CT_UNAVAILABLE)
            return COLLTUNE_OK;
        ct_run_outcome control = CT_RUN_OUT_OF_TIME;
        CT_TRY(rerun(context, true, &control, error));
        if (control != CT_RUN_PASSED) {
            finding->blame = control == CT_RUN_OUT_OF_TIME ? finding->blame : CT_DEFAULT_FAILS;
            return COLLTUNE_OK;
        }
        if (suspect == CT_RUN_WRONG || failures == STOPS_TO_BAR) {
            *finding = (ct_finding){CT_AT_FAULT, kind_of(suspect)};
            return COLLTUNE_OK;
        }
        CT_TRY(rerun(context, false, &suspect, error));
    }
    if (suspect == CT_RUN_PASSED)
        finding->blame = CT_NO_FAULT;
    return COLLTUNE_OK;
}

void ct_note_finding(ct_finding finding, const colltune_call *call, const colltune_choice *suspect,
                     const ct_probe *probe)
{
    ct_words choice = ct_say_choice(suspect);
    ct_words place = ct_say_call(call);
    if (finding.blame == CT_AT_FAULT)
        ct_note("%s %s in %s", choice.text,
                finding.kind == CT_WRONG ? "returned wrong data" : ct_fault_names[finding.kind],
                place.text);
    else if (finding.blame == CT_UNAVAILABLE)
        ct_note("%s is unavailable for %s: %s", choice.text, ct_collectives[call->collective].name,
                probe->failure);
    else if (finding.blame == CT_DEFAULT_FAILS)
        ct_note("%s fails even with the MPI's default, so no algorithm is blamed", place.text);
    else if (finding.blame == CT_UNPROVEN)
        ct_note("%s failed in %s, but is not barred: no time was left to find the cause",
                choice.text, place.text);
}
