// The order in which a V- or W-cycle visits the levels. The operations on a level are callbacks.
#pragma once

#include "multigrid/hierarchy.h"

typedef void LevelAction(void *context, int level);

typedef struct {
  LevelAction *descend;      // smooths, and restricts the residual to the next coarser level
  LevelAction *solve_bottom; // solves on the coarsest level
  LevelAction *ascend;       // prolongs the coarser level's correction, and smooths
  void *context;
  int bottom;             // the coarsest level that is used
  int visits[MAX_LEVELS]; // the cycle index of each level: 2 for a W-cycle; 0 counts as 1
} Cycle;

void cycle_run(const Cycle *cycle, int top);

// Turns a V-cycle into a W-cycle. A level is visited twice wherever the cell count has fallen
// threefold, so that the work stays bounded; at most `doublings` levels are.
void cycle_make_w(Cycle *cycle, const Hierarchy *hierarchy, int doublings);
