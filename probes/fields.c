#include "probes/fields.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ct_field ct_read_field(const char *path, const char *key)
{
    ct_field value = {""};
    FILE *file = fopen(path, "re");
    for (ct_field line; file && fgets(line.text, sizeof line.text, file);) {
        if (strncmp(line.text, key, strlen(key)) == 0) {
            const char *rest = line.text + strlen(key);
            rest += strspn(rest, ": \t");
            snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(rest, "\n"), rest);
            break;
        }
    }
    if (file)
        fclose(file);
    return value;
}

double ct_read_limit(const char *path, const char *key)
{
    double value = strtod(ct_read_field(path, key).text, NULL);
    return value > 0 ? value : INFINITY;
}
