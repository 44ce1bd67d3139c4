/* The dashboard's answers, apart from the HTTP that carries them. */
#ifndef CT_API_H
#define CT_API_H

#include "db/dashboard/archive.h"
#include "db/dashboard/token.h"

#define CT_READ_TOKEN_FILE "read.token"
#define CT_UPLOAD_TOKEN_FILE "upload.token"

typedef struct {
    char *directory;
    ct_archive *archive;
    ct_token read_token;
    ct_token upload_token;
    bool has_new_read_token;
} ct_dashboard;

/* What the client did not send is NULL. */
typedef struct {
    const char *method;
    const char *path;
    const char *authorization;
    const char *cluster, *before, *limit; /* from the query */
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
