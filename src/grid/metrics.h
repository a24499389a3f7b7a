// The metric tables: for each axis, the cell widths, distances and interpolation weights that
// kernels read. kernels/sweep.h defines the rows.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"
#include "kernels/device.h"
#include "kernels/sweep.h"

// The boundary types at the two ends of an axis. All members are false if it is periodic.
typedef struct {
  bool no_slip[SIDES]; // whether the tangential velocity is Dirichlet on the whole face
  bool is_open[SIDES]; // whether any part of the face is an outlet, where the pressure is Dirichlet
  // Whether QUICK falls back to upwind for tangential velocities that leave through the boundary.
  // Convecting the boundary value there would cause wiggles.
  bool upwinds_outflow;
} AxisEnds;

// Puts one axis's table on the device, in both precisions.
Status metrics_create(Metrics metrics[PRECISIONS], int axis, const GridAxis *nodes,
                      const AxisEnds *ends, const Layout *layout, Device *device, Error *error);

// Computes all rows' entries for one index.
void metrics_describe(const GridAxis *axis, const AxisEnds *ends, int64_t at,
                      double entry[METRIC_ROWS]);
