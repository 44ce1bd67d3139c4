add_library(ct_models STATIC
  algorithm.c blocks.c cost.c drift.c exchanges.c machine.c model.c piecewise.c refit.c residual.c standard.c
  trees.c)
target_link_libraries(ct_models PUBLIC ct_base PRIVATE PkgConfig::LAPACKE PkgConfig::CMINPACK)
