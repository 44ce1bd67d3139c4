#include "db/import/exchange.h"

#include "db/import/benchmark_output.h"
#include "db/import/measurement_csv.h"
#include "db/store/comparable.h"
#include "src/core/lines.h"

static const double LEAST_TIME_US = 1e-6;
static const double MOST_TIME_US = 1e12;

colltune_status ct_time_from_us(double time_us, double *time_s, colltune_error *error)
{
    if (time_us < LEAST_TIME_US || time_us > MOST_TIME_US)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "a time of %g us is not between %g and %g",
                       time_us, LEAST_TIME_US, MOST_TIME_US);
    *time_s = time_us / 1e6;
    return COLLTUNE_OK;
}

colltune_status ct_import_read(char *text, const ct_import_hints *hints, ct_import_file *file,
                               colltune_error *error)
{
    ct_make_spaces_plain(text);
    file->is_log = !ct_is_measurement_csv(text, hints) && ct_has_benchmark_output(text);
    return file->is_log ? ct_read_benchmark_output(text, hints, file, error)
                        : ct_read_hinted_csv(file->name, text, hints, &file->records, error);
}

void ct_import_file_free(ct_import_file *file)
{
    ct_records_free(&file->records);
    ct_omissions_free(&file->passed_over);
}

colltune_status ct_read_measurement_csv(const char *name, char *text, ct_records *records,
                                        colltune_error *error)
{
    CT_TRY(ct_read_hinted_csv(name, text, NULL, records, error));
    ct_select_comparable(records);
    return COLLTUNE_OK;
}
