/* Reads a JSON file where it lies, through a small window, so that memory does not grow with it.
 *
 * The first error sticks, and from then on every value is absent and every list is at its end. */
#ifndef CT_JSON_SCAN_H
#define CT_JSON_SCAN_H

#include "src/core/status.h"

#include <stddef.h>

enum { CT_JSON_WINDOW_BYTES = 1 << 15, CT_JSON_TEXT_SIZE = 64 };

typedef struct {
    int file;
    size_t at;    /* the offset of the next byte */
    size_t start; /* the offset of the window */
    size_t filled;
    colltune_status status;
    colltune_error error;
    unsigned char window[CT_JSON_WINDOW_BYTES];
} ct_json_file;

typedef enum {
    CT_JSON_ABSENT,
    CT_JSON_NULL,
    CT_JSON_FALSE,
    CT_JSON_TRUE,
    CT_JSON_NUMBER,
    CT_JSON_STRING,
    CT_JSON_ARRAY,
    CT_JSON_OBJECT,
} ct_json_kind;

typedef struct {
    ct_json_kind kind;
    double number;
    char text[CT_JSON_TEXT_SIZE]; /* a longer string is cut short */
    size_t count;                 /* of an array's items, or an object's members */
    size_t start;                 /* its offset */
} ct_json_value;

/* The members that are wanted of an object. Of two with one key, the first counts. */
typedef struct {
    const char *const *keys; /* ends in NULL */
    ct_json_value *values;   /* one for each key; all absent if the value is no object */
} ct_json_members;

/* A place in an array or an object. */
typedef struct {
    size_t at;
    size_t left;
    bool has_keys;
    char key[CT_JSON_TEXT_SIZE]; /* of the member that was read last */
} ct_json_cursor;

/* Checks the whole file, which must be one value, and finds that value's members. */
void ct_json_scan(ct_json_file *json, ct_json_members members);

/* Finds the members of a value that has been read before. */
void ct_json_reread(ct_json_file *json, const ct_json_value *value, ct_json_members members);

ct_json_cursor ct_json_enter(const ct_json_value *container);

/* Reads the next item and its members, or returns false. `item` may be NULL, and `members` zero. */
bool ct_json_next(ct_json_file *json, ct_json_cursor *cursor, ct_json_value *item,
                  ct_json_members members);

#endif
