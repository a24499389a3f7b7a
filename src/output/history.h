// The rows of history.csv, which every rank keeps so that checkpoints can hold them.
#pragma once

#include "flow/report.h"
#include "measure/totals.h"

typedef struct {
  const char **names;
  int columns;
  int64_t rows, capacity;
  double *values; // row after row; the first column is the step
} History;

// The names last as long as the arena.
Status history_create(History *history, const Case *spec, Arena *arena, Error *error);

// Makes room for one more row, and points at it.
Status history_extend(History *history, double **row, Error *error);

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const Report *report, Error *error);

void history_drop_after(History *history, int64_t step);
void history_release(History *history);
