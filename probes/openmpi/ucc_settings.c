#include "probes/openmpi/ucc_settings.h"

#include "probes/openmpi/names.h"
#include "probes/openmpi/ucc_names.h"
#include "probes/report.h"
#include "src/core/directory.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <unistd.h>

#define OVERRIDING_TUNE CT_UCC_OVERRIDE CT_UCC_TUNE

static char *site_rules; /* from the environment, or NULL */
static bool site_overrides;

static void undo_installed_tuning(void)
{
    const char *replaced = getenv(CT_UCC_REPLACED);
    if (replaced && strcmp(replaced, CT_UCC_NO_RULES) == 0)
        unsetenv(CT_UCC_TUNE);
    else if (replaced)
        setenv(CT_UCC_TUNE, replaced, 1);
    if (getenv(CT_UCC_OVERRIDE CT_UCC_REPLACED))
        unsetenv(OVERRIDING_TUNE);
}

/* "" if the file cannot be read. The caller frees it. */
static char *text_of(const char *path)
{
    char *text = NULL;
    return ct_file_read(path, CT_MAX_INPUT_BYTES, &text, NULL) == COLLTUNE_OK ? text
                                                                              : ct_format("%s", "");
}

/* It is mpirun that sets a tune file's variables, and the probe is not started with that file. */
static bool set_tuned_rules(const char *directory)
{
    char *path = ct_format("%s/" CT_OPENMPI_CONF, directory);
    char *text = text_of(path);
    char *rules = strstr(text, CT_UCC_TUNE "=");
    if (rules) {
        rules += strlen(CT_UCC_TUNE "=");
        unsetenv(OVERRIDING_TUNE);
        setenv(CT_UCC_TUNE, strsep(&(char *){rules}, ";\r\n"), 1);
    }
    free(text);
    free(path);
    return rules != NULL;
}

bool ct_ucc_prepare(const ct_mode *mode)
{
    undo_installed_tuning();
    site_overrides = getenv(OVERRIDING_TUNE) != NULL;
    const char *rules = getenv(site_overrides ? OVERRIDING_TUNE : CT_UCC_TUNE);
    site_rules = rules ? ct_format("%s", rules) : NULL;
    return mode->tuning_directory && set_tuned_rules(mode->tuning_directory);
}

/* As `ucc_info -cf` describes UCC_CONFIG_FILE. */
static char *configuration_file(const char *library)
{
    const char *named = getenv("UCC_CONFIG_FILE");
    if (named && strcasecmp(named, "auto") != 0)
        return ct_format("%s", named);
    const char *home = getenv("HOME");
    char *path = ct_format("%s/ucc.conf", home ? home : "");
    if (home && access(path, R_OK) == 0)
        return path;
    free(path);
    char *folder = ct_parent_of(library);
    path = ct_format("%s/../share/ucc.conf", folder);
    free(folder);
    return path;
}

/* Those for all jobs, or NULL. A section is for some processors and layouts, which no rule can say.
 */
static char *configured_rules(const char *path)
{
    char *text = text_of(path);
    char *rules = NULL;
    bool in_section = false;
    ct_lines lines = ct_lines_of(path, text);
    for (char *line; !rules && (line = ct_lines_next(&lines));) {
        const char *name = ct_trim(strsep(&line, "="));
        in_section |= *name == '[';
        if (!line || strcmp(name, CT_UCC_TUNE) != 0)
            continue;
        rules = ct_format("%s", in_section ? "" : ct_trim(line));
        if (in_section)
            ct_reply("fact " CT_FACT_CAVEATS " Sections of %s set " CT_UCC_TUNE ". The default was "
                     "timed with them, but UCC ignores those lines under the tuning. Set the "
                     "variable to the rules that matter here, and calibrate again.",
                     path);
    }
    free(text);
    return rules;
}

void ct_ucc_report_site_rules(const char *library)
{
    if (site_overrides)
        ct_reply("fact " CT_FACT_WARNINGS " " OVERRIDING_TUNE " wins over mpirun --tune. Rename it "
                 "to " CT_UCC_TUNE ", or use colltune install --module.");
    else if (site_rules && *site_rules)
        ct_reply("fact " CT_FACT_WARNINGS " The tuning includes the site's " CT_UCC_TUNE
                 ". Do not also pass that with mpirun -x, which wins over --tune.");
    if (!site_rules) {
        char *path = configuration_file(library);
        site_rules = configured_rules(path);
        free(path);
    }
    if (!site_rules || !site_rules[strspn(site_rules, "#")])
        ct_reply("fact " CT_FACT_UCC_RULES " " CT_UCC_NO_RULES);
    for (char *rest = site_rules, *rule; (rule = strsep(&rest, "#"));)
        if (*rule)
            ct_reply("fact " CT_FACT_UCC_RULES " %s", rule);
    free(site_rules);
    site_rules = NULL;
}
