#include "src/hardware/node.h"

#include "src/core/status.h"
#include "src/hardware/network.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MODEL_NAME, FAMILY, MODEL, FIELD_COUNT };

/* As x86, Arm and POWER have them. A virtual machine gives many models one name. */
static const struct {
    const char *key;
    int field;
} KEYS[] = {{"model name", MODEL_NAME},  {"cpu", MODEL_NAME}, {"cpu family", FAMILY},
            {"CPU implementer", FAMILY}, {"model", MODEL},    {"CPU part", MODEL}};

static void take_field(const char *line, char fields[FIELD_COUNT][CT_KIND_SIZE])
{
    for (size_t i = 0; i < CT_LENGTH(KEYS); i++) {
        if (strncmp(line, KEYS[i].key, strlen(KEYS[i].key)) != 0)
            continue;
        const char *rest = line + strlen(KEYS[i].key);
        rest += strspn(rest, " \t");
        if (*rest == ':')
            ct_kind_name(rest + 1 + strspn(rest + 1, " \t"), fields[KEYS[i].field]);
    }
}

/* Only the first processor is read, since the kernel takes time over each. */
void ct_describe_processor(const char *cpuinfo, char name[CT_KIND_SIZE])
{
    char fields[FIELD_COUNT][CT_KIND_SIZE] = {[MODEL_NAME] = "processor"};
    FILE *file = fopen(cpuinfo, "re");
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) > 1;)
        take_field(line, fields);
    free(line);
    if (file)
        fclose(file);
    for (char *end = strchr(fields[MODEL_NAME], '\0'); end > fields[MODEL_NAME] && end[-1] == ' ';)
        *--end = '\0';
    snprintf(name, CT_KIND_SIZE, *fields[MODEL] ? "%.48s (%.5s/%.5s)" : "%.63s", fields[MODEL_NAME],
             fields[FAMILY], fields[MODEL]);
}

ct_hardware ct_node_hardware(void)
{
    ct_hardware node = {0};
    char name[CT_KIND_SIZE];
    ct_describe_processor("/proc/cpuinfo", name);
    ct_kinds_add(&node.processors, name);
    ct_interfaces interfaces = ct_interfaces_list();
    ct_describe_network("/sys/class", &interfaces, name);
    free(interfaces.items);
    ct_kinds_add(&node.networks, name);
    const char *partition = getenv("SLURM_JOB_PARTITION");
    ct_kind_name(partition ? partition : "", node.partition);
    return node;
}
