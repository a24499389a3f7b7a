// Headers in src/ hold this type of the kernels that sample the surfaces of solids.
#pragma once

#include "base/box.h"

// What one cell or face contributes to a solid's surface.
typedef struct {
  double position[AXES];
  double normal[AXES]; // into the fluid; a cell's area vector, or else of any length, or zero
  double area;         // of the wall, if the sample is a cell's
  double value[AXES];
  double of_wire; // 1 if it belongs to a wire, and else 0; the host sets it
} WallSample;

// The values of a cell's sample. The resistance is (phi_wall - phi) / flux, in turbulent flow
// or at a wire.
enum { SAMPLED_PRESSURE = 0, SAMPLED_Y_PLUS, SAMPLED_SCALAR = 0, SAMPLED_RESISTANCE };
