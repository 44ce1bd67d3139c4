/* The program's datatypes, as elements to reduce or as bytes to move. */
#ifndef CT_ELEMENTS_H
#define CT_ELEMENTS_H

#include "src/runtime/wire.h"

void ct_elements_start(void);
void ct_elements_stop(void);

/* The sizes of the usual predefined types, in a hash table that is filled at the start. */
typedef struct {
    MPI_Datatype type;
    int size;
} ct_sized_type;

enum { CT_USUAL_TYPE_PLACES = 256 };
extern ct_sized_type ct_usual_types[CT_USUAL_TYPE_PLACES];

static inline ct_sized_type *ct_usual_type_place(MPI_Datatype type)
{
    return &ct_usual_types[(uint32_t)(uintptr_t)type * UINT32_C(0x9E3779B1) >> 24];
}

/* 0 for any other type. It calls nothing. */
static inline int ct_usual_type_size(MPI_Datatype type)
{
    const ct_sized_type *place = ct_usual_type_place(type);
    return place->type == type ? place->size : 0;
}

/* The thread's last predefined type, with size 0 before the first. Such a handle is never freed, so
 * what is known about it stays true. */
extern _Thread_local ct_element ct_last_predefined;

/* The size of one element if the type is known to be dense, and else 0. It calls nothing. */
static inline int ct_known_dense_size(MPI_Datatype type)
{
    return ct_last_predefined.type == CT_WORD_OF(type) && ct_last_predefined.dense
               ? ct_last_predefined.size
               : 0;
}

void ct_describe_any_type(MPI_Datatype type, ct_element *element);

/* It has no operation. */
static inline void ct_describe(MPI_Datatype type, ct_element *element)
{
    if (ct_last_predefined.type == CT_WORD_OF(type) && ct_last_predefined.size > 0)
        *element = ct_last_predefined;
    else
        ct_describe_any_type(type, element);
}

#define CT_BYTE_ELEMENT \
    ((ct_element){CT_WORD_OF(MPI_BYTE), .size = 1, .dense = true, .extent = 1, .true_extent = 1})

bool ct_type_is_predefined(MPI_Datatype type);

/* Whether the MPI accepts the pair for a reduction. It calls no error handler. */
bool ct_can_reduce(MPI_Datatype type, MPI_Op op);

/* A program's buffer seen as bytes, which ranks can cut alike whatever their datatypes. */
typedef struct {
    char *bytes; /* the buffer itself if it is dense, else scratch memory */
    void *buffer;
    int count;
    int size; /* of `bytes` */
    MPI_Datatype type;
} ct_view;

ct_view ct_view_of_any_type(ct_sink *sink, const void *buffer, int count, MPI_Datatype type,
                            bool filled);
void ct_view_unpack(ct_sink *sink, const ct_view *view);

/* With `filled`, scratch memory gets the buffer's content. */
static inline ct_view ct_view_open(ct_sink *sink, const void *buffer, int count, MPI_Datatype type,
                                   bool filled)
{
    int size = ct_known_dense_size(type);
    return size ? (ct_view){(char *)buffer, (void *)buffer, count, count * size, type}
                : ct_view_of_any_type(sink, buffer, count, type, filled);
}

/* Makes the buffer hold what the bytes do. */
static inline void ct_view_store(ct_sink *sink, const ct_view *view)
{
    if (view->bytes != view->buffer)
        ct_view_unpack(sink, view);
}

#endif
