/* The lines that pass between the tuner and rank 0 of a probe, through the launcher's standard
 * input and output.
 *
 * Commands, each answered by its replies and then by "done":
 *   layout NODES PPN
 *   style METHOD CONFIDENCE FACTOR...   (for the timings that follow; no factor for even blocks)
 *   time OPERATION BYTES MIN_REPEATS MAX_REPEATS PRECISION SECONDS_EACH
 *        ALGORITHM SEGMENT FANOUT RADIX ...
 *   pair COLLECTIVE BYTES ELEMENT_BYTES FIRST_ROUND ROUNDS ROOT_STRIDE
 *        ALGORITHM SEGMENT FANOUT RADIX ...
 *   pulse
 *   distances   (a sample for each ct_distance_at within the layout's ranks)
 *   test COLLECTIVE TRIALS MOST_RANKS CASES ALGORITHM SEGMENT FANOUT RADIX   (see trials.h)
 * The end of the input ends the probe.
 *
 * Replies, of which the first two make up the greeting:
 *   fact NAME TEXT
 *   algorithm COLLECTIVE NAME ID
 *   sample INDEX SECONDS SPREAD REPEATS right|wrong
 *   interval INDEX LOW_SECONDS HIGH_SECONDS   (after its sample, if a style asks for one)
 *   first INDEX SECONDS   (after its sample: the first call on its new communicator)
 *   round INDEX ROUND SECONDS   (for a pair command)
 *   overlapped INDEX ROUND SECONDS   (the same with computation, for a non-blocking collective)
 *   pulse SECONDS   (a round trip through the layout's ranks; also after time and pair)
 *   trial INDEX right|wrong   (as each ends, in ascending order)
 *   error TEXT */
#ifndef CT_PROTOCOL_H
#define CT_PROTOCOL_H

/* Marks a reply, since launchers add their own lines and prefixes. */
#define CT_REPLY_TAG "@colltune1 "

/* A fact's lines add up. These are sentences for the user: about this launch, and about its
 * timings for as long as they are stored. */
#define CT_FACT_WARNINGS "warnings"
#define CT_FACT_CAVEATS "caveats"

/* A line for each kind among the launch's nodes. A launch on one node names no network. */
#define CT_FACT_PROCESSORS "processors"
#define CT_FACT_NETWORKS "networks"
#define CT_FACT_PARTITION "partition"

/* The probe's first argument. */
#define CT_MODE_SEARCH "search" /* any algorithm can be asked for; settings may follow */
#define CT_MODE_TUNED "tuned"   /* the MPI with the tuning in the directory that follows */

#define CT_OWN_PREFIX "colltune." /* of the names of own algorithms */

/* A call that takes this long needs no warm-up, so its first run is a sample too. */
#define CT_LONG_CALL_S 0.02

enum { CT_MAX_CHOICES = 12, CT_MAX_REPEATS = 1000, CT_MAX_ROUNDS = 16, CT_COMMAND_SIZE = 1536 };

/* The time at each distance is the median of this many. */
enum { CT_DISTANCE_ROUNDS = 9 };

#endif
