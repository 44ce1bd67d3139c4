add_library(ct_tuner STATIC
  contest.c coverage.c curves.c decide.c doubt.c grid.c options.c paths.c progress.c ruleset.c
  search.c site.c spans.c thresholds.c tuning.c validation.c values.c
  mpi/adapter.c mpi/openmpi.c mpi/openmpi_algorithms.c mpi/other.c mpi/own.c mpi/smpi.c
  sources/cluster.c sources/links.c sources/live.c sources/probe.c sources/process.c
  sources/recording.c sources/source.c
  verify/gain.c verify/judge.c verify/plan.c verify/run.c verify/verify.c)
target_link_libraries(ct_tuner PUBLIC ct_models ct_db PRIVATE PkgConfig::INIH)
target_compile_definitions(ct_tuner PRIVATE
  CT_BIN_TO_PROGRAMS="../${PROGRAMS_DIR}" CT_BIN_TO_PRESETS="../${PRESETS_DIR}"
  CT_BIN_TO_LIBRARIES="../${LIBRARY_DIR}")

add_executable(colltune
  commands/calibrate.c commands/dry_run.c commands/explain.c commands/explain_call.c
  commands/export.c commands/import.c commands/main.c commands/output.c commands/parameters.c
  commands/run.c commands/select.c commands/summary.c commands/tune.c commands/verify.c)
target_link_libraries(colltune PRIVATE ct_tuner)
target_compile_definitions(colltune PRIVATE CT_VERSION="${PROJECT_VERSION}")
install(TARGETS colltune DESTINATION bin)
