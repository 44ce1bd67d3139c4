/* Sends a result to a dashboard. */
#ifndef CT_UPLOAD_H
#define CT_UPLOAD_H

#include "db/dashboard/token.h"

#include <cjson/cJSON.h>

enum {
    CT_URL_SIZE = 1024,
    CT_MAX_RECEIPT_BYTES = 4096, /* no release reads more of the answer to an upload */
};

typedef struct {
    char url[CT_URL_SIZE]; /* of the dashboard, with no "/" at the end */
    bool plain;            /* no TLS, and so loopback */
    const char *ca_file;   /* NULL for the system's authorities */
    ct_token token;
} ct_endpoint;

typedef struct {
    int attempts;
    double timeout_s; /* for all of them, and the pauses between */
    void (*on_retry)(const char *cause, double pause_s);
} ct_patience;

typedef struct {
    int64_t run;
    bool is_new;
    /* The flags that are up, or NULL from an older dashboard. The caller deletes them. */
    cJSON *drift;
    bool has_more_drift; /* the oldest did not fit */
} ct_receipt;

/* Sets `url` and `plain`. Refuses a URL that would give a token away. */
colltune_status ct_endpoint_locate(ct_endpoint *destination, const char *url,
                                   colltune_error *error);

colltune_status ct_upload(const ct_endpoint *destination, const ct_patience *patience,
                          const char *result, ct_receipt *receipt, colltune_error *error);

#endif
