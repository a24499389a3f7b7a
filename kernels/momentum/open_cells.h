// The cut cells through which fluid enters or leaves a solid; src/boundary/open_cells.h has the
// method. All kernels but the last run over a list of OpenCell.
#pragma once

#include "kernels/momentum/open_flow.h"
#include "kernels/momentum/outlets.h"

// The fluid's own velocity out through the patch. The stored ones are means over whole faces.
INLINE double open_cell_speed(const OpenCells *args, const OpenCell *open, Cell cell) {
  double speed = 0;
  FOR_EACH_AXIS(axis) {
    const double apertures = (double)load_single(args->aperture[axis], cell) +
                             (double)load_single(args->aperture[axis], above(cell, axis));
    const double fluxes = (double)load(args->velocity[axis], cell) +
                          (double)load(args->velocity[axis], above(cell, axis));
    speed += apertures > 0 ? open->normal[axis] * fluxes / apertures : 0;
  }
  return speed;
}

// The pressure lies on the line from the inner cell's through that of the outlet, which backflow
// lowers as in outlet_pressure. The mass source becomes whatever continuity needs.
INLINE void outlet_cell_values_cell(const OpenCells *args, Cell entry, int variant) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  if (!open->is_main) return;
  const Cell cell = sweep_cell_at(&args->grid, open->at);
  const double speed = open_cell_speed(args, open, cell);
  const double loss = speed < 0 ? 0.5 * args->backflow_loss * speed * speed : 0;
  const double inner = load(args->pressure, sweep_cell_at(&args->grid, open->inner));
  store(args->pressure, cell,
        (Real)(args->values[entry.index] + open->reach * inner - (1 - open->reach) * loss));
  store(args->mass_source, cell, divergence(args->velocity, cell));
}

// The sums are those of outlet_flows. A small cell's own balance may have either sign, so the flows
// come from its velocity.
INLINE void outlet_cell_flows_cell(const OpenCells *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, open->at);
  const double speed = open_cell_speed(args, open, cell);
  set_outlet_flows(terms, open->area * speed, speed);
}

INLINE void outlet_cell_net_flow_cell(const OpenCells *args, Cell entry, int variant,
                                      Terms *terms) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  terms->sums[0] = open_cell_outflow(args, open, sweep_cell_at(&args->grid, open->at));
}

// The integral of `scalar` over the patch.
INLINE void open_cell_integral_cell(const OpenCells *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  terms->sums[0] = open->area * (double)load(args->scalar, sweep_cell_at(&args->grid, open->at));
}

typedef struct {
  Field field;
  Field outlet_cells; // single
} OutletCellMask;

INLINE void clear_outlet_cells_cell(const OutletCellMask *args, Cell cell, int variant) {
  (void)variant;
  const Real value = load(args->field, cell);
  store(args->field, cell, load_single(args->outlet_cells, cell) < 0 ? 0 : value);
}
