// The numerical choices of the transient solver that depend on the kind of geometry. They are made
// once, at set-up. Elsewhere `has_ib` says only whether the immersed-boundary fields exist.
#pragma once

#include "flow/flow.h"

typedef struct {
  // A start from rest may be this many times as fast as the forcing suggests, as it is around
  // solids and at the edges of outlets. The step is shorter by that factor.
  double sudden_start_factor;

  // The largest diffusion number of an automatic step in which a boundary layer starts, or 0 for no
  // limit. The implicit wall friction is only first order in time.
  double first_diffusion_number;

  // Whether the initial velocity and pressure are solved for down to rounding error, so that a
  // fluid at rest stays so. With implicit wall friction the first pressure is only a guess: the
  // solves are then less accurate, and the pressure is solved for again after the first step.
  bool has_exact_start;

  // Whether a passage may be only a few cells wide; see timestep_needs_coupling.
  bool has_narrow_passages;
} TransientTuning;

TransientTuning transient_tuning(const Flow *flow);
