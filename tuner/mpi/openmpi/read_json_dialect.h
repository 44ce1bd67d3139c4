/* Where the JSON parser that Open MPI carries differs from cJSON. */
#ifndef CT_READ_JSON_DIALECT_H
#define CT_READ_JSON_DIALECT_H

/* A text with the same lines, which cJSON reads as Open MPI reads this one. The caller frees it. */
char *ct_respell_openmpi_json(const char *text);

#endif
