// A V-cycle from zero for the equation in pressure.h, in single precision, over levels that one
// rank has whole and that are so small that launching their sweeps would take far longer than
// running them. Only a GPU has this kernel. It gives the bits of the separate sweeps, but leaves
// the halos stale.
#pragma once

#include "kernels/physics/pressure.h"
#include "kernels/physics/transfer.h"

enum { SMALL_CELLS = 4096, MOST_SMALL_LEVELS = 16 };

typedef struct {
  Sweep sweep; // with PRESSURE_WITH_D_COEFF, if that applies
  PressureRelax relax;
  Field residual;
  bool periodic[AXES];

  TransferSweep down, up; // to the next level and from it, if there is one
} SmallLevel;

typedef struct {
  const SmallLevel *levels; // on the device
  int count;
  int sweeps, bottom_sweeps; // on each visit to a level, and on the last
} SmallCycle;
