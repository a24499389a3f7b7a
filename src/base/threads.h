// A loop over cells on the host, whose planes the threads share.
#pragma once

#include "base/box.h"

#define OPENMP(directive) _Pragma(#directive)

// As FOR_EACH_CELL, for a statement that changes only its own cell.
#define FOR_EACH_CELL_IN_THREADS(at, box, threads)                                                 \
  OPENMP(omp parallel for schedule(dynamic) num_threads(threads))                                  \
  for (int64_t plane = (box).lo[2]; plane < (box).hi[2]; plane++)                                  \
    FOR_EACH_CELL(at, box_with_range((box), 2, plane, plane + 1))
