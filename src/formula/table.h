// A function that is given by rows of two numbers, and is linear between them. Beyond its first and
// last row it keeps their values, or repeats. Two rows with one argument make a jump, at which the
// second one holds.
#pragma once

#include "base/arena.h"
#include "base/interval.h"
#include "base/span.h"

typedef struct {
  double argument, value;
} TableRow;

typedef struct {
  const char *name;
  const char *file;
  int is_periodic; // as the key's choice is stored

  const TableRow *rows; // at least two, in rising order; NULL if the file was refused
  int64_t count;

  // The rows at which it bends or jumps, with the first and the last. In a long table, bends that
  // hardly show are left out.
  TableRow *corners;
  int64_t corner_count;
  Interval values, slopes;
  bool jumps;
} Table;

// Returns NULL if none has the name.
const Table *table_named(const Table *tables, int count, Span name);

// Completes a table whose rows are set.
Status table_prepare(Table *table, Arena *arena, Error *error);

INLINE Interval table_range(const Table *table) {
  return (Interval){table->rows[0].argument, table->rows[table->count - 1].argument};
}

double table_value(const Table *table, double argument);

typedef struct {
  Interval value, slope;
  bool has_corner;
  uint64_t piece; // names the stretch between two corners in which the arguments begin
} TableBounds;

TableBounds table_bounds(const Table *table, Interval arguments);
