/* Where a table's ranks ran, from what the table, its launch and the user say. Ranks are taken to
 * fill one node after the other. */
#ifndef CT_LOG_LAYOUT_H
#define CT_LOG_LAYOUT_H

#include "db/import/exchange.h"

/* What a launcher's command says. Members are 0 where it does not. */
typedef struct {
    int ranks;
    colltune_layout layout;
} ct_launch;

typedef struct {
    ct_launch launch;
    int ranks;        /* in each group; 0 where the table does not say */
    int groups;       /* that ran at the same time, as with IMB's -multi; 0 stands for 1 */
    bool others_wait; /* the job had more ranks than this table's */
    ct_ints members;  /* the job's ranks in each group in turn, if the table lists them */
} ct_participants;

/* Both fail with COLLTUNE_ERR_USAGE if the user must say more, and with COLLTUNE_ERR_INPUT if the
 * table has no layout that colltune can describe. */
colltune_status ct_collective_layout(const ct_participants *who, colltune_layout said,
                                     colltune_layout *layout, colltune_error *error);
colltune_status ct_ping_pong_layout(const ct_participants *who, colltune_layout said,
                                    colltune_layout *layout, colltune_error *error);

/* The layout of the first `ranks` ranks of a job, of which `job` has the nodes or the ppn. */
colltune_status ct_layout_of_ranks(int ranks, colltune_layout job, colltune_layout *layout,
                                   colltune_error *error);

#endif
