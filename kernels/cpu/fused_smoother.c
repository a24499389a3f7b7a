// The CPU's fused smoother (kernels/multigrid/fused.h).
//
// A tile's planes pass through a ring buffer that stays in the cache. As each plane comes in,
// half-sweep n runs n planes behind it, and the plane behind those is finished and stored.
#define KERNELS_SINGLE
#include "kernels/cpu/backend.h"
#include "kernels/cpu/rows.h"
#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/pressure.h"

enum { FINISHED = HALF_SWEEPS + 1, VALUE_PLANES = FINISHED + 2, DEFECT_PLANES = FINISHED + 1 };
enum { LANES = 8, MOST_PLACES = 136, MOST_WIDTH = 2 * (MOST_PLACES - DEEP_HALO_DEPTH) };
enum { RING_PLANES = VALUE_PLANES + DEFECT_PLANES, MOST_ROWS = 256 };
enum { LEAST_PLANES = 4, ROWS_AHEAD = 3, LINE_FLOATS = 16 };

// This is a cell of a tile's margin along x. `source` is its slot in a row or, if negative, the
// bitwise complement of its index among the row's ends in the deep halo.
typedef struct {
  int32_t place, source;
} EndCell;

// Cells are counted from the rank's first. A row of the ring has its halves apart, as a field's
// does, and begins DEEP_HALO_DEPTH cells before the tile.
typedef struct {
  const Sweep *sweep;
  const Smoothing *args;
  Box box;
  int64_t vectors;      // in a half row
  int64_t plane_floats; // its rows begin DEEP_HALO_DEPTH before the tile too
  int64_t first[2], count[2],
      slot[2]; // the tile's own places in each half, and where a field has them
  EndCell ends[2 * DEEP_HALO_DEPTH];
  int end_count;
  float *values[VALUE_PLANES], *defects[DEFECT_PLANES]; // by how far they are behind
  AxisCell planes[VALUE_PLANES];
  bool has_alike_planes; // whether all four half-sweeps have work, with the same a_nb along z
  float *weights;        // a plane of 1 / a_P, in which rows with the same a_nb share a row
  float weighed_for[MOST_ROWS][2]; // the sum of a_nb along y and z that each half row is for
  int32_t largest;                 // the bits of the largest residual
  _Alignas(64) float a_nb[SIDES][2][MOST_PLACES], fractions[2][MOST_PLACES];
  float residuals[MOST_PLACES];
} Tile;

INLINE int64_t places_of(const Tile *tile) { return LANES * tile->vectors; }

INLINE int64_t row_offset(const Tile *tile, int64_t y) {
  return (y - tile->box.lo[1] + DEEP_HALO_DEPTH) * 2 * places_of(tile);
}

INLINE int64_t field_row(const Tile *tile, int64_t y, int64_t z) {
  const Layout *layout = &tile->sweep->layout;
  const int64_t *first = tile->sweep->box.lo;
  return layout_slot(layout, 1, first[1] + y) * layout->stride[1] +
         layout_slot(layout, 2, first[2] + z) * layout->stride[2];
}

static void place_cell(Tile *tile, int64_t half, int64_t place) {
  const DeepHalo *deep_halo = &tile->args->deep_halo;
  const int64_t x = tile->box.lo[0] - DEEP_HALO_DEPTH + 2 * place + half;
  const AxisCell cell =
      smoothing_cell(tile->args, 0, x < tile->box.hi[0] + DEEP_HALO_DEPTH ? x : INT32_MAX);
  for (int side = 0; side < SIDES; side++) tile->a_nb[side][half][place] = cell.a_nb[side];
  tile->fractions[half][place] = cell.fraction;
  if (cell.fraction == 0) return;
  const int64_t source =
      deep_halo_has(deep_halo, 0, cell.home)
          ? ~deep_halo_layer(deep_halo, 0, cell.home)
          : layout_slot(&tile->sweep->layout, 0, tile->sweep->box.lo[0] + cell.home);
  if (x < tile->box.lo[0] || x >= tile->box.hi[0])
    tile->ends[tile->end_count++] =
        (EndCell){(int32_t)(half * places_of(tile) + place), (int32_t)source};
  else if (tile->count[half]++ == 0)
    tile->first[half] = place, tile->slot[half] = source;
}

static int64_t vectors_for(int64_t width) {
  return divide_up(divide_up(width, 2) + DEEP_HALO_DEPTH, LANES);
}

// The parts of the ring that no row is loaded into stay zero.
static void open_tile(Tile *tile, Box box) {
  tile->box = box;
  tile->vectors = vectors_for(box_extent(box, 0));
  tile->plane_floats = row_offset(tile, box.hi[1] + DEEP_HALO_DEPTH);
  tile->end_count = 0;
  for (int64_t half = 0; half < 2; half++) {
    tile->first[half] = tile->count[half] = tile->slot[half] = 0;
    for (int row = 0; row < MOST_ROWS; row++) tile->weighed_for[row][half] = -1;
    for (int64_t place = 0; place < places_of(tile); place++) place_cell(tile, half, place);
  }
  float *ring = (float *)(tile + 1);
  memset(ring, 0, (size_t)(RING_PLANES * tile->plane_floats) * sizeof *ring);
  tile->weights = ring + RING_PLANES * tile->plane_floats;
  for (int n = 0; n < VALUE_PLANES; n++) tile->values[n] = ring + n * tile->plane_floats;
  for (int n = 0; n < DEFECT_PLANES; n++)
    tile->defects[n] = ring + (VALUE_PLANES + n) * tile->plane_floats;
  memset(tile->planes, 0, sizeof tile->planes);
}

static void turn_ring(Tile *tile, int64_t z) {
  float *values = tile->values[VALUE_PLANES - 1], *defects = tile->defects[DEFECT_PLANES - 1];
  for (int n = VALUE_PLANES - 1; n > 0; n--) {
    tile->values[n] = tile->values[n - 1];
    tile->planes[n] = tile->planes[n - 1];
  }
  for (int n = DEFECT_PLANES - 1; n > 0; n--) tile->defects[n] = tile->defects[n - 1];
  tile->values[0] = values;
  tile->defects[0] = defects;
  tile->planes[0] = smoothing_cell(tile->args, 2, z);
  tile->has_alike_planes = z - HALF_SWEEPS >= tile->box.lo[2] && z <= tile->box.hi[2] + 1;
  for (const AxisCell *plane = tile->planes + 1; plane <= tile->planes + HALF_SWEEPS; plane++)
    tile->has_alike_planes &= plane->fraction > 0 &&
                              plane->a_nb[SIDE_LOW] == tile->planes[1].a_nb[SIDE_LOW] &&
                              plane->a_nb[SIDE_HIGH] == tile->planes[1].a_nb[SIDE_HIGH];
}

typedef float Vector
    __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

// The last vector overlaps the one before, which is quicker than a call or a remainder.
INLINE void copy_floats(float *restrict to, const float *restrict from, int64_t count) {
  if (count < LANES) {
    for (int n = 0; n < LANES - 1; n++)
      if (n < count) to[n] = from[n];
    return;
  }
  for (int64_t n = 0; n < count; n += LANES) {
    const int64_t first = min_int(n, count - LANES);
    *(Vector *)(to + first) = *(const Vector *)(from + first);
  }
}

// Rows are too short and too far apart in time for the processor to fetch them by itself.
INLINE void fetch_ahead(const Tile *tile, const float *row) {
  const float *ahead = row + ROWS_AHEAD * tile->sweep->layout.stride[1];
  for (int half = 0; half < 2; half++)
    for (int64_t n = 0; n < tile->count[half] + LINE_FLOATS; n += LINE_FLOATS)
      __builtin_prefetch(ahead + tile->slot[half] + n);
}

INLINE void load_row(const Tile *tile, float *to, Field field, Field of_deep_halo, int64_t y,
                     int64_t z) {
  const DeepHalo *deep_halo = &tile->args->deep_halo;
  const Layout *layout = &tile->sweep->layout;
  const float *beyond = of_deep_halo.data;
  const float *row = deep_halo_has(deep_halo, 1, y) || deep_halo_has(deep_halo, 2, z)
                         ? beyond + deep_halo_row(deep_halo, layout, y, z)
                         : (const float *)field.data + field_row(tile, y, z);
  fetch_ahead(tile, row);
  for (int half = 0; half < 2; half++)
    copy_floats(to + half * places_of(tile) + tile->first[half], row + tile->slot[half],
                tile->count[half]);
  const int64_t ends = deep_halo_ends(deep_halo, layout, y, z);
  for (const EndCell *end = tile->ends; end < tile->ends + tile->end_count; end++)
    to[end->place] = end->source >= 0 ? row[end->source] : beyond[ends + ~end->source];
}

// A strip is half of one row, in the plane that lies `behind` planes behind the newest.
typedef struct {
  int behind;
  int64_t half, offset;
  AxisCell row;
  int64_t weights_row;
} Strip;

INLINE FaceValues coeffs_at(const Tile *tile, Strip strip, int64_t place) {
  const float *along_z = tile->planes[strip.behind].a_nb;
  return (FaceValues){
      {{tile->a_nb[SIDE_LOW][strip.half][place], tile->a_nb[SIDE_HIGH][strip.half][place]},
       {strip.row.a_nb[SIDE_LOW], strip.row.a_nb[SIDE_HIGH]},
       {along_z[SIDE_LOW], along_z[SIDE_HIGH]}}};
}

// Most rows have the weights that they had in the plane before, which saves a division for each
// cell.
INLINE const float *weights_of(Tile *tile, Strip strip) {
  FaceValues across = coeffs_at(tile, strip, 0);
  across.beyond[0][SIDE_LOW] = across.beyond[0][SIDE_HIGH] = 0;
  float *weights = tile->weights + (2 * strip.weights_row + strip.half) * places_of(tile);
  float *weighed_for = &tile->weighed_for[strip.weights_row][strip.half];
  if (sum_of_coeffs(across) == *weighed_for) return weights;
  *weighed_for = sum_of_coeffs(across);
  const int64_t places = places_of(tile);
  INDEPENDENT for (int64_t place = 0; place < places; place++) weights[place] =
      relaxation_weight(coeffs_at(tile, strip, place), tile->fractions[strip.half][place]);
  return weights;
}

typedef enum { RELAX_FROM_ZERO, RELAX, FIND_RESIDUALS } Work;

// The first and last cell of a row take a neighbour from its other end, but are only margin.
INLINE void work_on(Tile *tile, Strip strip, Work work) {
  const int64_t places = places_of(tile), start = strip.offset + strip.half * places;
  float *own = tile->values[strip.behind] + start;
  const float *before = strip.half ? own - places : own + places - 1;
  const float *lower = tile->values[strip.behind + 1] + start,
              *upper = tile->values[strip.behind - 1] + start;
  const float *defects = tile->defects[strip.behind] + start;
  const float *weights = work == FIND_RESIDUALS ? NULL : weights_of(tile, strip);
  const float factor = work == FIND_RESIDUALS ? 0 : tile->args->factors.of[strip.behind - 1];
  FaceValues a_nb = coeffs_at(tile, strip, 0);
  INDEPENDENT for (int64_t place = 0; place < places; place++) {
    for (int side = 0; side < SIDES; side++)
      a_nb.beyond[0][side] = tile->a_nb[side][strip.half][place];
    const FaceValues neighbours = {{{before[place], before[place + 1]},
                                    {own[place - 2 * places], own[place + 2 * places]},
                                    {lower[place], upper[place]}}};
    const float imbalance = stencil_residual(a_nb, neighbours, own[place], defects[place]);
    if (work == RELAX_FROM_ZERO) own[place] = relaxed(0, factor * weights[place], defects[place]);
    if (work == RELAX) own[place] = relaxed(own[place], factor * weights[place], imbalance);
    if (work == FIND_RESIDUALS) tile->residuals[place] = imbalance;
  }
}

// Runs the four half-sweeps in one loop, for planes with the same coefficients. It loads a third
// less.
INLINE void relax_all_planes(Tile *tile, Strip strip, int variant) {
  const int64_t places = places_of(tile), start = strip.offset + strip.half * places;
  const int64_t before = strip.half ? -places : places - 1;
  const float *weights = weights_of(tile, strip);
  FaceValues a_nb = coeffs_at(tile, strip, 0);
  const Factors factors = tile->args->factors;
  float *values[FINISHED + 1];
  const float *defects[FINISHED];
  UNROLLED for (int n = 0; n <= FINISHED; n++) values[n] = tile->values[n] + start;
  UNROLLED for (int n = 0; n < FINISHED; n++) defects[n] = tile->defects[n] + start;
  INDEPENDENT for (int64_t place = 0; place < places; place++) {
    for (int side = 0; side < SIDES; side++)
      a_nb.beyond[0][side] = tile->a_nb[side][strip.half][place];
    const float weight = weights[place];
    float column[FINISHED + 1];
    UNROLLED for (int n = 0; n <= FINISHED; n++) column[n] =
        n <= 2 && variant == SMOOTH_FROM_ZERO ? 0 : values[n][place];
    UNROLLED for (int n = 1; n <= HALF_SWEEPS; n++) {
      const float *own = values[n] + place;
      const FaceValues neighbours = {{{own[before], own[before + 1]},
                                      {own[-2 * places], own[2 * places]},
                                      {column[n + 1], column[n - 1]}}};
      column[n] = relaxed(column[n], factors.of[n - 1] * weight,
                          n == 1 && variant == SMOOTH_FROM_ZERO
                              ? defects[n][place]
                              : stencil_residual(a_nb, neighbours, column[n], defects[n][place]));
    }
    UNROLLED for (int n = 1; n <= HALF_SWEEPS; n++) values[n][place] = column[n];
  }
}

INLINE void note_largest(Tile *tile, int64_t half) {
  const int32_t first = (int32_t)tile->first[half], end = first + (int32_t)tile->count[half];
  const int32_t places = (int32_t)places_of(tile);
  int32_t largest = tile->largest;
  for (int32_t place = 0; place < places; place++) {
    int32_t bits;
    memcpy(&bits, &tile->residuals[place], sizeof bits);
    bits &= ((place >= first) & (place < end)) ? INT32_MAX : 0;
    largest = bits > largest ? bits : largest;
  }
  tile->largest = largest;
}

INLINE void finish_row(Tile *tile, Strip strip, int64_t y, int64_t z, int variant) {
  float *to = (float *)tile->args->to.data + field_row(tile, y, z);
  float *residual = variant == SMOOTH_FROM_ZERO
                        ? (float *)tile->args->residual.data + field_row(tile, y, z)
                        : NULL;
  fetch_ahead(tile, to);
  if (variant == SMOOTH_FROM_ZERO) fetch_ahead(tile, residual);
  for (strip.half = 0; strip.half < 2; strip.half++) {
    const int64_t first = tile->first[strip.half], count = tile->count[strip.half],
                  slot = tile->slot[strip.half];
    copy_floats(to + slot,
                tile->values[FINISHED] + strip.offset + strip.half * places_of(tile) + first,
                count);
    if (variant != SMOOTH_AGAIN) work_on(tile, strip, FIND_RESIDUALS);
    if (variant == SMOOTH_FROM_ZERO) copy_floats(residual + slot, tile->residuals + first, count);
    if (variant == SMOOTH_AND_MEASURE) note_largest(tile, strip.half);
  }
}

// Returns how far beyond the tile a cell lies.
INLINE int64_t distance_from(const Tile *tile, int axis, int64_t cell) {
  return max_int(tile->box.lo[axis] - cell, cell + 1 - tile->box.hi[axis]);
}

INLINE void take_row(Tile *tile, int64_t offset, AxisCell row, int variant) {
  const Smoothing *args = tile->args;
  const AxisCell plane = tile->planes[0];
  if (variant == SMOOTH_FROM_ZERO || plane.fraction == 0)
    memset(tile->values[0] + offset, 0, (size_t)(2 * places_of(tile)) * sizeof(float));
  else
    load_row(tile, tile->values[0] + offset, args->from, args->from_deep_halo, row.home,
             plane.home);
  if (plane.fraction > 0)
    load_row(tile, tile->defects[0] + offset, args->defect, args->defect_deep_halo, row.home,
             plane.home);
}

// Each half-sweep reaches as far beyond the tile as the later ones need.
INLINE void relax_each_plane(Tile *tile, Strip strip, int64_t beside, int64_t z, int variant) {
  for (strip.behind = 1; strip.behind <= HALF_SWEEPS; strip.behind++) {
    const int64_t reach = HALF_SWEEPS - strip.behind + (variant != SMOOTH_AGAIN);
    if (max_int(beside, distance_from(tile, 2, z - strip.behind)) > reach ||
        tile->planes[strip.behind].fraction == 0)
      continue;
    if (strip.behind == 1 && variant == SMOOTH_FROM_ZERO)
      work_on(tile, strip, RELAX_FROM_ZERO);
    else
      work_on(tile, strip, RELAX);
  }
}

// All four half-sweeps change the same half of the row, and read only the other half of its
// neighbours along y, which no half-sweep changes before the ring turns.
INLINE void advance_row(Tile *tile, AxisCell row, int64_t weights_row, int64_t y, int64_t z,
                        int variant) {
  const int64_t *first = tile->sweep->box.lo, beside = distance_from(tile, 1, y);
  const int64_t first_x = first[0] + tile->box.lo[0] - DEEP_HALO_DEPTH;
  Strip strip = {1, (first_x + first[1] + y + first[2] + z - 1) & 1, row_offset(tile, y), row,
                 weights_row};
  if (strip.row.fraction == 0) return;
  if (distance_from(tile, 2, z) <= SMOOTHING_MARGIN(variant))
    take_row(tile, strip.offset, strip.row, variant);
  if (tile->has_alike_planes && beside <= (variant != SMOOTH_AGAIN))
    relax_all_planes(tile, strip, variant);
  else
    relax_each_plane(tile, strip, beside, z, variant);
  strip.behind = FINISHED;
  if (beside <= 0 && z - FINISHED >= tile->box.lo[2])
    finish_row(tile, strip, y, z - FINISHED, variant);
}

INLINE void smooth_tile(Tile *tile, int variant) {
  const int64_t margin = SMOOTHING_MARGIN(variant);
  for (int64_t z = tile->box.lo[2] - margin; z < tile->box.hi[2] + FINISHED; z++) {
    turn_ring(tile, z);
    float earlier_sum = -1;
    for (int64_t y = tile->box.lo[1] - margin, weights_row = -1; y < tile->box.hi[1] + margin;
         y++) {
      const AxisCell row = smoothing_cell(tile->args, 1, y);
      const float a_nb = row.a_nb[SIDE_LOW] + row.a_nb[SIDE_HIGH];
      weights_row += a_nb != earlier_sum;
      earlier_sum = a_nb;
      advance_row(tile, row, weights_row, y, z, variant);
    }
  }
}

// Chooses as few tiles as fit the workspace, and then as few layers of them as give all threads
// equal work.
static void count_tiles(Box box, int threads, int64_t tiles[AXES]) {
  tiles[0] = max_int(divide_up(box_extent(box, 0), MOST_WIDTH), 1);
  const int64_t row_bytes =
      vectors_for(divide_up(box_extent(box, 0), tiles[0])) * 2 * LANES * (int64_t)sizeof(float);
  const int64_t rows = min_int(
      (WORKSPACE_BYTES - (int64_t)sizeof(Tile)) / (row_bytes * (RING_PLANES + 1)), MOST_ROWS);
  tiles[1] = divide_up(box_extent(box, 1), rows - 2 * (int64_t)DEEP_HALO_DEPTH);
  const int axis = box_extent(box, 2) >= 2 * (int64_t)LEAST_PLANES ? 2 : 1;
  tiles[2] = 1;
  while (tiles[0] * tiles[1] * tiles[2] % threads != 0 &&
         (tiles[axis] + 1) * LEAST_PLANES <= box_extent(box, axis))
    tiles[axis]++;
}

static void smooth_part(const Sweep *sweep, const void *args, int thread, int threads,
                        void *workspace, Reduction *reduction) {
  Tile *tile = workspace;
  tile->sweep = sweep;
  tile->args = args;
  tile->largest = 0;
  Box tiles = {{0}, {0}};
  count_tiles(sweep->box, threads, tiles.hi);
  for (int64_t n = box_cells(tiles) * thread / threads;
       n < box_cells(tiles) * (thread + 1) / threads; n++) {
    int64_t at[AXES];
    box_cell(tiles, n, at);
    Box box;
    for (int axis = 0; axis < AXES; axis++) {
      box.lo[axis] = box_extent(sweep->box, axis) * at[axis] / tiles.hi[axis];
      box.hi[axis] = box_extent(sweep->box, axis) * (at[axis] + 1) / tiles.hi[axis];
    }
    open_tile(tile, box);
    if (sweep->variant == SMOOTH_FROM_ZERO) smooth_tile(tile, SMOOTH_FROM_ZERO);
    if (sweep->variant == SMOOTH_AGAIN) smooth_tile(tile, SMOOTH_AGAIN);
    if (sweep->variant == SMOOTH_AND_MEASURE) smooth_tile(tile, SMOOTH_AND_MEASURE);
  }
  float largest;
  memcpy(&largest, &tile->largest, sizeof largest);
  if (reduction) reduction->maxima[0] = magnitude_bits(largest);
}

bool cpu_pressure_smooth(Device *device, const Sweep *sweep, const void *arguments,
                         Reduction *result) {
  const bool exists = sweep->variant == SMOOTH_FROM_ZERO || sweep->variant == SMOOTH_AGAIN ||
                      sweep->variant == SMOOTH_AND_MEASURE;
  if (exists) cpu_run_threads(device, smooth_part, sweep, arguments, result);
  return exists;
}
