// A CSV file that grows by a row as a run goes on. Its first column is the step. Not collective.
#pragma once

#include "base/files.h"

typedef struct {
  Path path;
  int columns;   // of the file: its earlier ones, then those that are new
  int *sources;  // for each of them, the place in a row of values, or -1
  Text pending;  // what is not yet in the file
  bool is_begun; // until then, the file is as it was
} CsvTable;

// `names` are the columns of the rows to come, with commas between. The rows that an existing file
// has up to `last_step` are kept, and are empty in columns that are new.
Status csv_table_open(CsvTable *csv, const char *path, const char *names, int64_t last_step,
                      Error *error);

void csv_table_add(CsvTable *csv, const double *values);

// The first call replaces the file in one go. With `durably`, it also waits for the disk.
Status csv_table_flush(CsvTable *csv, bool durably, Error *error);

void csv_table_release(CsvTable *csv);
