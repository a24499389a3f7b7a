// The tables of lengths that kernels read; kernels/sweep.h says what each row means.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"
#include "kernels/device.h"
#include "kernels/sweep.h"

// The two faces of the box on one axis. All is false if it is periodic.
typedef struct {
  bool no_slip[SIDES]; // whether all of the face drags the fluid along
  bool is_open[SIDES]; // whether any of it is an outlet, where the pressure is given
  // Whether QUICK lets fluid leave with the upstream velocity. The face's own would start wiggles.
  bool upwinds_outflow;
} AxisEnds;

// Puts one axis's table on the device, in both precisions.
Status metrics_create(Metrics metrics[PRECISIONS], int axis, const GridAxis *nodes,
                      const AxisEnds *ends, const Layout *layout, Device *device, Error *error);

// One column of the tables.
void metrics_describe(const GridAxis *axis, const AxisEnds *ends, int64_t at,
                      double entry[METRIC_ROWS]);
