/* Makes one MPI run the algorithm that is asked for. See steering/controls.h. */
#ifndef CT_CONTROL_H
#define CT_CONTROL_H

#include "src/core/call.h"

#include <mpi.h>

typedef struct {
    const char *tuning_directory; /* NULL for the MPI untuned */
    char *const *settings; /* NAME=VALUE, up to a NULL, for an MPI that reads choices at launch */
} ct_mode;

enum { CT_MOST_SETTINGS = 5, CT_SETTING_NAME_SIZE = 80 };

/* A control variable that holds for the whole process. */
typedef struct {
    char name[CT_SETTING_NAME_SIZE];
    int value;
} ct_cvar_setting;

/* How to call a collective so that it runs one choice. */
typedef struct {
    MPI_Comm comm; /* the caller frees it */
    int setting_count;
    ct_cvar_setting settings[CT_MOST_SETTINGS];
    double set_up_s; /* of the collective, where making `comm` has already paid it */
    /* It also moves the non-blocking form of the call to another algorithm. Then each timing is
     * that of the slower form. */
    bool moves_nonblocking_form;
} ct_steering;

/* Before MPI_Init: shuts out the site's tuning and switches the mode's on. */
void ct_control_prepare(const ct_mode *mode);

/* After MPI_Init: checks that this worked, and reports the MPI and its algorithms. */
void ct_control_start(const ct_mode *mode);

/* Before MPI_Finalize. */
void ct_control_finish(void);

ct_steering ct_control_steer(MPI_Comm parent, colltune_collective collective,
                             const colltune_choice *choice);

/* The same for calls of any kind, as a tuning file has it: a choice that does not apply stands
 * aside. Sets the guards by which the file keeps further calls away from it. */
ct_steering ct_control_steer_as_file(MPI_Comm parent, colltune_collective collective,
                                     const colltune_choice *choice, unsigned *guards);

/* Undoes the last steering's settings and makes this one's. It must come before each call. */
void ct_control_engage(const ct_steering *steering);

#endif
