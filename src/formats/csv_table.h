// A CsvTable is a CSV file to which a run appends rows. Its first column is the step. No function
// is collective.
#pragma once

#include "base/files.h"

typedef struct {
  Path path;
  int columns;           // The file has its old columns first, and then the new ones.
  int *sources;          // Each column takes the value at this index, or is empty for -1.
  Text pending;          // This text is not yet in the file.
  bool has_been_flushed; // The file is untouched until the first flush.
} CsvTable;

// `names` lists the columns of the new rows, separated by commas. An existing file keeps its rows
// up to `last_step`, which get empty cells in any new columns.
Status csv_table_open(CsvTable *csv, const char *path, const char *names, int64_t last_step,
                      Error *error);

void csv_table_add(CsvTable *csv, const double *values);

// The first call replaces the file atomically, and later calls append to it.
Status csv_table_flush(CsvTable *csv, Guard guard, Error *error);

// Waits until the flushed rows are on the disk. Another thread may meanwhile add and flush rows.
Status csv_table_sync(const CsvTable *csv, Error *error);

void csv_table_release(CsvTable *csv);
