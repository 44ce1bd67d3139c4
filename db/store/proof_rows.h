/* The store's tables of claims, and of what proves them. */
#ifndef CT_STORE_PROOF_ROWS_H
#define CT_STORE_PROOF_ROWS_H

#include "db/store/columns.h"

#define CT_PROOF_TABLES                                                                                                          \
    "CREATE TABLE proofs (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS ", launch INTEGER NOT NULL,"                                  \
    " default_s REAL NOT NULL, tuned_s REAL NOT NULL, " CT_ORIGIN_COLUMNS ");"                                                   \
    "CREATE TABLE claims (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS ", claim INTEGER NOT NULL,"                                   \
    " from_ppn INTEGER NOT NULL, to_ppn INTEGER NOT NULL, from_ranks INTEGER NOT NULL,"                                          \
    " to_ranks INTEGER NOT NULL, from_key INTEGER NOT NULL, to_key INTEGER, " CT_ORIGIN_COLUMNS                                  \
    ");"                                                                                                                         \
    "CREATE TABLE file_checks (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS                                                          \
    ", passed INTEGER NOT NULL, " CT_ORIGIN_COLUMNS ");"                                                                         \
    "CREATE TABLE campaigns (collective TEXT NOT NULL, nodes INTEGER NOT NULL,"                                                  \
    " ppn INTEGER NOT NULL, assumptions INTEGER NOT NULL, workload INTEGER NOT NULL,"                                            \
    " searched INTEGER NOT NULL, settled INTEGER NOT NULL, launch_s REAL NOT NULL, overhead_s REAL NOT NULL, " CT_ORIGIN_COLUMNS \
    ");"

#define CT_OVERLAP_COLUMNS                                                        \
    "ALTER TABLE proofs ADD COLUMN default_overlapped_s REAL NOT NULL DEFAULT 0;" \
    "ALTER TABLE proofs ADD COLUMN tuned_overlapped_s REAL NOT NULL DEFAULT 0;"

extern const ct_row_format ct_pair_rows_of_version_2;
extern const ct_row_format ct_pair_rows, ct_checkpoint_rows, ct_file_check_rows, ct_campaign_rows;
extern const ct_row_format ct_campaign_rows_of_version_2;

#endif
