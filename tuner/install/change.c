#include "tuner/install/change.h"

#include "src/core/lines.h"
#include "tuner/publish/output.h"

#include <string.h>
#include <unistd.h>

colltune_status ct_change_check_options(const ct_change_options *asked, colltune_error *error)
{
    if (asked->user + !!asked->prefix + !!asked->module != 1)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "give one of --user, --prefix DIR and --module FILE");
    if (asked->selector && !asked->module)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "--selector needs --module FILE, since no MPI's file can preload a library");
    if (asked->module && !*basename(asked->module))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "--module takes a file's name, not a directory's");
    return COLLTUNE_OK;
}

colltune_status ct_change_open_place(const ct_change_options *asked, const ct_flavour *flavour,
                                     ct_destination *place, colltune_error *error)
{
    *place = (ct_destination){0};
    if (asked->module)
        return ct_destination_open(asked->module, true, place, error);
    const char *home = getenv("HOME");
    char *path = NULL;
    if (asked->prefix)
        CT_TRY(flavour->find_site_file(asked->prefix, &path, error));
    else if (!flavour->user_file)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s reads no file in a home directory; use --module", flavour->name);
    else if (!home || !*home)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "HOME is not set");
    else
        path = ct_format("%s/%s", home, flavour->user_file);
    colltune_status status = ct_destination_open(path, false, place, error);
    free(path);
    return status;
}

static void add_lines(cJSON *document, const char *key, const char *text)
{
    cJSON *array = cJSON_AddArrayToObject(document, key);
    char *copy = ct_format("%s", text ? text : "");
    ct_lines lines = ct_lines_of(key, copy);
    for (const char *line; (line = ct_lines_next(&lines));)
        ct_json_append_text(array, line);
    free(copy);
}

static cJSON *describe(const ct_change *change)
{
    const ct_destination *place = change->place;
    bool same = change->text && place->text && strcmp(change->text, place->text) == 0;
    ct_split_text after = {0};
    ct_block_split(change->text ? change->text : "", &after, NULL);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "file", place->path);
    cJSON_AddStringToObject(document, "action",
                            same           ? "keep"
                            : !place->text ? "create"
                            : change->text ? "change"
                                           : "remove");
    add_lines(document, "removed", same ? NULL : change->text ? place->split.block : place->text);
    add_lines(document, "added", same ? NULL : place->text ? after.block : change->text);
    cJSON *remarks = cJSON_AddArrayToObject(document, "remarks");
    for (size_t i = 0; i < change->remarks.count; i++)
        ct_json_append_text(remarks, change->remarks.items[i]);
    ct_split_text_free(&after);
    return document;
}

static void print_lines(const cJSON *document, const char *key, const char *mark)
{
    for (const cJSON *line = cJSON_GetObjectItem(document, key)->child; line; line = line->next)
        printf("%s%s\n", mark, line->valuestring);
}

static colltune_status confirm(colltune_error *error)
{
    if (!isatty(STDIN_FILENO))
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "nothing was changed; add --yes to make this change");
    char answer[16] = "";
    fputs("Make this change? [y/N] ", stderr);
    const char *word = fgets(answer, sizeof answer, stdin) ? ct_trim(answer) : "";
    return ct_same_word(word, "y") || ct_same_word(word, "yes")
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_RUN, "nothing was changed");
}

colltune_status ct_change_propose(const ct_change *change, const ct_change_options *asked,
                                  bool json, bool *agreed, colltune_error *error)
{
    *agreed = false;
    cJSON *document = describe(change);
    if (json) {
        ct_print_json(document);
    } else {
        printf("To %s: %s\n", cJSON_GetObjectItem(document, "action")->valuestring,
               change->place->path);
        print_lines(document, "removed", "- ");
        print_lines(document, "added", "+ ");
        print_lines(document, "remarks", "");
    }
    cJSON_Delete(document);
    fflush(stdout);
    if (change->place->split.edited && !asked->force)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "colltune's lines in %s were edited. Move what you want to keep outside "
                       "them, and add --force",
                       change->place->path);
    if (asked->dry_run)
        return COLLTUNE_OK;
    CT_TRY(ct_destination_check_writable(change->place, error));
    if (!asked->yes)
        CT_TRY(confirm(error));
    *agreed = true;
    return COLLTUNE_OK;
}
