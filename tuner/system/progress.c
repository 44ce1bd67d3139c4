#include "tuner/system/progress.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { BAR_WIDTH = 20, LOG_LINES = 10 };
static const double REDRAW_S = 0.1;
static const double LEAST_LOG_INTERVAL_S = 5;

static struct {
    double start_s, end_s, shown_s;
    const char *phase; /* the last format */
    char text[256];
    bool drawn;
} display;

static volatile sig_atomic_t interrupted;

double ct_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void ct_progress_start(double end_s)
{
    display.start_s = ct_clock_s();
    display.end_s = end_s;
}

static void show(bool at_once)
{
    bool terminal = isatty(STDERR_FILENO);
    double now_s = ct_clock_s();
    double length_s = display.end_s - display.start_s;
    double interval_s = terminal ? REDRAW_S : fmax(LEAST_LOG_INTERVAL_S, length_s / LOG_LINES);
    if (!display.phase || (!at_once && now_s < display.shown_s + interval_s))
        return;
    display.shown_s = now_s;
    display.drawn = terminal;
    int left_s = (int)fmax(0, ceil(display.end_s - now_s));
    if (length_s <= 0) {
        fprintf(stderr, terminal ? CLEAR_LINE "%s" : "colltune: %s\n", display.text);
    } else if (terminal) {
        int filled = (int)(BAR_WIDTH * fmin(1, (now_s - display.start_s) / length_s));
        fprintf(stderr, CLEAR_LINE "[%-*.*s] %d:%02d left  %.44s", BAR_WIDTH, filled,
                "####################", left_s / 60, left_s % 60, display.text);
    } else {
        fprintf(stderr, "colltune: %s (%d:%02d left)\n", display.text, left_s / 60, left_s % 60);
    }
}

void ct_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(display.text, sizeof display.text, format, arguments);
    va_end(arguments);
    bool new_phase = format != display.phase;
    display.phase = format;
    show(new_phase);
}

void ct_progress_tick(void)
{
    show(false);
}

void ct_progress_stop(void)
{
    if (display.drawn)
        fputs(CLEAR_LINE, stderr);
    display.drawn = false;
}

void ct_note(const char *format, ...)
{
    ct_progress_stop();
    fputs("colltune: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

static void remember(int signal_number)
{
    interrupted = signal_number;
}

void ct_catch_interrupts(void)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CT_LENGTH(signals); i++) {
        /* nohup must keep its meaning. */
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = remember, .sa_flags = SA_RESTART}, NULL);
    }
}

colltune_status ct_check_interrupt(colltune_error *error)
{
    if (!interrupted)
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_RUN,
                   "stopped (%s). What was measured is kept, and the same command resumes",
                   strsignal(interrupted));
}
