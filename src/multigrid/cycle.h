// The order in which a multigrid cycle visits the levels. The operators come as callbacks.
#pragma once

#include "multigrid/hierarchy.h"

typedef void LevelAction(void *context, int level);

typedef struct {
  LevelAction *descend;      // smooths, and hands the residual to the next level
  LevelAction *solve_bottom; // on the last level
  LevelAction *ascend;       // takes the next level's correction, and smooths
  void *context;
  int bottom;
  int visits[MAX_LEVELS]; // to each level, for each descent from the one above: 0 counts as 1
} Cycle;

void cycle_run(const Cycle *cycle, int top);

// Turns a V-cycle into a W-cycle, which visits a level twice wherever the cell count has fallen
// threefold, so that the work stays bounded. At most `doublings` levels are visited twice.
void cycle_make_w(Cycle *cycle, const Hierarchy *hierarchy, int doublings);
