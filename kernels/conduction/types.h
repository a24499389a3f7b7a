// Headers in src/ hold these types of the kernels of conjugate heat transfer.
#pragma once

#include "kernels/sweep.h"

// A cell has one value for its fluid, and one for its conducting solid.
enum { IN_FLUID, IN_SOLID, MEDIA };

typedef struct {
  Field of[MEDIA];
} MediaFields;

// All but the conductances are per unit volume of a whole cell. Both media are measured by the
// fluid's conductivity and heat capacity.
typedef struct {
  Field conductance[MEDIA][AXES], solid_fraction; // single; the last is 1 - the fluid's fraction
  Field capacity;                                 // of the solid
  Field sink[MEDIA];
  Field link;               // between the cell's fluid and its own solid
  Field cross[AXES][SIDES]; // between its fluid and the solid of the next cell
} ConjugateCoeffs;

// The factors on the terms of kernels/conduction/system.h.
typedef struct {
  double inertia[MEDIA], diffusivity[MEDIA], links;
} ConjugateWeights;

// What kernels/conduction/shifts.h adds to a cell's values.
typedef struct {
  Field to_centre[MEDIA];
  Field along_wall; // to the solid's value, less that to the fluid's
} Shifts;

// One neighbour's part in them, per unit of its excess over the cell's value.
typedef struct {
  int64_t element;
  float to_centre, along_wall;
} ShiftTerm;

// The terms of a medium run from firsts[medium] up to firsts[medium + 1].
typedef struct {
  int64_t element, firsts[MEDIA + 1];
} ShiftedCell;

// A cell of a solid or of a group of cells, with a weight that its list defines.
typedef struct {
  int32_t at[AXES];
  double weight;
} SolidCell;
