// How threads find their cells.
#pragma once

#include "kernels/cuda/launches.cuh"

namespace {

// A line is a half row: the cells of one colour in one row, which are consecutive in memory.
__host__ __device__ __forceinline__ int64_t places_in_a_line(const Sweep &sweep) {
  return (sweep.box.hi[0] - sweep.box.lo[0] + 1) / 2;
}

__host__ __device__ __forceinline__ int64_t lines_in_a_plane(const Sweep &sweep) {
  return (sweep.box.hi[1] - sweep.box.lo[1]) * (sweep.colour == COLOUR_BOTH ? 2 : 1);
}

__host__ __device__ __forceinline__ int64_t places_in_a_sweep(const Sweep &sweep) {
  return places_in_a_line(sweep) * lines_in_a_plane(sweep) * (sweep.box.hi[2] - sweep.box.lo[2]);
}

// Returns false if the line is too short to have such a cell.
__device__ __forceinline__ bool find_cell(const Sweep &sweep, int along, int line, int plane,
                                          Cell *cell) {
  const bool both = sweep.colour == COLOUR_BOTH;
  const int row = both ? line >> 1 : line;
  const int64_t y = sweep.box.lo[1] + row, z = sweep.box.lo[2] + plane;
  const int half = both ? line & 1 : static_cast<int>(sweep_half_of(&sweep, sweep.colour, y, z));
  const int first = static_cast<int>(sweep.box.lo[0] - sweep.layout.stored.lo[0]);
  const int place = ((first - half + 1) >> 1) + along;
  *cell = sweep_cell(&sweep, half, place, y, z);
  return 2 * place + half < static_cast<int>(sweep.box.hi[0] - sweep.layout.stored.lo[0]) &&
         row < static_cast<int>(sweep.box.hi[1] - sweep.box.lo[1]);
}

// A cursor is a position among a sweep's places, lines and planes. It advances without dividing.
struct Cursor {
  int along, line, plane;

  __device__ Cursor(const Sweep &sweep, int position) {
    const int places = static_cast<int>(places_in_a_line(sweep)),
              lines = static_cast<int>(lines_in_a_plane(sweep));
    along = position % places, line = position / places % lines, plane = position / places / lines;
  }

  __device__ void advance(const Sweep &sweep, const Cursor &step) {
    const int places = static_cast<int>(places_in_a_line(sweep)),
              lines = static_cast<int>(lines_in_a_plane(sweep));
    along += step.along, line += step.line, plane += step.plane;
    if (along >= places) along -= places, line++;
    if (line >= lines) line -= lines, plane++;
  }
};

} // namespace
