#include "tuner/measure/slurm_topology.h"

#include "src/core/lines.h"
#include "src/core/measurement.h"
#include "tuner/system/process.h"

#include <string.h>

/* The numbers in the likes of 1-4,7], or 0. Moves *text beyond the bracket. */
static double count_numbers(char **text)
{
    for (double count = 0;;) {
        double first = (double)strtol(*text, text, 10);
        double last = **text == '-' ? (double)strtol(*text + 1, text, 10) : first;
        if (last < first || (**text != ',' && **text != ']'))
            return 0;
        count += last - first + 1;
        if (*(*text)++ == ']')
            return count;
    }
}

/* The names in a host list such as login,rack[1-2]n[01-08,12], up to a space. 0 if it is none. */
static int count_hosts(char *list)
{
    double total = 0;
    for (list[strcspn(list, " ")] = '\0'; *list; list += *list == ',') {
        double names = 1;
        while (*list && *list != ',')
            names *= *list++ == '[' ? count_numbers(&list) : 1;
        total += names;
        if (!(names >= 1 && total <= CT_MAX_RANKS))
            return 0;
    }
    return (int)total;
}

/* NULL if the line has no such field. */
static char *field(char *line, const char *key)
{
    char *at = strstr(line, key);
    return at ? at + strlen(key) : NULL;
}

static bool passes_through(const char *address, const char *name)
{
    size_t length = strcspn(name, " ");
    for (const char *part = address; part; part = strchr(part, '.')) {
        part += *part == '.';
        if (strncmp(part, name, length) == 0 && part[length] == '.')
            return true;
    }
    return false;
}

static int by_value(const void *a, const void *b)
{
    return CT_COMPARE(*(const int *)a, *(const int *)b);
}

int ct_leaf_nodes_in_topology(char *listing, const char *address)
{
    ct_ints leaves = {0};
    int own = 0;
    ct_lines lines = ct_lines_of("", listing);
    for (char *line; (line = ct_lines_next(&lines));) {
        const char *name = field(line, "SwitchName=");
        char *hosts = field(line, " Nodes=");
        int nodes = name && hosts && strstr(line, " Level=0 ") ? count_hosts(hosts) : 0;
        if (nodes == 0)
            continue;
        CT_APPEND(leaves, nodes);
        own = passes_through(address, name) ? nodes : own;
    }
    CT_SORT(leaves, by_value);
    int median = leaves.count ? leaves.items[leaves.count / 2] : 0;
    free(leaves.items);
    return own ? own : median;
}

int ct_slurm_leaf_nodes(double deadline_s)
{
    char *words[] = {"scontrol", "show", "topology", NULL};
    ct_process *scontrol = NULL;
    if (!getenv("SLURM_JOB_ID") || ct_process_start(words, &scontrol, NULL) != COLLTUNE_OK)
        return 0;
    char *listing = NULL;
    FILE *out = ct_text_stream(&listing);
    ct_response response = CT_ANSWERED;
    for (char *line; (response = ct_process_listen(scontrol, deadline_s, &line)) == CT_ANSWERED;)
        fprintf(out, "%s\n", line);
    fclose(out);
    ct_process_stop(scontrol, 0);
    int nodes = response == CT_ENDED
                    ? ct_leaf_nodes_in_topology(listing, getenv("SLURM_TOPOLOGY_ADDR"))
                    : 0;
    free(listing);
    return nodes;
}
