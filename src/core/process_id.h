/* Names a process so that another one can tell whether it still runs. */
#ifndef CT_PROCESS_ID_H
#define CT_PROCESS_ID_H

#include <stdint.h>

typedef struct {
    uint64_t machine; /* stands for one boot and one PID namespace; 0 if not known */
    int pid;
    uint64_t start_ticks; /* tells it from a later process with its number */
} ct_process_id;

typedef enum { CT_PROCESS_RUNS, CT_PROCESS_ENDED, CT_PROCESS_UNSEEN } ct_process_state;

ct_process_id ct_own_process_id(void);

/* A process of another machine is unseen, and so is one that /proc hides. */
ct_process_state ct_process_state_of(const ct_process_id *id);

#endif
