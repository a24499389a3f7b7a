// How threads find their cells.
#pragma once

#include "kernels/cuda/launches.cuh"

namespace {

// A line is a half row: the cells of one colour in one row, which are consecutive in memory.
__host__ __device__ __forceinline__ int64_t places_in_a_line(const Sweep &sweep) {
  return (sweep.box.hi[0] - sweep.box.lo[0] + 1) / 2;
}

__host__ __device__ __forceinline__ int lines_in_a_row(const Sweep &sweep) {
  return sweep.colour == COLOUR_BOTH ? 2 : 1;
}

__host__ __device__ __forceinline__ int64_t lines_in_a_plane(const Sweep &sweep) {
  return (sweep.box.hi[1] - sweep.box.lo[1]) * lines_in_a_row(sweep);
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

// find_cell refuses this position in any line.
constexpr int NOWHERE = 1 << 29;

// Turns a place and a line of a tile into those of the sweep. A sweep of one colour must begin at
// an even x, or be one cell wide, since its cells would else change their tile from plane to plane.
__device__ __forceinline__ void leave_tile(const Sweep &sweep, const TileCorner *corner, int *along,
                                           int *line) {
  const int x = __ldg(&corner->at[0]) - static_cast<int>(sweep.box.lo[0]);
  const int y = __ldg(&corner->at[1]) - static_cast<int>(sweep.box.lo[1]);
  const int first = static_cast<int>(sweep.box.lo[0] - sweep.layout.stored.lo[0]);
  const int lag = sweep.colour == COLOUR_BOTH ? (*line - first) & 1 : 0;
  *along = *along % TILE_PLACES + ((x + 1 - lag) >> 1);
  *line += y * lines_in_a_row(sweep);
  if (*along < 0 || *line < 0) *along = NOWHERE;
}

// The places in a line, the lines in a plane, and the planes that a reduction goes through. Tiles
// are taken as a stack of groups, each as wide as a warp.
struct Extents {
  int places, lines, planes;
};

__host__ __device__ __forceinline__ Extents extents_of(const Sweep &sweep, const TileList &tiles) {
  if (tiles.corners)
    return {WARP, TILE_HEIGHT * lines_in_a_row(sweep),
            (tiles.end - tiles.first + TILES_IN_A_WARP - 1) / TILES_IN_A_WARP * TILE_DEPTH};
  return {static_cast<int>(places_in_a_line(sweep)), static_cast<int>(lines_in_a_plane(sweep)),
          static_cast<int>(box_extent(sweep.box, 2))};
}

// A cursor is a position within such extents. It advances without dividing.
struct Cursor {
  int along, line, plane;

  __device__ Cursor(const Extents &extents, int position) {
    const int places = extents.places, lines = extents.lines;
    along = position % places, line = position / places % lines, plane = position / places / lines;
  }

  __device__ void advance(const Extents &extents, const Cursor &step) {
    along += step.along, line += step.line, plane += step.plane;
    if (along >= extents.places) along -= extents.places, line++;
    if (line >= extents.lines) line -= extents.lines, plane++;
  }
};

__device__ __forceinline__ bool find_cell(const Sweep &sweep, const TileList &tiles, Cursor at,
                                          Cell *cell) {
  if (tiles.corners) {
    const int tile = tiles.first + at.plane / TILE_DEPTH * TILES_IN_A_WARP + at.along / TILE_PLACES;
    if (tile >= tiles.end) return false;
    leave_tile(sweep, &tiles.corners[tile], &at.along, &at.line);
    at.plane = at.plane % TILE_DEPTH + __ldg(&tiles.corners[tile].at[2]) -
               static_cast<int>(sweep.box.lo[2]);
    if (at.plane < 0) return false;
  }
  return find_cell(sweep, at.along, at.line, at.plane, cell) &&
         at.plane < static_cast<int>(box_extent(sweep.box, 2));
}

} // namespace
