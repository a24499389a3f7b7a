#include "surface/bins.h"

Vertex place_of(const Grid *grid, Vertex position) {
  Vertex place = {{0}};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    if (axis_is_flat(along)) continue;
    const int64_t cell = axis_cell_at(along, position.at[axis]);
    place.at[axis] =
        (double)cell + (position.at[axis] - along->nodes[cell]) / axis_width(along, cell);
  }
  return place;
}

Vertex widths_at(const Grid *grid, Vertex place) {
  Vertex widths = {{0}};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    if (axis_is_flat(along)) continue;
    widths.at[axis] =
        axis_width(along, (int64_t)clamp_coordinate(place.at[axis], 0, (double)along->cells - 1));
  }
  return widths;
}

// The images fill one more layer of bins, and the outermost layer stays empty, so that every bin
// has its neighbours.
static Box box_of_bins(const Grid *grid) {
  Box box;
  for (int axis = 0; axis < AXES; axis++) {
    box.lo[axis] = -2;
    box.hi[axis] = grid->axis[axis].cells / BIN_CELLS + 3;
  }
  return box;
}

static Index3 bin_of(Box box, Vertex place) {
  Index3 bin;
  for (int axis = 0; axis < AXES; axis++)
    bin.at[axis] =
        (int64_t)floor(clamp_coordinate(place.at[axis] / BIN_CELLS, -1, (double)box.hi[axis] - 2));
  return bin;
}

static int compare_spots(const void *one, const void *other) {
  const Spot *a = one, *b = other;
  if (a->bin != b->bin) return ORDER_OF(a->bin, b->bin);
  if (a->index != b->index) return ORDER_OF(a->index, b->index);
  const int axis = a->place.at[2] != b->place.at[2] ? 2 : a->place.at[1] != b->place.at[1];
  return ORDER_OF(a->place.at[axis], b->place.at[axis]);
}

void spots_sort(const Grid *grid, Spot *spots, int64_t count) {
  const Box box = box_of_bins(grid);
#pragma omp parallel for if (count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < count; n++)
    spots[n].bin = box_position(box, bin_of(box, spots[n].place).at);
  sort_items(spots, count, sizeof *spots, compare_spots);
}

// The numbers of periods by which a place can be moved, and stay within reach of the box.
static Box images_of(const Grid *grid, Vertex place) {
  Box images = {{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < AXES; axis++) {
    const double period = (double)grid->axis[axis].cells;
    if (!grid->axis[axis].periodic || period == 1) continue;
    images.lo[axis] = (int64_t)ceil((-BIN_CELLS - place.at[axis]) / period);
    images.hi[axis] = (int64_t)floor((period + BIN_CELLS - place.at[axis]) / period) + 1;
  }
  return images;
}

Status bins_create(Bins *bins, const Grid *grid, Spot *spots, int64_t count, Arena *arena,
                   Error *error) {
  spots_sort(grid, spots, count);
  int64_t searched_count = 0;
#pragma omp parallel for reduction(+ : searched_count) if (count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < count; n++) searched_count += box_cells(images_of(grid, spots[n].place));
  *bins = (Bins){spots, count, box_of_bins(grid), spots, searched_count, .last_bin = -1};
  if (bins->searched_count == count) return STATUS_OK;
  TRY_ALLOC(arena, bins->searched, bins->searched_count, error);
  Spot *image = bins->searched;
  for (int64_t n = 0; n < count; n++) {
    const Box images = images_of(grid, spots[n].place);
    FOR_EACH_CELL(periods, images) {
      *image = spots[n];
      for (int axis = 0; axis < AXES; axis++)
        image->place.at[axis] += (double)(periods[axis] * grid->axis[axis].cells);
      image++;
    }
  }
  spots_sort(grid, bins->searched, bins->searched_count);
  return STATUS_OK;
}

static const Spot *first_from(const Bins *bins, int64_t bin) {
  int64_t low = 0, high = bins->searched_count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (bins->searched[middle].bin < bin)
      low = middle + 1;
    else
      high = middle;
  }
  return bins->searched + low;
}

void bins_search(Bins *bins, Vertex place) {
  const Index3 own = bin_of(bins->box, place);
  if (box_position(bins->box, own.at) == bins->last_bin) return;
  bins->last_bin = box_position(bins->box, own.at);
  for (int row = 0; row < COUNT_OF(bins->firsts); row++) {
    const int64_t middle = box_position(
        bins->box, (int64_t[]){own.at[0], own.at[1] + row % 3 - 1, own.at[2] + row / 3 - 1});
    bins->firsts[row] = first_from(bins, middle - 1);
    bins->ends[row] = first_from(bins, middle + 2);
  }
}
