#include "db/result/result.h"

#include "db/result/shape.h"
#include "src/core/file.h"
#include "src/core/memory.h"

#include <iconv.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

bool ct_is_label(const char *text)
{
    size_t left = strlen(text);
    for (size_t i = 0; i < left; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            return false;
    if (strspn(text, " ") == left || left > CT_MAX_LABEL_BYTES)
        return false;
    wchar_t letters[CT_MAX_LABEL_BYTES];
    size_t room = sizeof letters;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    iconv(decoder, &(char *){(char *)text}, &left, &(char *){(char *)letters}, &room);
    iconv_close(decoder);
    return left == 0;
}

/* The parser takes a frame for each level and a node for each value, so both are counted first. */
static colltune_status check_limits(const char *text, size_t length, colltune_error *error)
{
    if (memchr(text, '\0', length))
        return BAD(error, "the document holds NUL bytes; it must be UTF-8 text");
    long depth = 0;
    long values = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        quoted ^= text[i] == '"';
        if (quoted) {
            i += text[i] == '\\';
            continue;
        }
        bool opens = text[i] == '[' || text[i] == '{';
        depth += opens - (text[i] == ']' || text[i] == '}');
        values += opens || text[i] == ',';
        if (depth > CT_MAX_RESULT_DEPTH)
            return BAD(error, "the document is nested more than %d deep", CT_MAX_RESULT_DEPTH);
        if (values > CT_MAX_RESULT_VALUES)
            return BAD(error, "the document has more than %d values", CT_MAX_RESULT_VALUES);
    }
    return COLLTUNE_OK;
}

static colltune_status check_kind(const cJSON *result, colltune_error *error)
{
    if (strcmp(ct_member_text(result, "format"), CT_RESULT_FORMAT) != 0)
        return BAD(error, "the document's \"format\" is not \"" CT_RESULT_FORMAT "\"");
    double version = ct_member_number(result, "version");
    if (isnan(version))
        return BAD(error, "the document has no \"version\" number");
    if (version != CT_RESULT_VERSION)
        return BAD(error, "the document is of version %g, and this colltune reads version %d",
                   version, CT_RESULT_VERSION);
    return ct_result_check_shape(result, error);
}

colltune_status ct_result_parse(const char *text, size_t length, cJSON **result,
                                colltune_error *error)
{
    if (length == 0)
        return BAD(error, "the document is empty");
    CT_TRY(check_limits(text, length, error));
    const char *end = text;
    cJSON *parsed = cJSON_ParseWithLengthOpts(text, length, &end, false);
    while (parsed && end < text + length && strchr(" \t\r\n", *end))
        end++;
    colltune_status status = parsed && end == text + length ? check_kind(parsed, error)
                                                            : ct_refuse_json(text, end, error);
    if (status == COLLTUNE_OK)
        *result = parsed;
    else
        cJSON_Delete(parsed);
    return status;
}

colltune_status ct_result_load(const char *directory, cJSON **result, colltune_error *error)
{
    char *path = ct_format("%s/" CT_RESULT_FILE, directory);
    char *text = NULL;
    colltune_status status = ct_file_read(path, CT_MAX_RESULT_BYTES, &text, error);
    if (status == COLLTUNE_OK) {
        status = ct_result_parse(text, strlen(text), result, error);
        if (status != COLLTUNE_OK)
            ct_error_locate(error, "%s", path);
    } else if (error && access(path, F_OK) != 0) {
        colltune_error cause = *error;
        ct_error_set(error, "%s. Run colltune calibrate or tune first, or give --dir",
                     cause.message);
    }
    free(text);
    free(path);
    return status;
}

void ct_result_rename(cJSON *result, const char *cluster)
{
    if (cluster)
        cJSON_ReplaceItemInObjectCaseSensitive(result, "cluster", cJSON_CreateString(cluster));
}
