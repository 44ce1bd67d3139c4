#include "src/core/json.h"

#include "src/core/memory.h"

#include <math.h>
#include <string.h>

cJSON *ct_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *ct_member_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(ct_member(object, key));
    return text ? text : "";
}

double ct_member_number(const cJSON *object, const char *key)
{
    const cJSON *member = ct_member(object, key);
    return cJSON_IsNumber(member) ? member->valuedouble : NAN;
}

cJSON *ct_find_row(const cJSON *rows, const char *key, const char *text)
{
    cJSON *row = rows ? rows->child : NULL;
    while (row && strcmp(ct_member_text(row, key), text) != 0)
        row = row->next;
    return row;
}

cJSON *ct_json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *ct_json_append_array(cJSON *array)
{
    cJSON *item = cJSON_CreateArray();
    cJSON_AddItemToArray(array, item);
    return item;
}

void ct_json_append_number(cJSON *array, double number)
{
    cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
}

void ct_json_append_text(cJSON *array, const char *text)
{
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

void ct_json_move(cJSON *from, const char *key, cJSON *to)
{
    cJSON_AddItemToObject(to, key, cJSON_DetachItemFromObjectCaseSensitive(from, key));
}

static char *with_end(char *printed, const char *end)
{
    char *text = ct_format("%s%s", printed, end);
    cJSON_free(printed);
    return text;
}

char *ct_json_line(const cJSON *json)
{
    return with_end(cJSON_PrintUnformatted(json), "");
}

char *ct_json_text(const cJSON *json)
{
    return with_end(cJSON_Print(json), "\n");
}
