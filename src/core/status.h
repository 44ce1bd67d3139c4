/* Making and passing on errors. */
#ifndef CT_STATUS_H
#define CT_STATUS_H

#include "src/core/colltune.h"

__attribute__((format(printf, 2, 3))) void ct_error_set(colltune_error *error, const char *format,
                                                        ...);

/* Puts "<text>: " before the message, to say where the error was met. */
__attribute__((format(printf, 2, 3))) void ct_error_locate(colltune_error *error,
                                                           const char *format, ...);

#define CT_FAIL(error, status, ...) (ct_error_set(error, __VA_ARGS__), (status))

#define CT_TRY(call)                     \
    do {                                 \
        colltune_status tried_ = (call); \
        if (tried_ != COLLTUNE_OK)       \
            return tried_;               \
    } while (0)

#define CT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#endif
