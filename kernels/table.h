// The rows of a kernel table. Each folder of kernels has a table.h, which a source includes in
// order to launch them. These rows
//
//   SWEEP(name, Arguments, loop, forms...);
//   REDUCTION(name, Arguments, loop, sums, maxima, forms...);
//
// declare launch_NAME, which queues the sweep, and reduce_NAME, which waits for this rank's part.
// The Makefile also compiles each table through launchers.c, cpu/group.c and cuda/group.cu, which
// give the rows other meanings.
//
// Kernel NAME is the function NAME_cell. Of any field that it writes, it may read only its own cell
// or, in a sweep over one colour, cells of the other colour and the halo.
//
// `loop` says how a CPU runs it:
//   HOT    vectorised.
//   PADDED vectorised in less code, for a reduction that writes no field: see cpu/rows.h.
//   COLD   not vectorised, which suits set-up, output, and lists with branches.
//   TUNED  by NAME_rows in cpu/FOLDER.h.
//
// `forms` are the variants that are compiled. Launching any other makes the device fail.
#pragma once

#include "kernels/device.h"
#include "kernels/reduction.h"
#include "kernels/sweep.h"
#include "kernels/variant.h"

#ifndef SWEEP
#define SWEEP(name, Arguments, ...)                                                                \
  void launch_##name(Device *device, Sweep sweep, const Arguments *arguments)
#define REDUCTION(name, Arguments, ...)                                                            \
  Reduction reduce_##name(Device *device, Sweep sweep, const Arguments *arguments)
#endif

// These shorten lists of forms.
#define EACH_AXIS(flags) ON_AXIS(0) | (flags), ON_AXIS(1) | (flags), ON_AXIS(2) | (flags)
#define EACH_SCHEME(flags)                                                                         \
  BY_SCHEME(SCHEME_BLENDED) | (flags), BY_SCHEME(SCHEME_QUICK) | (flags),                          \
      BY_SCHEME(SCHEME_VAN_LEER) | (flags)
