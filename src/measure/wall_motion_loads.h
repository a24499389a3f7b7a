// The parts of a surface's loads that follow from the prescribed velocities alone.
#pragma once

#include "flow/flow.h"
#include "grid/row_list.h"

// These add this rank's part to the sums of kernels/measure/surface_loads.h, for each surface. The
// first adds the costly terms that never change, and the second the rest, at the present time. Not
// collective.
void wall_motion_loads_add_constant(Reduction *sums, const Flow *flow);
void wall_motion_loads_add_present(Reduction *sums, const Flow *flow);

// Adds both, for all the parts of case/parts.h.
void wall_motion_loads_add_parts(Reduction *sums, const Flow *flow);

// The wall faces, cut cells and gaps of each surface that have such terms.
typedef struct {
  RowIndex faces, cells, gaps[AXES];
} MotionIndex;

// Not collective.
Status wall_motion_index_create(MotionIndex *index, const Flow *flow, Arena *arena, Error *error);

// Passes the forces among those terms to `add`, one by one, for a solid. Not collective.
typedef void ForceSink(void *sink, const double position[AXES], const double force[AXES]);
void wall_motion_forces(const Flow *flow, const MotionIndex *index, int surface, ForceSink *add,
                        void *sink);
