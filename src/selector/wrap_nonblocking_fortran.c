/* The non-blocking and persistent collectives, as a Fortran program calls them. */
#include "src/guest/fortran.h"
#include "src/guest/steered.h"
#include "src/selector/selector.h"
#include "src/selector/steering.h"

#ifdef OPEN_MPI

#define STEER(NAME, words, ...)                  \
    if (ct_selector.active)                      \
        ct_steer(COLLTUNE_I##NAME, __VA_ARGS__); \
    next(CT_ARGUMENTS(words));                   \
    ct_steer_end();

#define NONBLOCKING(Name, name, NAME, c_words, words, ...) \
    CT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, i##name, I##NAME, words, STEER(NAME, words, __VA_ARGS__))

CT_OTHER_STEERED_CALLS(NONBLOCKING)

#ifdef CT_PERSISTENT
#define PERSISTENT(Name, name, NAME, c_words, words, ...)                      \
    CT_PERSISTENT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, name, NAME, CT_AFTER(words), \
                                STEER(NAME, CT_AFTER(words), __VA_ARGS__))

CT_STEERED_BCAST(PERSISTENT)
CT_OTHER_STEERED_CALLS(PERSISTENT)
#endif

static void ibcast_by(void (*next)(CT_PARAMETERS(7)), CT_PARAMETERS(7))
{
    if (!ct_selector.active) {
        next(CT_ARGUMENTS(7));
        return;
    }
    ct_broadcast_data given = {BUFFER(0), INT(1), TYPE(2), NULL};
    ct_broadcast_data data = ct_steer_ibcast(given, INT(3), COMM(4));
    MPI_Fint type = data.type == given.type ? INT(2) : PMPI_Type_c2f(data.type);
    MPI_Fint error = MPI_SUCCESS;
    next(data.packed ? data.buffer : w0, &data.count, &type, w3, w4, w5, &error);
    ct_steer_end();
    if (data.packed && error == MPI_SUCCESS)
        *(MPI_Fint *)w5 =
            PMPI_Request_c2f(ct_packed_bcast_follow(data.packed, PMPI_Request_f2c(INT(5))));
    else if (data.packed)
        ct_packed_bcast_free(data.packed);
    if (CT_FORTRAN_ERROR(6))
        *(MPI_Fint *)CT_FORTRAN_ERROR(6) = error;
}

CT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, ibcast, IBCAST, 7, ibcast_by(next, CT_ARGUMENTS(7));)

#endif
