#include "tuner/safety/admission.h"

#include <string.h>

/* One failure bars an algorithm everywhere, since no one knows where else it would strike. */
void ct_admit(const ct_contest *contest, unsigned assumptions, ct_candidate *candidate)
{
    if (ct_choice_is_default(&candidate->choice)) {
        candidate->admitted = true;
        return;
    }
    for (size_t i = 0; i < contest->faults.count; i++) {
        const ct_fault *fault = &contest->faults.items[i];
        candidate->faulty |= fault->kind != CT_ABSENT &&
                             strcmp(fault->choice.algorithm, candidate->choice.algorithm) == 0;
    }
    bool writable = !contest->site->adapter->add_files || candidate->algorithm->id != 0;
    unsigned hazards = ct_algorithm_hazards(candidate->algorithm, &candidate->choice);
    candidate->admitted = !candidate->faulty && writable && !(hazards & ~assumptions);
}
