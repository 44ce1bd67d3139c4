#include "probes/cgroup.h"

#include "probes/fields.h"
#include "src/core/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { LINE_SIZE = 4096 };
#define WORD "%4095s"

static const struct {
    const char *file, *key;
} LIMITS[] = {
    {"memory.max", ""},
    {"memory.high", ""}, /* above it a process is throttled, which looks like a hang */
    {"memory.limit_in_bytes", ""},
    {"memory.stat", "hierarchical_memory_limit"}, /* covers groups above the mounted part */
};

static bool lists_memory(const char *controllers)
{
    char *list = ct_format(",%s,", controllers);
    bool listed = strstr(list, ",memory,") != NULL;
    free(list);
    return listed;
}

/* A scheduler sets the limit on a group some levels above the process's own. */
static double limit_from(const char *mount_point, const char *group)
{
    double bytes = INFINITY;
    char *level = ct_format("%s", group);
    for (char *end = strchr(level, '\0'); end; end = strrchr(level, '/')) {
        *end = '\0';
        for (size_t i = 0; i < sizeof LIMITS / sizeof *LIMITS; i++) {
            char *path = ct_format("%s%s/%s", mount_point, level, LIMITS[i].file);
            bytes = fmin(bytes, ct_read_limit(path, LIMITS[i].key));
            free(path);
        }
    }
    free(level);
    return bytes;
}

/* A mount shows the hierarchy from its `root` down, which in a container is not the top. */
static double limit_of(const char *group, bool version_2)
{
    double bytes = INFINITY;
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    for (char line[LINE_SIZE]; mounts && fgets(line, sizeof line, mounts);) {
        char root[LINE_SIZE];
        char mount_point[LINE_SIZE];
        char options[LINE_SIZE];
        const char *type = strstr(line, version_2 ? " - cgroup2 " : " - cgroup ");
        if (!type || sscanf(line, "%*s %*s %*s " WORD " " WORD, root, mount_point) != 2 ||
            sscanf(type, " - %*s %*s " WORD, options) != 1 || !(version_2 || lists_memory(options)))
            continue;
        size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
        if (strncmp(group, root, hidden) == 0 && (group[hidden] == '/' || !group[hidden]))
            bytes = fmin(bytes, limit_from(mount_point, group + hidden));
    }
    if (mounts)
        fclose(mounts);
    return bytes;
}

/* A line is ID:CONTROLLERS:GROUP, with no controllers in version 2. */
double ct_cgroup_memory_bytes(void)
{
    double bytes = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[LINE_SIZE]; groups && fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_memory(controllers)))
            bytes = fmin(bytes, limit_of(group, !*controllers));
    }
    if (groups)
        fclose(groups);
    return bytes;
}
