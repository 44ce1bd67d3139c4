#ifndef CT_OTHER_ADAPTER_H
#define CT_OTHER_ADAPTER_H

#include "tuner/mpi/adapter.h"

extern const ct_adapter ct_other_adapter;

#endif
