#include "models/regression/constants.h"

#define VALUE(name, value) value,
ct_constant_table ct_constants = {CT_CONSTANTS(VALUE)};
