#ifndef CT_COMMAND_H
#define CT_COMMAND_H

#include "tuner/options/options.h"
#include "tuner/site/site.h"

typedef struct {
    const char *name;
    const char *synopsis; /* what follows the options */
    const char *purpose;  /* one line */
    const char *details;
    const char *examples;
    unsigned groups;              /* CT_TAKES_... */
    const ct_option *own_options; /* may be NULL */
    int min_operands;
    int max_operands;
    /* It opens the site if it needs one, and the caller closes it. */
    colltune_status (*run)(const ct_options *options, ct_site *site, colltune_error *error);
} ct_command;

extern const ct_command ct_calibrate_command;
extern const ct_command ct_tune_command;
extern const ct_command ct_profile_command;
extern const ct_command ct_bench_command;
extern const ct_command ct_verify_command;
extern const ct_command ct_run_command;
extern const ct_command ct_install_command;
extern const ct_command ct_uninstall_command;
extern const ct_command ct_select_command;
extern const ct_command ct_explain_command;
extern const ct_command ct_faults_command;
extern const ct_command ct_report_command;
extern const ct_command ct_upload_command;
extern const ct_command ct_serve_command;
extern const ct_command ct_import_command;
extern const ct_command ct_export_command;
extern const ct_command ct_check_command;
extern const ct_command ct_replay_command;

#endif
