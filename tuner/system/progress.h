/* The clock, signals, and messages to the user while a long command runs. */
#ifndef CT_PROGRESS_H
#define CT_PROGRESS_H

#include "src/core/status.h"

/* Seconds on a clock that only moves forward. */
double ct_clock_s(void);

/* `end_s` is on that clock, or 0 if the command has no set length. */
void ct_progress_start(double end_s);

/* On a terminal, redraws one line. In a log, prints a line for each phase and now and then. */
__attribute__((format(printf, 1, 2))) void ct_progress(const char *format, ...);

/* Keeps the time left up to date during a wait. */
void ct_progress_tick(void);

/* Clears the terminal's line. */
void ct_progress_stop(void);

/* A line that stays. */
__attribute__((format(printf, 1, 2))) void ct_note(const char *format, ...);

/* From now on, Ctrl-C and SIGTERM make ct_check_interrupt fail instead of ending the process. */
void ct_catch_interrupts(void);
colltune_status ct_check_interrupt(colltune_error *error);

#endif
