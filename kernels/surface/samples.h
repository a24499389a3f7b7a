// These kernels store, one by one, the terms that the loads and the scalars' flows add up. Each
// runs over a stretch of the list of the kernel that it wraps. Forces are per unit density.
#pragma once

#include "kernels/measure/derived_fields.h"
#include "kernels/measure/surface_loads.h"
#include "kernels/momentum/thin_parts.h"
#include "kernels/scalar/boundaries.h"
#include "kernels/surface/types.h"
#include "kernels/turbulence/eddy_diffusion.h"
#include "kernels/viscous/momentum.h"

typedef struct {
  int64_t first; // the entry of the list that the first sample belongs to
  WallSample *samples;
} Stretch;

INLINE Cell entry_of(Stretch stretch, Cell place) {
  place.index += (Index)stretch.first;
  return place;
}

INLINE WallSample *blank_sample(Stretch stretch, Cell place, Cell cell, int staggered) {
  WallSample *sample = &stretch.samples[place.index];
  cell_position(cell, staggered, sample->position);
  FOR_EACH_AXIS(axis) sample->normal[axis] = sample->value[axis] = 0;
  sample->area = sample->of_wire = 0;
  return sample;
}

typedef struct {
  Stretch stretch;
  SurfaceLoads loads;
} SampleFaces;

INLINE void sample_faces_cell(const SampleFaces *args, Cell place, int variant) {
  const Cell entry = entry_of(args->stretch, place);
  const ImmersedFace face = ((const ImmersedFace *)args->loads.list)[entry.index];
  WallSample *sample =
      blank_sample(args->stretch, place, sweep_cell_at(&args->loads.grid, face.at), face.axis);
  Terms terms;
  face_loads_cell(&args->loads, entry, variant, &terms);
  FOR_EACH_AXIS(axis) sample->value[axis] = terms.sums[LOAD_FORCE + axis];
}

typedef struct {
  Stretch stretch;
  CutWallDrag drag;
} SampleDrag;

INLINE void sample_drag_cell(const SampleDrag *args, Cell place, int variant) {
  const Cell entry = entry_of(args->stretch, place);
  const DragShare share = args->drag.shares[entry.index];
  WallSample *sample =
      blank_sample(args->stretch, place, sweep_cell_at(&args->drag.grid, share.at), share.axis);
  Terms terms;
  drag_loads_cell(&args->drag, entry, variant, &terms);
  FOR_EACH_AXIS(axis) sample->value[axis] = terms.sums[axis];
}

typedef struct {
  Stretch stretch;
  RenewedDrags drags;
} SampleRenewed;

INLINE void sample_renewed_cell(const SampleRenewed *args, Cell place, int variant) {
  const Cell entry = entry_of(args->stretch, place);
  const Cell cell = sweep_cell_at(&args->drags.grid, args->drags.faces[entry.index].at);
  WallSample *sample = blank_sample(args->stretch, place, cell, args->drags.axis);
  Terms terms;
  renewed_loads_cell(&args->drags, entry, variant, &terms);
  FOR_EACH_AXIS(axis) sample->value[axis] = terms.sums[axis];
}

typedef struct {
  Stretch stretch;
  ScalarBoundary boundary;
} SampleFlows;

// The first value is the flow into the fluid.
INLINE void sample_flows_cell(const SampleFlows *args, Cell place, int variant) {
  const Cell entry = entry_of(args->stretch, place);
  const Cell cell = sweep_cell_at(&args->boundary.grid, args->boundary.list[entry.index].at);
  Terms terms;
  scalar_flows_cell(&args->boundary, entry, variant, &terms);
  blank_sample(args->stretch, place, cell, NO_AXIS)->value[0] = -terms.sums[0];
}

typedef struct {
  Stretch stretch;
  SurfaceLoads loads; // with a list of WallElements
  Offset offset;      // of the pressure or the scalar
  // Only `value`, for a scalar, and what wall_resistance reads.
  WallTransfer transfer;
  int64_t layer_count; // of the cells in `transfer`, or 0 without a law of the wall
} SampleCells;

// Returns the cell's index in the wall layer, or -1. The layer is listed with x running fastest.
INLINE int64_t layer_index_of(const SampleCells *args, const int32_t at[AXES]) {
  int64_t low = 0, high = args->layer_count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const int32_t *other = args->transfer.cells[middle].at;
    const int axis = at[2] != other[2] ? 2 : at[1] != other[1];
    if (at[axis] == other[axis]) return middle;
    if (at[axis] < other[axis])
      high = middle;
    else
      low = middle + 1;
  }
  return -1;
}

INLINE WallSample *cell_sample(const SampleCells *args, Cell place, WallElement element) {
  WallSample *sample =
      blank_sample(args->stretch, place, sweep_cell_at(&args->loads.grid, element.at), NO_AXIS);
  FOR_EACH_AXIS(axis) sample->normal[axis] = -element.normal[axis];
  sample->area = element.area;
  return sample;
}

INLINE void sample_pressure_cell(const SampleCells *args, Cell place, int variant) {
  const Cell entry = entry_of(args->stretch, place);
  const WallElement element = ((const WallElement *)args->loads.list)[entry.index];
  const Cell cell = sweep_cell_at(&args->loads.grid, element.at);
  WallSample *sample = cell_sample(args, place, element);
  Terms terms;
  cell_loads_cell(&args->loads, entry, variant, &terms);
  sample->value[SAMPLED_PRESSURE] =
      offset_at(&args->offset, cell) + (element.area > 0
                                            ? terms.sums[LOAD_PRESSURE] / element.area
                                            : (double)load(args->loads.equation.pressure, cell));
  const int64_t index = layer_index_of(args, element.at);
  if (index < 0) return;
  sample->value[SAMPLED_Y_PLUS] = args->transfer.states[index].friction_velocity *
                                  (double)args->transfer.cells[index].half_cell /
                                  args->transfer.viscosity;
}

INLINE void sample_velocity_cell(const SampleCells *args, Cell place, int variant) {
  (void)variant;
  const WallElement element =
      ((const WallElement *)args->loads.list)[entry_of(args->stretch, place).index];
  const Cell cell = sweep_cell_at(&args->loads.grid, element.at);
  WallSample *sample = cell_sample(args, place, element);
  FOR_EACH_AXIS(axis)
    sample->value[axis] = centred_velocity(args->loads.equation.velocity, axis, cell);
}

INLINE void sample_scalar_cell(const SampleCells *args, Cell place, int variant) {
  (void)variant;
  const WallElement element =
      ((const WallElement *)args->loads.list)[entry_of(args->stretch, place).index];
  const Cell cell = sweep_cell_at(&args->loads.grid, element.at);
  WallSample *sample = cell_sample(args, place, element);
  sample->value[SAMPLED_SCALAR] = args->offset.value + (double)load(args->transfer.value, cell);
  if (args->layer_count == 0) return;
  WallLink link;
  link.contact = 0;
  link.layer_cell = layer_index_of(args, element.at);
  link.area = link.distance = 0;
  link.roughness =
      link.layer_cell < 0 ? 0 : (double)args->transfer.cells[link.layer_cell].roughness;
  sample->value[SAMPLED_RESISTANCE] = wall_resistance(&args->transfer, &link, cell);
}
