/* The fitted point-to-point parameters, as commands show them. */
#ifndef CT_PARAMETERS_H
#define CT_PARAMETERS_H

#include "models/network/machine.h"
#include "tuner/publish/output.h"

void ct_json_add_parameters(cJSON *document, const ct_machine *machine);
void ct_print_parameters(const cJSON *document);

#endif
