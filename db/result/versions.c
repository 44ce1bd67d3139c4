#include "db/result/versions.h"

#include "db/result/result.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/core/memory.h"
#include "src/table/table.h"

#include <string.h>

colltune_status ct_refuse_newer(const char *path, const char *format, int version,
                                colltune_error *error)
{
    char *text = NULL;
    if (ct_file_read(path, CT_MAX_INPUT_BYTES, &text, NULL) != COLLTUNE_OK)
        return COLLTUNE_OK;
    cJSON *document = cJSON_Parse(text);
    double found = ct_member_number(document, "version");
    bool newer = strcmp(ct_member_text(document, "format"), format) == 0 && found > version;
    cJSON_Delete(document);
    free(text);
    return newer ? CT_FAIL(error, COLLTUNE_ERR_INPUT,
                           "%s: format version %g needs a newer colltune; this one writes %d", path,
                           found, version)
                 : COLLTUNE_OK;
}

colltune_status ct_refuse_newer_outputs(const char *directory, colltune_error *error)
{
    char *table = ct_format("%s/" CT_TABLE_FILE, directory);
    char *result = ct_format("%s/" CT_RESULT_FILE, directory);
    colltune_status status = ct_refuse_newer(table, CT_TABLE_FORMAT, CT_TABLE_VERSION, error);
    if (status == COLLTUNE_OK)
        status = ct_refuse_newer(result, CT_RESULT_FORMAT, CT_RESULT_VERSION, error);
    free(result);
    free(table);
    return status;
}
