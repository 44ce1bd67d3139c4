#include "tuner/options/config.h"

#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/core/memory.h"
#include "tuner/system/paths.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CONFIG_BYTES = 1 << 20 };

typedef struct {
    ct_config_taker *take;
    void *context;
    colltune_error *error;
    colltune_status status;
} reader;

static int read_setting(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    reader *r = context;
    bool quoted = strlen(value) >= 2 && strchr("\"'", *value) && strchr(value, 0)[-1] == *value;
    char *bare = ct_format("%.*s", (int)strlen(value) - 2 * quoted, value + quoted);
    r->status = r->take(name, bare, r->context, r->error);
    free(bare);
    return r->status == COLLTUNE_OK;
}

/* One line at a time, so that an indented setting does not continue the one above. */
static colltune_status read_line(char *line, reader *r)
{
    line[strcspn(line, "#")] = '\0';
    ct_make_spaces_plain(line);
    line = ct_trim(line);
    if (strlen(line) > INI_MAX_LINE - 3)
        return CT_FAIL(r->error, COLLTUNE_ERR_INPUT, "longer than %d letters", INI_MAX_LINE - 3);
    if (ini_parse_string(line, read_setting, r) != 0 && r->status == COLLTUNE_OK)
        return CT_FAIL(r->error, COLLTUNE_ERR_INPUT, "\"%s\" is not of the form name = value",
                       line);
    return r->status;
}

/* NULL if there is no preset of that name. */
static char *find_preset(const char *name)
{
    char *file = ct_format("%s.conf", name);
    for (char *letter = file; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    char *path = ct_own_path(CT_PRESETS, file);
    free(file);
    if (!strchr(name, '/') && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static colltune_status read_file(const char *path, reader *r)
{
    char *text = NULL;
    CT_TRY(ct_input_read(path, MAX_CONFIG_BYTES, &text, r->error));
    ct_lines lines = ct_lines_of(ct_input_name(path), text);
    colltune_status status = COLLTUNE_OK;
    for (char *line; status == COLLTUNE_OK && (line = ct_lines_next(&lines));)
        status = ct_lines_locate(&lines, read_line(line, r), r->error);
    free(text);
    return status;
}

colltune_status ct_config_read(const char *name, ct_config_taker *take, void *context,
                               colltune_error *error)
{
    char *preset = find_preset(name);
    colltune_status status =
        read_file(preset ? preset : name, &(reader){take, context, error, COLLTUNE_OK});
    free(preset);
    if (status == COLLTUNE_ERR_IO && !strpbrk(name, "/.") && access(name, F_OK) != 0)
        ct_error_set(
            error, "--config takes a file, or quick, standard or thorough; \"%s\" is none of them",
            name);
    return status;
}
