// V-cycles for a linear equation whose operator comes as callbacks. All but the first function are
// collective, and leave the unknown's halo current.
#pragma once

#include "multigrid/blockage.h"

typedef struct LinearFields {
  Field right, unknown;
  Field residual; // single
} LinearFields;

// They are zero beyond walls, which sweeps read but never write.
LinearFields linear_fields(const Level *level, Precision precision);

typedef struct Linear {
  const Hierarchy *hierarchy;
  const LinearFields *fields; // for each level
  int staggered;
  int bottom;
  // A half-sweep; for COLOUR_BOTH, the red one from an unknown of zero.
  void (*relax)(const struct Linear *linear, int level, Colour colour);
  void (*find_residual)(const struct Linear *linear, int level);
  const void *coefficients;
  const Blockage *blockage; // or NULL
} Linear;

void linear_smooth(const Linear *linear, int level, int sweeps, bool from_zero);
void linear_cycle(const Linear *linear, int level, bool from_zero);
