#include "src/core/mpi_name.h"

#include "src/core/status.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t\r\n:,="

enum {
    MOST_FAMILY_LETTERS = 16,
    MOST_RELEASE_LETTERS = COLLTUNE_NAME_SIZE - MOST_FAMILY_LETTERS - 2
};

/* Most MPIs begin with their name and release. These have their name further on. */
static const struct {
    const char *mark, *family;
} VENDORS[] = {
    {"CRAY MPICH", "craympich"},
    {"IBM Spectrum MPI", "spectrummpi"},
};

static const struct {
    const char *family, *recorded;
} FORMER_FAMILIES[] = {
    {"craympich", "mpich"},
    {"fujitsumpi", "smpi"},
    {"mvapich", "smpi"},
    {"spectrummpi", "openmpi"},
};

static bool is_filler(const char *word, size_t length)
{
    static const char *const fillers[] = {"version", "library", "release"};
    for (size_t i = 0; i < CT_LENGTH(fillers); i++)
        if (length == strlen(fillers[i]) && strncasecmp(word, fillers[i], length) == 0)
            return true;
    return false;
}

/* Joins the words before the release, which it returns. A trademark's "(R)" is left out. */
static const char *read_family(const char *word, char family[MOST_FAMILY_LETTERS + 1])
{
    for (size_t used = 0;;) {
        word += strspn(word, SEPARATORS);
        const char *release = word + (*word == 'v');
        if (!*word || isdigit((unsigned char)*release))
            return release;
        size_t length = strcspn(word, SEPARATORS);
        size_t wanted = is_filler(word, length) ? 0 : strcspn(word, SEPARATORS "(");
        for (size_t i = 0; i < wanted && used < MOST_FAMILY_LETTERS; i++)
            if (isascii(word[i]) && isalnum(word[i]))
                family[used++] = (char)(word[i] | ('a' - 'A'));
        word += length;
    }
}

static int release_length(const char *release)
{
    size_t length = strspn(release, DIGITS ".");
    while (length > 0 && release[length - 1] == '.')
        length--;
    return (int)length;
}

void ct_mpi_name_of(const char *version, char name[COLLTUNE_NAME_SIZE])
{
    char words[MOST_FAMILY_LETTERS + 1] = "";
    const char *start = read_family(version, words);
    const char *family = *words ? words : "mpi";
    for (size_t i = 0; i < CT_LENGTH(VENDORS); i++)
        if (memmem(version, strcspn(version, "\n"), VENDORS[i].mark, strlen(VENDORS[i].mark)))
            family = VENDORS[i].family;
    /* Up to 2019, Intel spelled 2019.4 as "2019 Update 4". */
    char update[8] = "";
    int length = release_length(start);
    sscanf(start + length, " Update %7[" DIGITS "]", update);
    char release[MOST_RELEASE_LETTERS + 1];
    snprintf(release, sizeof release, "%.*s%s%s", length, start, *update ? "." : "", update);
    snprintf(name, COLLTUNE_NAME_SIZE, "%s-%s", family, *release ? release : "0");
}

bool ct_mpi_is_of_family(const char *name, const char *family)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && name[length] == '-';
}

/* Up to the second dot. */
static size_t series_length(const char *name)
{
    size_t length = strcspn(name, ".");
    return name[length] ? length + 1 + strcspn(name + length + 1, ".") : length;
}

bool ct_mpi_is_of_same_series(const char *name, const char *other)
{
    return series_length(name) == series_length(other) &&
           strncmp(name, other, series_length(name)) == 0;
}

bool ct_mpi_is_recorded_as(const char *name, const char *recorded)
{
    for (size_t i = 0; i < CT_LENGTH(FORMER_FAMILIES); i++)
        if (ct_mpi_is_of_family(name, FORMER_FAMILIES[i].family) &&
            ct_mpi_is_of_family(recorded, FORMER_FAMILIES[i].recorded))
            return strcmp(strchr(name, '-'), strchr(recorded, '-')) == 0;
    return strcmp(name, recorded) == 0;
}
