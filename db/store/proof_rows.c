#include "db/store/proof_rows.h"

static void put_pair(ct_cursor *c, const void *item)
{
    const ct_pair *pair = item;
    ct_put_call(c, &pair->call);
    ct_put_choice(c, &pair->choice);
    ct_put_int(c, pair->launch);
    ct_put_real(c, pair->default_s);
    ct_put_real(c, pair->tuned_s);
    ct_put_real(c, pair->at_s);
    ct_put_real(c, pair->default_overlapped_s);
    ct_put_real(c, pair->tuned_overlapped_s);
}

static bool get_pair(ct_cursor *c, ct_records *records)
{
    ct_pair p = {0};
    bool sound = ct_get_call(c, &p.call) && ct_get_choice(c, &p.choice) &&
                 ct_get_int(c, 1, &p.launch) && ct_get_real(c, 1e-15, &p.default_s) &&
                 ct_get_real(c, 1e-15, &p.tuned_s) && ct_get_real(c, 0, &p.at_s) &&
                 ct_get_real(c, 0, &p.default_overlapped_s) &&
                 ct_get_real(c, 0, &p.tuned_overlapped_s) &&
                 (p.default_overlapped_s > 0) == (p.tuned_overlapped_s > 0);
    CT_APPEND(records->pairs, p);
    return sound;
}

#define PAIR CT_CALL ", " CT_CHOICE ", launch, default_s, tuned_s, at"

const ct_row_format ct_pair_rows = {"proofs", PAIR ", default_overlapped_s, tuned_overlapped_s",
                                    put_pair, get_pair, NULL};
const ct_row_format ct_pair_rows_of_version_2 = {"proofs", PAIR ", 0, 0", NULL, get_pair, NULL};

static void put_checkpoint(ct_cursor *c, const void *item)
{
    const ct_checkpoint *row = item;
    const ct_region *r = &row->region;
    ct_put_call(c, &row->call);
    ct_put_choice(c, &row->choice);
    const int numbers[] = {row->claim, r->from_ppn, r->to_ppn, r->from_ranks, r->to_ranks};
    for (size_t i = 0; i < CT_LENGTH(numbers); i++)
        ct_put_int(c, numbers[i]);
    ct_put_int(c, (sqlite3_int64)r->from_key);
    if (r->to_key == UINT64_MAX)
        sqlite3_bind_null(c->statement, ++c->column);
    else
        ct_put_int(c, (sqlite3_int64)r->to_key);
}

static bool get_checkpoint(ct_cursor *c, ct_records *records)
{
    ct_checkpoint row = {0};
    ct_region *r = &row.region;
    bool sound = ct_get_call(c, &row.call) && ct_get_choice(c, &row.choice) &&
                 ct_get_int(c, 1, &row.claim) && ct_get_int(c, 1, &r->from_ppn) &&
                 ct_get_int(c, r->from_ppn, &r->to_ppn) && ct_get_int(c, 1, &r->from_ranks) &&
                 ct_get_int(c, r->from_ranks, &r->to_ranks);
    r->from_key = (uint64_t)sqlite3_column_int64(c->statement, c->column++);
    r->to_key = sqlite3_column_type(c->statement, c->column) == SQLITE_NULL
                    ? UINT64_MAX
                    : (uint64_t)sqlite3_column_int64(c->statement, c->column);
    CT_APPEND(records->checkpoints, row);
    return sound && r->from_key <= r->to_key && r->to_ppn <= CT_MAX_RANKS &&
           r->to_ranks <= CT_MAX_RANKS;
}

const ct_row_format ct_checkpoint_rows = {
    "claims",
    CT_CALL ", " CT_CHOICE ", claim, from_ppn, to_ppn, from_ranks, to_ranks, from_key, to_key",
    put_checkpoint, get_checkpoint, NULL};

static bool get_flag(ct_cursor *c, bool *flag)
{
    int number = 0;
    bool sound = ct_get_int(c, 0, &number) && number <= 1;
    *flag = number == 1;
    return sound;
}

static void put_file_check(ct_cursor *c, const void *item)
{
    const ct_file_check *check = item;
    ct_put_call(c, &check->call);
    ct_put_choice(c, &check->choice);
    ct_put_int(c, check->passed);
}

static bool get_file_check(ct_cursor *c, ct_records *records)
{
    ct_file_check check = {0};
    bool sound = ct_get_call(c, &check.call) && ct_get_choice(c, &check.choice) &&
                 get_flag(c, &check.passed);
    CT_APPEND(records->file_checks, check);
    return sound;
}

const ct_row_format ct_file_check_rows = {"file_checks", CT_CALL ", " CT_CHOICE ", passed",
                                          put_file_check, get_file_check, NULL};

static void put_campaign(ct_cursor *c, const void *item)
{
    const ct_campaign_record *campaign = item;
    ct_put_text(c, ct_collectives[campaign->collective].name);
    const int numbers[] = {campaign->allocation.nodes, campaign->allocation.ppn,
                           campaign->assumptions,      campaign->workload,
                           campaign->searched,         campaign->settled};
    for (size_t i = 0; i < CT_LENGTH(numbers); i++)
        ct_put_int(c, numbers[i]);
    ct_put_real(c, campaign->launch_s);
    ct_put_real(c, campaign->overhead_s);
}

static bool get_campaign(ct_cursor *c, ct_records *records)
{
    ct_campaign_record r = {0};
    bool sound = colltune_collective_find(ct_get_text(c), &r.collective) &&
                 ct_get_int(c, 1, &r.allocation.nodes) && ct_get_int(c, 1, &r.allocation.ppn) &&
                 ct_get_int(c, 0, &r.assumptions) && ct_get_int(c, 0, &r.workload) &&
                 get_flag(c, &r.searched) && get_flag(c, &r.settled) &&
                 ct_get_real(c, 0, &r.launch_s) && ct_get_real(c, 0, &r.overhead_s);
    CT_APPEND(records->campaigns, r);
    return sound && (int64_t)r.allocation.nodes * r.allocation.ppn <= CT_MAX_RANKS;
}

#define CAMPAIGN \
    "collective, nodes, ppn, assumptions, workload, searched, settled, launch_s, overhead_s"

/* A campaign cannot have tried what later imports suggest. */
#define NOT_BEFORE_AN_IMPORT(timings)                                                                      \
    "rowid NOT IN (SELECT c.rowid FROM campaigns c JOIN (SELECT collective, max(run) AS run FROM " timings \
    " JOIN runs ON run = id WHERE source != 'probe' GROUP BY collective) imported"                         \
    " USING (collective) WHERE imported.run > c.run)"

const ct_row_format ct_campaign_rows = {
    "campaigns", CAMPAIGN, put_campaign, get_campaign,
    NOT_BEFORE_AN_IMPORT(
        "(SELECT collective, run FROM measurements UNION ALL SELECT collective, run FROM benchmarks)")};

const ct_row_format ct_campaign_rows_of_version_2 = {"campaigns", CAMPAIGN, NULL, get_campaign,
                                                     NOT_BEFORE_AN_IMPORT("measurements")};
