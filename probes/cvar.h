/* MPI_T control variables, by name. */
#ifndef CT_CVAR_H
#define CT_CVAR_H

#include "probes/control.h"

enum { CT_CVAR_NAME_SIZE = 256 };

/* False where the index no longer names a variable. `values` may be NULL. */
bool ct_cvar_describe(int index, char name[CT_CVAR_NAME_SIZE], MPI_T_enum *values);

/* MPI_T_ENUM_NULL if there is no such variable, or if its values have no names. */
MPI_T_enum ct_cvar_values(const char *name);

/* These end the job if the MPI refuses. The caller frees the text. */
int ct_cvar_read_int(const char *name);
char *ct_cvar_read_text(const char *name);
void ct_cvar_write(const char *name, int value);

bool ct_cvar_exists(const char *name);

/* For a variable of type int. */
bool ct_cvar_is_writable(const char *name);

/* The variable's help text, which the caller frees. "" if there is no such variable. */
char *ct_cvar_description(const char *name);

void ct_steering_add(ct_steering *steering, const char *name, int value);

#endif
