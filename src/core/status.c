#include "src/core/status.h"

#include <stdarg.h>
#include <stdio.h>

void ct_error_set(colltune_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void ct_error_locate(colltune_error *error, const char *format, ...)
{
    if (!error)
        return;
    colltune_error place;
    colltune_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    ct_error_set(error, "%s: %s", place.message, cause.message);
}
