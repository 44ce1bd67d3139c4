#include "probes/report.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* One write for the whole line, so that no other output lands inside it. */
__attribute__((format(printf, 2, 0))) static void write_line(const char *kind, const char *format,
                                                             va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    printf(CT_REPLY_TAG "%s%s\n", kind, text);
    fflush(stdout);
}

void ct_reply(const char *format, ...)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

void ct_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("error ", format, arguments);
    va_end(arguments);
    int started = 0;
    MPI_Initialized(&started);
    if (started)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}
