/* What upload and calibrate --upload share. */
#ifndef CT_SENDING_H
#define CT_SENDING_H

#include "db/dashboard/upload.h"
#include "tuner/options/values.h"

#include <inttypes.h>

#define CT_TOKEN_VARIABLE "COLLTUNE_TOKEN"

/* A format, for a dashboard's URL and a run's number. */
#define CT_RUN_LINK "%s/#run=%" PRId64

/* NULL where the user has not said. */
typedef struct {
    const char *url;
    const char *cluster;
    const char *token_file;
    const char *ca_file;
} ct_sending;

ct_value_reader ct_read_label; /* const char *, which is not copied */

/* clang-format off */
#define CT_SENDING_OPTIONS(asked)                                                 \
    {"cluster", "NAME", &(asked).cluster, ct_read_label, NULL,                    \
     "what to call the cluster in the report and the dashboard"},                 \
    {"token-file", "FILE", &(asked).token_file, ct_read_text, NULL,               \
     "holds the dashboard's upload token; or set " CT_TOKEN_VARIABLE},            \
    {"ca-file", "FILE", &(asked).ca_file, ct_read_text, NULL,                     \
     "the site's certificate authority (PEM), for the dashboard"}
/* clang-format on */

colltune_status ct_sending_destination(const ct_sending *asked, ct_endpoint *destination,
                                       colltune_error *error);

/* Takes the token out of the environment, which a launcher would hand to every rank. */
void ct_withhold_token(void);

/* Uploads the directory's result, as that of `cluster` unless this is NULL. */
colltune_status ct_send_result(const ct_endpoint *destination, const ct_patience *patience,
                               const char *directory, const char *cluster, ct_receipt *receipt,
                               colltune_error *error);

/* A line for each flag of a receipt. */
void ct_note_drift(const cJSON *drift);

void ct_note_retry(const char *cause, double pause_s);

#endif
