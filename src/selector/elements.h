/* The program's datatypes, as elements to reduce or as bytes to move. */
#ifndef CT_ELEMENTS_H
#define CT_ELEMENTS_H

#include "src/selector/wire.h"

void ct_elements_start(void);
void ct_elements_stop(void);

ct_element ct_element_of(MPI_Datatype type, MPI_Op op);

static inline ct_element ct_byte_element(void)
{
    return (ct_element){MPI_BYTE,      MPI_OP_NULL, .size = 1,
                        .dense = true, .extent = 1, .true_extent = 1};
}

/* Whether the MPI accepts the pair for a reduction. It calls no error handler. */
bool ct_can_reduce(MPI_Datatype type, MPI_Op op);

/* A program's buffer seen as bytes, which ranks can cut alike whatever their datatypes. */
typedef struct {
    char *bytes; /* the buffer itself if it is dense, else scratch memory */
    void *buffer;
    int count;
    MPI_Datatype type;
    int size; /* of `bytes` */
} ct_view;

/* With `filled`, scratch memory gets the buffer's content. */
ct_view ct_view_open(ct_wire *wire, const void *buffer, int count, MPI_Datatype type, bool filled);

/* Makes the buffer hold what the bytes do. */
void ct_view_store(ct_wire *wire, const ct_view *view);

#endif
