/* Every tunable number of the models, the search and the decisions. docs/constants.md has each
 * one's measured effect. Gains and errors are in log time, where 0.1 is about 10%. */
#ifndef CT_CONSTANTS_H
#define CT_CONSTANTS_H

/* clang-format off */
#define CT_CONSTANTS(X)                                                                            \
    /* Priors, which timings overrule. Distances are in doublings. */                              \
    X(rate_spread, 0.8)        /* of a machine's rate, and of an algorithm's own around that */    \
    X(usual_miss, 0.1)         /* of a refitted formula, for each kind of error */                 \
    X(least_error, 0.02)       /* between things that should be equal */                           \
    X(unknown_miss, 2.5)       /* how much further off an algorithm with no formula is */          \
    X(usual_reach, 8)          /* the distance over which errors stay alike */                     \
    X(scale_spread, 0.5)       /* how far a machine may differ in the scales above, in log */      \
    X(outlier_limit, 10)       /* how many times its stated noise a disturbed timing may have */   \
    X(most_amplitude, 20)      /* of one algorithm's variances, over the usual ones */             \
    X(default_reach, 12)       /* the distance between the default's thresholds */                 \
    X(default_care, 1.2)       /* the lag that makes it e times less likely to pick an algorithm */\
    X(default_like, 0.6)       /* how far it is from an algorithm that it only resembles */        \
    X(widening, 1.6)           /* of a stated variance, for the shared part being estimated too */ \
    /* The loss. */                                                                                \
    X(margin, 0.01)            /* what leaving the default, and each threshold, must gain */       \
    X(loss_aversion, 1)        /* how much more a slowdown counts than a gain */                   \
    X(tolerated_risk, 0.05)    /* the chance of harm, for calls that no proof will cover */        \
    X(proof_price, 0.15)       /* what a rule must gain besides, if it has to be proved */         \
    X(whole_weight, 12)        /* of a call on the whole allocation */                             \
    X(partial_weight, 0.5)     /* of a call on part of each node */                                \
    X(application_weight, 200) /* of a workload's calls together */                                \
    X(background_weight, 0.1)  /* of any other call, beside a workload */                          \
    /* The search. */                                                                              \
    X(least_gain, 3e-4)        /* that a timing must promise */                                    \
    X(default_spillover, 0.15) /* what comes true of a default timing's promise elsewhere */       \
    X(least_batch, 6)          /* timings between two fits */                                      \
    X(batch_growth, 0.06)      /* the same, as a share of the timings so far */                    \
    X(batch_budget, 0.1)       /* of the time left, at most, between two fits */                   \
    X(steady_spread, 0.25)     /* up to which an earlier timing is not taken again */              \
    X(planning_share, 0.05)    /* of a live budget, for fitting and deciding */                    \
    X(round_share, 0.4)        /* of the time left, for each of the first rounds */                \
    X(search_share, 0.6)       /* of a round, at most; proofs get the rest */                      \
    X(confirming_share, 0.3)   /* of a search, for timing what its rules put at risk */
/* clang-format on */

typedef struct {
#define CT_MEMBER(name, value) double name;
    CT_CONSTANTS(CT_MEMBER)
#undef CT_MEMBER
} ct_constant_table;

/* Only the benchmark that measures their effects writes to these. */
extern ct_constant_table ct_constants;

#endif
