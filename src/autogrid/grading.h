// Places the nodes of one axis: cells of one width in the fine zones, which grow away from them,
// with nodes on given lines. It uses only + - * / and base/elementary.h, so the nodes have the same
// bits on any machine.
#pragma once

#include "base/arena.h"
#include "base/interval.h"
#include "base/list.h"
#include "grid/grid.h"

// A coordinate that should be a node. Of two that are too close, the one of more weight is kept.
typedef struct {
  double at, weight;
  double least_gap; // from any line of more weight
} GridLine;

typedef LIST_OF(GridLine) GridLines;

typedef struct {
  Interval range;
  bool is_periodic;
  double width;            // of the cells in the zones
  double growth[SIDES];    // the logarithm of the ratio by which cells grow towards each side
  LIST_OF(Interval) zones; // in any order; at least one reaches into the range
  GridLines lines;         // in any order

  LIST_OF(struct Knot) knots;
} Grading;

// Gives the number of cells, which may be too large for an integer.
Status grading_plan(Grading *grading, double *cells, Error *error);

// Whether the planned cells are all equal.
bool grading_is_uniform(const Grading *grading);

// Fills one node more than there are planned cells.
void grading_place_nodes(const Grading *grading, double *nodes);

void grading_release(Grading *grading);
