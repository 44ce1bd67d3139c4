#include "db/dashboard/metrics.h"

#include "db/dashboard/figures.h"
#include "src/core/memory.h"

#include <string.h>
#include <time.h>

typedef struct {
    const cJSON *mpi;    /* its latest run */
    const cJSON *series; /* NULL for a sample of the MPI as a whole */
} subject;

typedef CT_LIST(subject) subjects;

static double run_count(subject s)
{
    return ct_member_number(s.mpi, "runs");
}

static double timestamp(subject s)
{
    struct tm parts = {0};
    strptime(ct_member_text(s.series ? s.series : s.mpi, "created"), "%FT%TZ", &parts);
    return (double)timegm(&parts);
}

static double is_flagged(subject s)
{
    return ct_member(s.series, "worse") != NULL;
}

static double is_confirmed_harm(subject s)
{
    return cJSON_IsTrue(ct_member(s.series, "worse")) &&
           strcmp(ct_member_text(s.series, "state"), "unconfirmed") != 0;
}

static double over_baseline(subject s)
{
    return ct_member_number(s.series, "value") / ct_member_number(s.series, "baseline");
}

static const struct {
    const char *name, *help;
    bool is_of_series;
    double (*value)(subject s);
} GAUGES[] = {
    {"runs", "Stored runs", false, run_count},
    {"last_run_timestamp_seconds", "When the latest run was made", false, timestamp},
    {"drift", "1 while the figure is flagged", true, is_flagged},
    {"regression", "1 while it is flagged as worse, by more than one run", true, is_confirmed_harm},
    {"baseline_ratio", "The figure's latest value over its baseline", true, over_baseline},
    {"figure_timestamp_seconds", "When the figure was last measured", true, timestamp},
};

static void write_label(FILE *out, char opening, const char *name, const cJSON *object)
{
    fprintf(out, "%c%s=\"", opening, name);
    for (const char *c = ct_member_text(object, name); *c; c++)
        fprintf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputc('"', out);
}

/* A label's text is one line, so there is no line end to escape. */
static void write_sample(FILE *out, const char *name, subject s, double value)
{
    fprintf(out, "colltune_%s", name);
    write_label(out, '{', "cluster", s.mpi);
    write_label(out, ',', "mpi", s.mpi);
    if (s.series) {
        write_label(out, ',', "figure", s.series);
        write_label(out, ',', "setup", s.series);
        fprintf(out, ",series=\"%.0f\"", ct_member_number(s.series, "series"));
    }
    fprintf(out, "} %.12g\n", value);
}

static void write_heading(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP colltune_%s %s.\n# TYPE colltune_%s gauge\n", name, help, name);
}

static subjects subjects_of(const cJSON *clusters)
{
    subjects all = {0};
    for (const cJSON *cluster = clusters->child; cluster; cluster = cluster->next) {
        for (const cJSON *mpi = ct_member(cluster, "mpis")->child; mpi; mpi = mpi->next) {
            CT_APPEND(all, (subject){mpi, NULL});
            for (const cJSON *each = ct_member(mpi, "series")->child; each; each = each->next)
                CT_APPEND(all, (subject){mpi, each});
        }
    }
    return all;
}

char *ct_metrics_text(const cJSON *clusters)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    subjects all = subjects_of(clusters);
    for (const ct_figure *figure = ct_figures; figure->key; figure++) {
        write_heading(out, figure->metric, figure->help);
        for (size_t i = 0; i < all.count; i++)
            if (strcmp(ct_member_text(all.items[i].series, "figure"), figure->key) == 0)
                write_sample(out, figure->metric, all.items[i],
                             figure->to_base_unit * ct_member_number(all.items[i].series, "value"));
    }
    for (size_t k = 0; k < CT_LENGTH(GAUGES); k++) {
        write_heading(out, GAUGES[k].name, GAUGES[k].help);
        for (size_t i = 0; i < all.count; i++)
            if (GAUGES[k].is_of_series == (all.items[i].series != NULL))
                write_sample(out, GAUGES[k].name, all.items[i], GAUGES[k].value(all.items[i]));
    }
    free(all.items);
    fclose(out);
    return text;
}
