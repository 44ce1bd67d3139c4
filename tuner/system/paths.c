#include "tuner/system/paths.h"

#include "src/core/memory.h"

#include <libgen.h>

char *ct_own_path(ct_folder folder, const char *name)
{
    static const char *const folders[] = {
        [CT_PROGRAMS] = CT_BIN_TO_PROGRAMS,
        [CT_PRESETS] = CT_BIN_TO_PRESETS,
        [CT_LIBRARIES] = CT_BIN_TO_LIBRARIES,
    };
    char *program = realpath("/proc/self/exe", NULL);
    char *path = ct_format("%s/%s/%s", program ? dirname(program) : ".", folders[folder], name);
    free(program);
    return path;
}
