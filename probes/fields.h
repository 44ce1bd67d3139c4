/* Values from the text files in /proc and /sys. */
#ifndef CT_FIELDS_H
#define CT_FIELDS_H

typedef struct {
    char text[512];
} ct_field;

/* What follows `key` and its separator on the first line that starts with it, or "". */
ct_field ct_read_field(const char *path, const char *key);

/* The same as a number. INFINITY unless it is a positive one. */
double ct_read_limit(const char *path, const char *key);

#endif
