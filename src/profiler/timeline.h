/* Gives each moment of a rank's run to one activity, so that they add up however many threads call
 * the MPI: to the last one in this list that any thread is in. */
#ifndef CT_PROFILER_TIMELINE_H
#define CT_PROFILER_TIMELINE_H

typedef enum { CT_COMPUTING, CT_IN_MESSAGES, CT_IN_COLLECTIVE, CT_ACTIVITY_COUNT } ct_activity;

/* Times count from here. */
void ct_timeline_start(void);
double ct_timeline_now_s(void);

/* Around all that the profiler does for a call, so that its own work does not pass for the
 * program's. The first returns the time. */
double ct_timeline_enter(ct_activity activity);
void ct_timeline_leave(ct_activity activity);

/* For a call that turns out to be another activity than it has entered as. */
void ct_timeline_correct(ct_activity from, ct_activity to);

double ct_timeline_spent_s(ct_activity activity);

#endif
