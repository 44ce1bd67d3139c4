#include "src/core/measurement.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ",; \t"

#define ASPECTS(name) name "_epoch", name "_overhead", name "_gap"
#define EPOCHS(name) ASPECTS(name "_fence"), ASPECTS(name "_pscw"), ASPECTS(name "_lock")

static const double MOST_FACTOR = 1e6;

const char *const ct_quantity_names[] = {
    [CT_HALF_ROUND_TRIP] = "pingpong_half_rtt",
    [CT_SEND_OVERHEAD] = "isend_overhead",
    [CT_RECEIVE_OVERHEAD] = "recv_overhead",
    [CT_GAP] = "gap",
    [CT_SHARED_GAP] = "shared_gap",
    [CT_REDUCTION] = "reduce_local",
    [CT_COPY] = "copy",
    [CT_DISTANT_HOP] = "distant_half_rtt",
    [CT_COMM_DUP] = "comm_dup",
    [CT_COMM_FREE] = "comm_free",
    [CT_ONE_SIDED] = EPOCHS("put"),
    EPOCHS("get"),
    EPOCHS("accumulate"),
};

const char *const ct_method_names[] = {"clock", "slowest", "root"};

ct_quantity ct_one_sided_quantity(ct_one_sided which)
{
    return CT_ONE_SIDED + which.aspect +
           CT_ASPECT_COUNT * (which.synchronisation + CT_SYNCHRONISATION_COUNT * which.transfer);
}

ct_one_sided ct_one_sided_of(ct_quantity quantity)
{
    unsigned index = quantity - CT_ONE_SIDED;
    unsigned epoch = index / CT_ASPECT_COUNT;
    return (ct_one_sided){epoch / CT_SYNCHRONISATION_COUNT, epoch % CT_SYNCHRONISATION_COUNT,
                          index % CT_ASPECT_COUNT};
}

bool ct_quantity_find(const char *name, ct_quantity *quantity)
{
    for (ct_quantity each = 0; each < CT_QUANTITY_COUNT; each++) {
        if (strcasecmp(name, ct_quantity_names[each]) == 0) {
            *quantity = each;
            return true;
        }
    }
    return false;
}

int ct_distance_at(int rung)
{
    enum { EACH_UP_TO = 64, PER_DOUBLING = 4 };
    int beyond = rung + 1 - EACH_UP_TO;
    if (beyond <= 0)
        return rung + 1;
    return (EACH_UP_TO + beyond % PER_DOUBLING * EACH_UP_TO / PER_DOUBLING)
           << beyond / PER_DOUBLING;
}

int ct_distances_within(int nodes)
{
    int count = 0;
    while (count < CT_MAX_DISTANCES && ct_distance_at(count) < nodes)
        count++;
    return count;
}

bool ct_method_find(const char *name, ct_method *method)
{
    for (ct_method each = 0; each < CT_METHOD_COUNT; each++) {
        if (strcasecmp(name, ct_method_names[each]) == 0) {
            *method = each;
            return true;
        }
    }
    return false;
}

bool ct_factors_parse(const char *text, ct_factors *factors)
{
    ct_factors read = {0};
    bool differ = false;
    for (char *end = NULL; *(text += strspn(text, SEPARATORS)); text = end) {
        double value = strtod(text, &end);
        if (end == text || !strchr(SEPARATORS, *end) || !(value >= 0 && value <= MOST_FACTOR) ||
            read.count == CT_MAX_FACTORS)
            return false;
        read.values[read.count++] = (float)value;
        differ |= (float)value != read.values[0];
    }
    if (read.count > 0 && !differ && read.values[0] == 0)
        return false;
    *factors = differ ? read : (ct_factors){0};
    return true;
}

void ct_factors_spell(const ct_factors *factors, char text[CT_FACTORS_TEXT_SIZE])
{
    text[0] = '\0';
    for (int i = 0; i < factors->count; i++)
        text += sprintf(text, "%s%.7g", i ? " " : "", (double)factors->values[i]);
}

static double factor_of(const ct_factors *factors, int rank)
{
    return factors->count ? factors->values[rank % factors->count] : 1;
}

/* Rounding the running sum leaves no error over. */
int64_t ct_factors_apply(const ct_factors *factors, int ranks, int64_t mean, int64_t *elements)
{
    double total = 0;
    for (int rank = 0; rank < ranks; rank++)
        total += factor_of(factors, rank);
    double sum = 0;
    int64_t given = 0;
    int64_t largest = 0;
    for (int rank = 0; rank < ranks; rank++) {
        sum += factor_of(factors, rank);
        elements[rank] = llround(sum / total * (double)mean * ranks) - given;
        given += elements[rank];
        largest = elements[rank] > largest ? elements[rank] : largest;
    }
    return largest;
}

/* The median lies below the value at `depth` if at most `depth` fair coins of `count` show heads.
 */
int ct_median_interval_depth(int count, double confidence)
{
    double exactly = ldexp(1, -count);
    double at_most = exactly;
    int depth = 0;
    for (; 2 * at_most <= 1 - confidence; depth++) {
        exactly *= (double)(count - depth) / (depth + 1);
        at_most += exactly;
    }
    return depth - 1;
}

int ct_order_measurements(const void *a, const void *b)
{
    const ct_measurement *left = a;
    const ct_measurement *right = b;
    int order = ct_call_compare(&left->call, &right->call);
    return order ? order : ct_choice_compare(&left->choice, &right->choice);
}

int ct_order_calls(const void *a, const void *b)
{
    return ct_call_compare(a, b);
}

int ct_order_layouts(const void *a, const void *b)
{
    return ct_layout_compare(*(const colltune_layout *)a, *(const colltune_layout *)b);
}

uint64_t ct_size_after(uint64_t bytes)
{
    uint64_t step = bytes < 32 ? 8 : UINT64_C(1) << (62 - __builtin_clzll(bytes));
    return (bytes / step + 1) * step;
}
