/* What an engine does when MPI starts, in whichever language the program calls it. */
#ifndef CT_GUEST_LIFETIME_H
#define CT_GUEST_LIFETIME_H

/* Each engine defines this. Collective over MPI_COMM_WORLD. */
void ct_engine_start(void);

/* Starts the engine if MPI has started. A tool's Fortran wrapper may call the C function, so one
 * start of MPI can lead here twice. */
void ct_engine_start_once(void);

#endif
