/* The hardware that a table was made on, or that a job runs on. */
#ifndef CT_TABLE_HARDWARE_H
#define CT_TABLE_HARDWARE_H

#include <stdbool.h>

enum { CT_MOST_KINDS = 8, CT_KIND_SIZE = 64 };

/* The different descriptions of some nodes, sorted. Most partitions have one. */
typedef struct {
    int count;
    char names[CT_MOST_KINDS][CT_KIND_SIZE];
} ct_kinds;

/* What is left empty is not known, and matches everything. */
typedef struct {
    ct_kinds processors;
    ct_kinds networks;
    char partition[CT_KIND_SIZE]; /* Slurm's; it only decides between tables for like hardware */
} ct_hardware;

/* Copies the first line of `text`, as far as it fits, with '?' for all but plain characters. */
void ct_kind_name(const char *text, char name[CT_KIND_SIZE]);

/* Adds such a name, unless it is empty. Of too many, those that sort first stay. */
void ct_kinds_add(ct_kinds *kinds, const char *text);
bool ct_kinds_equal(const ct_kinds *a, const ct_kinds *b);

/* The result does not depend on the order in which nodes are merged. */
void ct_hardware_merge(ct_hardware *hardware, const ct_hardware *more);

bool ct_hardware_is_named(const ct_hardware *hardware);

/* Partitions count only if both name one. */
bool ct_hardware_is_same(const ct_hardware *a, const ct_hardware *b);

/* How well a table for `made` suits a job: 0 for not at all, and more for a closer match. */
int ct_hardware_fit(const ct_hardware *made, const ct_hardware *job, bool spans_nodes);

typedef struct {
    char text[2 * CT_MOST_KINDS * (CT_KIND_SIZE + 5) + 2 * CT_KIND_SIZE];
} ct_hardware_text;

ct_hardware_text ct_say_kinds(const ct_kinds *kinds);

/* As in "AMD EPYC 7763 (25/1) with Ethernet 25 Gbit/s in partition batch". */
ct_hardware_text ct_say_hardware(const ct_hardware *hardware);

#endif
