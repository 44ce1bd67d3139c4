#include "tuner/mpi/launching.h"

#include <string.h>

bool ct_flag_sets_preload(char *const *word, const char *flag)
{
    return strcmp(word[-1] + strspn(word[-1], "-"), flag) == 0 && strcspn(*word, "=") == 10 &&
           strncmp(*word, "LD_PRELOAD", 10) == 0;
}
