/* Short ways to read, build and print cJSON values. */
#ifndef CT_JSON_H
#define CT_JSON_H

#include <cjson/cJSON.h>

/* These give NULL, "" and NAN for a member that is missing or of another type. */
cJSON *ct_member(const cJSON *object, const char *key);
const char *ct_member_text(const cJSON *object, const char *key);
double ct_member_number(const cJSON *object, const char *key);

/* The first object of an array whose `key` is `text`, or NULL. */
cJSON *ct_find_row(const cJSON *rows, const char *key, const char *text);

/* A new object or array at the end of an array. */
cJSON *ct_json_append_object(cJSON *array);
cJSON *ct_json_append_array(cJSON *array);

void ct_json_append_number(cJSON *array, double number);
void ct_json_append_text(cJSON *array, const char *text);
void ct_json_move(cJSON *from, const char *key, cJSON *to);

/* One line with no end; and indented lines, each with its end. The caller frees the text. */
char *ct_json_line(const cJSON *json);
char *ct_json_text(const cJSON *json);

#endif
