// Reads results from a simulation by name, in the case's units. An unknown name is bad input.
#pragma once

#include "run/simulation.h"

// This rank's part of a field, on the host.
typedef struct {
  Box box;       // global indices
  int staggered; // the axis on whose faces the values lie, or NO_AXIS for the cell centres
  int components;
  double *values; // x runs fastest, and the components of a point lie side by side
} HostField;

// Reads any field that `[output] fields` can name, or the variable of any transport equation, at
// the cell centres. "u", "v" and "w" give a velocity component on its faces, and "p" is short for
// "pressure". The arena holds the values. Not collective.
Status results_read_field(Simulation *simulation, const char *name, HostField *field, Arena *arena,
                          Error *error);

// Measures the load on a boundary or a solid. Collective.
Status results_read_load(const Simulation *simulation, const char *surface, Load *load,
                         Error *error);
