add_library(ct_db STATIC
  atomic.c benchmark_output.c csv.c lines.c measurement_csv.c records.c store.c table_json.c)
target_link_libraries(ct_db PUBLIC ct_base PRIVATE SQLite::SQLite3)
