#include "src/guest/fit.h"

#include "src/core/status.h"
#include "src/hardware/node.h"
#include "src/table/choose.h"
#include "src/table/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The shell that salloc starts is on none of the job's nodes, and only the partition's name tells
 * whether they are like this one. */
static colltune_status check_partition(const char *list, int index, const ct_hardware *node,
                                       colltune_error *error)
{
    if (!*node->partition || getenv("SLURMD_NODENAME") || ct_switch_is_on(CT_ANY_HARDWARE_VARIABLE))
        return COLLTUNE_OK;
    char path[PATH_MAX];
    colltune_table head = {0};
    ct_table_list_item(list, index, path);
    CT_TRY(ct_table_read_head(path, &head, error));
    if (!*head.hardware.partition || strcmp(head.hardware.partition, node->partition) == 0)
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "this shell cannot see the hardware of partition %s; load the module on one of "
                   "the job's nodes",
                   node->partition);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs(CT_FIT_FILE " is started by a modulefile; see colltune install --help\n", stderr);
        return 2;
    }
    ct_hardware node = ct_node_hardware();
    colltune_error error = {""};
    int index = 0;
    /* Rules see only a job's rank count, and may meet a job on several nodes. */
    if (ct_table_choose(argv[1], &node, true, &index, &error) == COLLTUNE_OK &&
        check_partition(argv[1], index, &node, &error) == COLLTUNE_OK)
        printf("%d\n", index);
    else
        puts(error.message);
    return 0;
}
