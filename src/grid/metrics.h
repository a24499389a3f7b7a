// The tables of lengths that kernels read; kernels/sweep.h says what each row means.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"
#include "kernels/device.h"
#include "kernels/sweep.h"

// Puts one axis's table on the device, in both precisions.
Status metrics_create(Metrics metrics[PRECISIONS], int axis, const GridAxis *nodes,
                      const bool no_slip[SIDES], const Layout *layout, Device *device,
                      Error *error);
