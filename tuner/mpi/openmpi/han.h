/* Open MPI 5's han component, which comes before tuned and has a rules file of its own. */
#ifndef CT_HAN_H
#define CT_HAN_H

#include "tuner/mpi/adapter.h"

bool ct_han_is_in_charge(const ct_facts *facts);

/* Whether the choice is carried out by han's file alone. */
bool ct_han_owns(const char *algorithm);

void ct_han_add_algorithms(ct_catalog *catalog);

/* Writes the file, and returns how many collectives it steers. */
int ct_han_write_rules(FILE *out, const colltune_table *table);

#endif
