/* Gives each of the program's communicators a wire, on which its own messages meet no others. */
#ifndef CT_CONNECTION_H
#define CT_CONNECTION_H

#include "src/selector/wire.h"

/* Collective over MPI_COMM_WORLD. */
void ct_connections_start(void);
void ct_connections_stop(void);

/* Collective over `comm`. False on all ranks if any has too many wires. */
bool ct_wire_connect(ct_wire *wire, MPI_Comm comm);

/* Also takes a zeroed wire. It sends no messages. */
void ct_wire_close(ct_wire *wire);

#endif
