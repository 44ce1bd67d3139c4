#include "db/import/datatypes.h"

#include "db/store/comparable.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define PREFIX "MPI_"

void ct_name_datatype(const char *text, char name[COLLTUNE_NAME_SIZE])
{
    static const char *const chars[] = {"MPI_BYTE", "MPI_SIGNED_CHAR", "MPI_UNSIGNED_CHAR"};
    text += strspn(text, " ");
    text += strncasecmp(text, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0;
    snprintf(name, COLLTUNE_NAME_SIZE, PREFIX "%s", text);
    char *end = name;
    for (char *letter = name + strlen(PREFIX); *letter; letter++) {
        bool is_plain = isalnum((unsigned char)*letter);
        *letter = (char)(is_plain ? toupper((unsigned char)*letter) : '_');
        end = is_plain ? letter + 1 : end;
    }
    *end = '\0';
    for (size_t i = 0; i < CT_LENGTH(chars); i++)
        if (strcmp(name, chars[i]) == 0)
            snprintf(name, COLLTUNE_NAME_SIZE, CT_CHAR_DATATYPE);
}

typedef struct {
    char name[COLLTUNE_NAME_SIZE];
    int merit;
} pick;

enum { STORED = 100 };

static int merit_of(const char *datatype, const char *wanted)
{
    const char *best_last[] = {"MPI_DOUBLE", "MPI_FLOAT", "MPI_INT", wanted};
    int merit = 1;
    for (int i = 0; i < (int)CT_LENGTH(best_last); i++)
        merit = strcmp(datatype, best_last[i]) == 0 ? 2 + i : merit;
    return merit;
}

static void consider(const ct_benchmark_timings *timings, const char *wanted, pick *picks)
{
    for (size_t i = 0; i < timings->count; i++) {
        const ct_benchmark_timing *t = &timings->items[i];
        pick *best = &picks[t->timing.call.collective];
        int merit = wanted ? merit_of(t->datatype, wanted) : STORED;
        if (t->datatype[0] && merit > best->merit) {
            memcpy(best->name, t->datatype, sizeof best->name);
            best->merit = merit;
        }
    }
}

static void pass_over(ct_import_file *file, const ct_benchmark_timing *t, const pick *kept)
{
    char *what = ct_format("timings of %s with %s", ct_collectives[t->timing.call.collective].name,
                           t->datatype);
    char *why = ct_format(kept->merit == STORED
                              ? "the directory has it with %s; another datatype needs another --dir"
                              : "only one datatype is compared, %s; --datatype picks another",
                          kept->name);
    ct_omit(&file->passed_over, 0, what, why);
    free(why);
    free(what);
}

void ct_keep_one_datatype(ct_import_file *files, int count, const ct_records *known,
                          const char *wanted)
{
    pick picks[COLLTUNE_COLLECTIVE_COUNT] = {0};
    char wanted_name[COLLTUNE_NAME_SIZE];
    ct_name_datatype(wanted ? wanted : "", wanted_name);
    consider(&known->benchmarked, NULL, picks);
    for (int i = 0; i < count; i++)
        consider(&files[i].records.benchmarked, wanted_name, picks);
    for (ct_import_file *file = files; file < files + count; file++) {
        ct_benchmark_timings *timings = &file->records.benchmarked;
        size_t kept = 0;
        for (size_t i = 0; i < timings->count; i++) {
            const ct_benchmark_timing *t = &timings->items[i];
            const pick *best = &picks[t->timing.call.collective];
            if (!t->datatype[0] || strcmp(t->datatype, best->name) == 0)
                timings->items[kept++] = *t;
            else
                pass_over(file, t, best);
        }
        timings->count = kept;
    }
}
