/* The files of db/web/, which are built into the program, and the report that is made of them. */
#ifndef CT_PAGE_H
#define CT_PAGE_H

#include <stdbool.h>

#define CT_REPORT_FILE "report.html"

typedef struct {
    const char *name;
    const char *text;
} ct_asset;

/* Ends with an empty one. */
extern const ct_asset ct_assets[];

/* NULL if there is none of that name. */
const char *ct_asset_text(const char *name);

bool ct_page_has_charts(void);

/* One page that needs no other file, for the text of a result. The caller frees it. */
char *ct_report_page(const char *result);

#endif
