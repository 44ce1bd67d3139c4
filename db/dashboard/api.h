/* The dashboard's answers, apart from the HTTP that carries them. */
#ifndef CT_API_H
#define CT_API_H

#include "db/dashboard/archive.h"
#include "db/dashboard/token.h"

/* Each has a token that is good for nothing else. */
typedef enum { CT_MAY_UPLOAD, CT_MAY_ACCEPT, CT_MAY_READ, CT_RIGHT_COUNT } ct_right;

typedef struct {
    char *directory;
    ct_archive *archive;
    ct_token tokens[CT_RIGHT_COUNT];
    bool has_new_read_token;
} ct_dashboard;

/* What the client did not send is NULL. */
typedef struct {
    const char *method;
    const char *path;
    const char *authorization;
    const char *cluster, *mpi, *before, *limit; /* from the query */
    const char *body;
    size_t body_bytes;
} ct_http_request;

/* The caller frees the body. */
typedef struct {
    int status;
    const char *type;
    char *body;
    bool is_download;
} ct_reply;

/* Uses, or makes, the folder "dashboard" in `parent`. The caller closes it, also on failure. */
colltune_status ct_dashboard_open(const char *parent, ct_dashboard *dashboard,
                                  colltune_error *error);
void ct_dashboard_close(ct_dashboard *dashboard);

/* Judges a request before its body is read. The status is 0 if it may go on. */
ct_reply ct_dashboard_admit(const ct_dashboard *dashboard, const ct_http_request *request);

/* For a request that was admitted. */
ct_reply ct_dashboard_answer(const ct_dashboard *dashboard, const ct_http_request *request);

ct_reply ct_refusal(int status, const char *cause);

#endif
