/* Tells the han component's rules from tuned's. They are counted lists too: collectives, levels of
 * the machine, rank counts, and pairs of a size and a component. Names may stand for numbers. */
#include "src/core/lines.h"
#include "tuner/mpi/openmpi/reading.h"

#include <string.h>

enum { LAST_LEVEL = 2, LAST_COMPONENT = 8 };

static const char *const LEVELS[] = {"intra_node", "inter_node", "global_communicator", NULL};
static const char *const COMPONENTS[] = {"self",  "basic", "libnbc", "tuned", "sm",
                                         "adapt", "han",   "xhc",    NULL};

typedef struct {
    const char *next;
    bool fits;
    bool has_own_name; /* of a level or a component, where one belongs */
} scanner;

/* Passes over comments, and over the @algorithm that may follow han. */
static const char *next_word(scanner *s, size_t *length)
{
    for (;;) {
        const char *word = s->next + strspn(s->next, " \t\r\n");
        *length = strcspn(word, *word == '#' ? "\n" : " \t\r\n#");
        s->next = word + *length;
        if (*word != '#' && *word != '@')
            return word;
    }
}

/* A number up to `most`, or one of `names`, which may be NULL. Gives 0 once the text does not fit.
 */
static long item(scanner *s, long most, const char *const *names)
{
    size_t length = 0;
    const char *word = s->fits ? next_word(s, &length) : "";
    for (; names && *names; names++) {
        if (strlen(*names) == length && strncmp(word, *names, length) == 0) {
            s->has_own_name = true;
            return 0;
        }
    }
    long number = strtol(word, NULL, 10);
    s->fits = length > 0 && strspn(word, "0123456789") == length && number <= most;
    return s->fits ? number : 0;
}

static void read_level(scanner *s)
{
    item(s, LAST_LEVEL, LEVELS);
    for (long blocks = item(s, INT32_MAX, NULL); blocks > 0 && s->fits; blocks--) {
        item(s, INT32_MAX, NULL);
        for (long rules = item(s, INT32_MAX, NULL); rules > 0 && s->fits; rules--) {
            item(s, INT64_MAX, NULL);
            item(s, LAST_COMPONENT, COMPONENTS);
        }
    }
}

bool ct_is_han_rules(const char *text, const ct_reading *reading)
{
    scanner s = {text + ct_mark_length(text), .fits = true};
    size_t length = 0;
    long count = item(&s, CT_OPENMPI_ID_COUNT, NULL);
    for (long i = 0; i < count && s.fits; i++) {
        next_word(&s, &length);
        long levels = item(&s, LAST_LEVEL + 1, NULL);
        s.fits &= levels > 0;
        for (; levels > 0; levels--)
            read_level(&s);
    }
    next_word(&s, &length);
    /* With numbers alone, it must add up as han's, and not as tuned's. */
    return s.has_own_name ||
           (count > 0 && s.fits && length == 0 && ct_reading_first(reading, CT_DROPS_FILE));
}
