#include <stdlib.h>
#define KNOB(name, value)                        \
    __extension__({                              \
        static double v_;                        \
        static int s_;                           \
        if (!s_) {                               \
            const char *e_ = getenv("K_" #name); \
            v_ = e_ ? atof(e_) : (value);        \
            s_ = 1;                              \
        }                                        \
        v_;                                      \
    })
