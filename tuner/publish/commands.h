/* The commands that take a tuning further. Only those that would be accepted are named. */
#ifndef CT_COMMANDS_H
#define CT_COMMANDS_H

#include "tuner/decide/tuning.h"

#include <cjson/cJSON.h>

/* Adds "switch_on" for one job, and "verify" while rules lack proof or else "install". */
void ct_json_add_commands(cJSON *object, const ct_tuning *tuning, colltune_target target);

/* For an object that also has the target's counts of rules. */
void ct_print_commands(const cJSON *object, const ct_tuning *tuning, colltune_target target);

#endif
