#include "grid/tiling.h"

#include "base/list.h"

static const int64_t TILE_CELLS[AXES] = {TILE_WIDTH, TILE_HEIGHT, TILE_DEPTH};

typedef struct {
  const SweptCells *swept;
  const Grid *grid;
  Box range; // of the tiles' indices
  LIST_OF(Box) boxes;
  LIST_OF(TileCorner) corners;
  int64_t *open_box; // for each tile of a row, the latest box that begins there, plus 1
} Tiling;

Status swept_cells_create(SweptCells **swept, const Grid *finest, Arena *arena, Error *error) {
  TRY_ALLOC(arena, *swept, 1, error);
  **swept = (SweptCells){.map.whole = grid_box(finest), .finest = *finest};
  for (int axis = 0; axis < AXES; axis++)
    (*swept)->map.periodic[axis] = finest->axis[axis].periodic;
  return fluid_map_allocate(&(*swept)->map, arena, error);
}

static int64_t tile_of(int64_t cell, int axis) {
  return (cell - wrap_int(cell, TILE_CELLS[axis])) / TILE_CELLS[axis];
}

// The finest grid's node at a node of a coarser one, which may lie beyond the grid.
static int64_t finest_node(const GridAxis *finest, const GridAxis *coarse, int64_t node) {
  const int64_t inside = wrap_int(node, coarse->cells);
  return axis_cell_at(finest, coarse->nodes[inside]) +
         (node - inside) / coarse->cells * finest->cells;
}

// The map includes the margin that the finest level's stencils need. A coarser level adds a cell.
static bool is_swept(const SweptCells *swept, const Grid *grid, const int64_t tile[AXES]) {
  const bool is_coarse = box_cells(grid_box(grid)) < box_cells(swept->map.whole);
  Box cells;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis], *finest = &swept->finest.axis[axis];
    const int64_t last = tile_of(along->cells - 1, axis);
    const int64_t lo = min_int(max_int(tile[axis], 0), last) * TILE_CELLS[axis];
    const int64_t hi = min_int(lo + TILE_CELLS[axis], along->cells);
    cells.lo[axis] = is_coarse ? finest_node(finest, along, lo - 1) : lo;
    cells.hi[axis] = is_coarse ? finest_node(finest, along, hi + 1) : hi;
  }
  return fluid_map_meets(&swept->map, cells);
}

bool tiling_has_cell(const SweptCells *swept, const int64_t at[AXES]) {
  return is_swept(swept, &swept->finest,
                  (int64_t[]){tile_of(at[0], 0), tile_of(at[1], 1), tile_of(at[2], 2)});
}

// A run of tiles along x extends the box below it along y, if that has the same run.
static void add_run(Tiling *tiling, int64_t first, const int64_t end[AXES]) {
  const Box run = {{first * TILE_WIDTH, end[1] * TILE_HEIGHT, end[2] * TILE_DEPTH},
                   {end[0] * TILE_WIDTH, (end[1] + 1) * TILE_HEIGHT, (end[2] + 1) * TILE_DEPTH}};
  for (int64_t x = run.lo[0]; x < run.hi[0]; x += TILE_WIDTH)
    LIST_ADD(&tiling->corners, (TileCorner){{(int32_t)x, (int32_t)run.lo[1], (int32_t)run.lo[2]}});
  int64_t *open = &tiling->open_box[first - tiling->range.lo[0]];
  Box *below = *open ? &tiling->boxes.items[*open - 1] : NULL;
  if (below && below->hi[0] == run.hi[0] && below->hi[1] == run.lo[1] &&
      below->lo[2] == run.lo[2]) {
    below->hi[1] = run.hi[1];
    return;
  }
  LIST_ADD(&tiling->boxes, run);
  *open = tiling->boxes.count;
}

static void add_layer(Tiling *tiling, int64_t layer) {
  const Box range = tiling->range;
  Box with_end = box_with_range(range, 2, layer, layer + 1);
  with_end.hi[0]++;
  int64_t first = range.lo[0];
  FOR_EACH_CELL(tile, with_end) {
    if (tile[0] == range.lo[0]) first = range.lo[0];
    if (tile[0] < range.hi[0] && is_swept(tiling->swept, tiling->grid, tile)) continue;
    if (tile[0] > first) add_run(tiling, first, tile);
    first = tile[0] + 1;
  }
}

static Status keep_boxes(Tiles *tiles, const Tiling *tiling, Arena *arena, Error *error) {
  Box *boxes;
  int64_t *cells_before;
  TRY_ALLOC(arena, boxes, tiling->boxes.count, error);
  TRY_ALLOC(arena, cells_before, tiling->boxes.count + 1, error);
  for (int64_t n = 0; n < tiling->boxes.count; n++) {
    boxes[n] = tiling->boxes.items[n];
    cells_before[n + 1] = cells_before[n] + box_cells(boxes[n]);
  }
  tiles->boxes = boxes;
  tiles->cells_before = cells_before;
  return STATUS_OK;
}

static Status find_tiles(Tiles *tiles, Tiling *tiling, Device *device, Arena *arena, Error *error) {
  const int64_t layers = box_extent(tiling->range, 2);
  int64_t *first_box;
  int32_t *first_tile;
  TRY_ALLOC(arena, first_box, layers + 1, error);
  TRY_ALLOC(arena, first_tile, layers + 1, error);
  TRY_ALLOC(arena, tiling->open_box, box_extent(tiling->range, 0), error);
  for (int64_t layer = 0; layer < layers; layer++) {
    add_layer(tiling, tiling->range.lo[2] + layer);
    first_box[layer + 1] = tiling->boxes.count;
    first_tile[layer + 1] = (int32_t)tiling->corners.count;
  }
  TRY(LIST_CHECK(&tiling->boxes, error));
  TRY(LIST_CHECK(&tiling->corners, error));
  *tiles = (Tiles){.lowest_plane = tiling->range.lo[2] * TILE_DEPTH,
                   .first_box = first_box,
                   .first_tile = first_tile,
                   .first_tile_on_device =
                       device_clone(device, first_tile, (layers + 1) * (int64_t)sizeof(int32_t)),
                   .corners = device_clone(device, tiling->corners.items,
                                           tiling->corners.count * (int64_t)sizeof(TileCorner))};
  return keep_boxes(tiles, tiling, arena, error);
}

Status tiling_create(const Tiles **tiles, const SweptCells *swept, const Grid *grid, Box stored,
                     Device *device, Arena *arena, Error *error) {
  Tiles *created;
  TRY_ALLOC(arena, created, 1, error);
  Tiling tiling = {.swept = swept, .grid = grid};
  for (int axis = 0; axis < AXES; axis++) {
    tiling.range.lo[axis] = tile_of(stored.lo[axis], axis);
    tiling.range.hi[axis] = tile_of(stored.hi[axis] - 1, axis) + 1;
  }
  const Status status = find_tiles(created, &tiling, device, arena, error);
  free(tiling.boxes.items);
  free(tiling.corners.items);
  *tiles = created;
  return status;
}
