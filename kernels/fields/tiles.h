// A grid that is mostly solid is cut into tiles, and the solvers sweep only those in or near the
// fluid. The tiles follow from global indices, and a back end must run exactly their cells, so the
// same cells are skipped on any ranks and device. Ghost cells go with the nearest cell of the grid.
#pragma once

#include "kernels/sweep.h"

// A colour of a tile's row is one vector of floats on a CPU, and one sector of a GPU's memory.
enum { TILE_WIDTH = 16, TILE_HEIGHT = 4, TILE_DEPTH = 4 };

typedef struct {
  int32_t at[AXES];
} TileCorner;

// A rank's swept tiles, with x running fastest. A layer is the tiles that share their planes. Each
// `first_` array has one more entry than there are layers, and `cells_before` than there are boxes.
struct Tiles {
  int64_t lowest_plane; // of the first layer
  // For a CPU, the tiles are joined into boxes.
  const Box *boxes;
  const int64_t *first_box, *cells_before;
  // For a GPU:
  const int32_t *first_tile;
  const int32_t *first_tile_on_device;
  const TileCorner *corners; // on the device
};

INLINE int64_t tiles_layer_of(const Tiles *tiles, int64_t plane) {
  return (plane - tiles->lowest_plane) / TILE_DEPTH;
}
