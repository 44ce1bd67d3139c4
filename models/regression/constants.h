/* Every tunable number of the models, the search and the decisions. docs/constants.md has each one's
 * measured effect. Gains and errors are in log time, where 0.1 is about 10%. */
#ifndef CT_CONSTANTS_H
#define CT_CONSTANTS_H

#define CT_CONSTANTS(X) \
    X(rate_spread, 0.5) \
    X(usual_miss, 0.1) \
    X(unknown_miss, 2.5) \
    X(usual_reach, 5) \
    X(scale_spread, 0.5) \
    X(usual_drift, 0.015) \
    X(machine_spread, 1) \
    X(default_reach, 5) \
    X(default_care, 1) \
    X(default_same, 0.03) \
    X(default_like, 0.4) \
    X(default_share, 0.3) \
    X(margin, 0.01) \
    X(price_of_harm, 0.4) \
    X(least_gain, 3e-4) \
    X(x_scale, 1) X(x_tilt, 0.5) X(x_spill, 0.6) X(x_a, 1) X(x_b, 1) X(x_c, 1) X(x_d, 1) X(x_e, 1) X(x_f,0.3) X(x_i,0.3) X(planning_share,0.05) X(likely,0.6) X(unlikely,0.05) X(x_rule,1) X(x_learn_like,1) X(x_damp,0.5) X(x_steps,12) X(least_batch,12) X(batch_growth,0.06) X(x_n,0.5) X(x_o,0.3)

typedef struct {
#define CT_MEMBER(name, value) double name;
    CT_CONSTANTS(CT_MEMBER)
#undef CT_MEMBER
} ct_constant_table;

/* Only the benchmark that measures their effects writes to these. */
extern ct_constant_table ct_constants;

#endif
