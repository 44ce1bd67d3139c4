#include "src/profiler/timeline.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct timespec origin;
static double counted_s; /* up to when */
static int threads_in[CT_ACTIVITY_COUNT];
static double spent_s[CT_ACTIVITY_COUNT];

void ct_timeline_start(void)
{
    clock_gettime(CLOCK_MONOTONIC, &origin);
}

double ct_timeline_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - origin.tv_sec) + 1e-9 * (double)(now.tv_nsec - origin.tv_nsec);
}

static double count_up_to_now(void)
{
    ct_activity activity = CT_ACTIVITY_COUNT - 1;
    while (activity > CT_COMPUTING && threads_in[activity] == 0)
        activity--;
    double now_s = ct_timeline_now_s();
    spent_s[activity] += now_s - counted_s;
    counted_s = now_s;
    return now_s;
}

double ct_timeline_enter(ct_activity activity)
{
    pthread_mutex_lock(&lock);
    double now_s = count_up_to_now();
    threads_in[activity]++;
    pthread_mutex_unlock(&lock);
    return now_s;
}

void ct_timeline_leave(ct_activity activity)
{
    pthread_mutex_lock(&lock);
    count_up_to_now();
    threads_in[activity]--;
    pthread_mutex_unlock(&lock);
}

void ct_timeline_correct(ct_activity from, ct_activity to)
{
    pthread_mutex_lock(&lock);
    threads_in[from]--;
    threads_in[to]++;
    pthread_mutex_unlock(&lock);
}

double ct_timeline_spent_s(ct_activity activity)
{
    return spent_s[activity];
}
