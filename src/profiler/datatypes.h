/* Telling datatypes apart, also between ranks. */
#ifndef CT_DATATYPES_H
#define CT_DATATYPES_H

#include <mpi.h>
#include <stdint.h>

void ct_datatypes_start(void);

/* Equal for types that were built in the same way, or 0 if that cannot be found out. One thread at
 * a time may ask. */
uint64_t ct_type_digest(MPI_Datatype type);

typedef struct {
    MPI_Count first_byte; /* of its data, from an element's address */
    MPI_Count extent;
} ct_bounds;

ct_bounds ct_type_bounds(MPI_Datatype type);

#endif
