/* A call of the program's, from any language, as the words that it came with. */
#ifndef CT_PROFILER_INTERCEPTED_H
#define CT_PROFILER_INTERCEPTED_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum { CT_MOST_WORDS = 14 };

typedef enum { CT_C, CT_C_LARGE /* with counts of MPI_Count */, CT_FORTRAN } ct_language;

typedef struct {
    void *next;
    ct_language language;
    int count; /* of C's words, after which Fortran has one for the error */
    void *words[CT_MOST_WORDS];
} ct_intercepted;

/* Passes the call on exactly once, and returns its error. */
typedef int ct_handler(const ct_intercepted *call, int variant);

/* Gives the call to the handler if it is to be profiled, and else only passes it on. */
int ct_intercept(const ct_intercepted *call, ct_handler *handler, int variant);

int ct_pass_on(const ct_intercepted *call);

/* What a word stands for. */
int ct_int_at(const ct_intercepted *call, int word);
int64_t ct_count_at(const ct_intercepted *call, int word);
bool ct_in_place_at(const ct_intercepted *call, int word);
MPI_Datatype ct_type_at(const ct_intercepted *call, int word);
MPI_Op ct_op_at(const ct_intercepted *call, int word);
MPI_Comm ct_comm_at(const ct_intercepted *call, int word);
MPI_Request ct_request_at(const ct_intercepted *call, int word);

/* What it points to. */
MPI_Comm ct_comm_in(const ct_intercepted *call, int word);
MPI_Request ct_request_in(const ct_intercepted *call, int word, int index);

#endif
