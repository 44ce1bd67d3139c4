/* The latest figures in Prometheus's text format. */
#ifndef CT_METRICS_H
#define CT_METRICS_H

#include <cjson/cJSON.h>

#define CT_METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `clusters` is what ct_list_clusters gave. The caller frees the text. */
char *ct_metrics_text(const cJSON *clusters);

#endif
