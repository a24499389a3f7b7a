#include "fas/block_correction.h"

#include "kernels/fields/table.h"

// Each term of a mean is rounded to this many binary places below the largest term and added as an
// integer, so the mean does not depend on the order of the terms.
enum { FIXED_POINT_BITS = 60 };

// The factor by which conjugate gradients reduce the residual's norm.
static const double REDUCTION = 1e-3;

static int64_t line_through(const BlockCorrection *block, const int64_t at[AXES]) {
  int64_t first[AXES] = {at[0], at[1], at[2]};
  first[block->axis] = 0;
  return box_position(block->box, first);
}

// The first line along an axis has the last one below it. Only a periodic axis couples them.
static void lay_out_lines(BlockCorrection *block, const Grid *grid) {
  for (int64_t line = 0; line < block->count; line++) {
    block->area[line] = 1;
    for (int direction = 0; direction < ACROSS; direction++) {
      const int across = block->across[direction];
      int64_t at[AXES];
      box_cell(block->box, line, at);
      block->area[line] *= axis_width(&grid->axis[across], at[across]);
      at[across] = wrap_int(at[across] - 1, grid->axis[across].cells);
      block->below[direction][line] = line_through(block, at);
    }
  }
}

Status block_correction_create(BlockCorrection *block, const Level *level, int axis, Arena *arena,
                               Error *error) {
  const Box box = box_with_range(grid_box(&level->shape.grid), axis, 0, 1);
  *block = (BlockCorrection){.axis = axis,
                             .across = {(axis + 1) % AXES, (axis + 2) % AXES},
                             .box = box,
                             .count = box_cells(box)};
  double **arrays[] = {&block->area,      &block->closed, &block->diagonal, &block->a_nb[0],
                       &block->a_nb[1],   &block->change, &block->response, &block->residual,
                       &block->direction, &block->product};
  for (int n = 0; n < COUNT_OF(arrays); n++) TRY_ALLOC(arena, *arrays[n], block->count, error);
  for (int n = 0; n < ACROSS; n++) TRY_ALLOC(arena, block->below[n], block->count, error);
  TRY_ALLOC(arena, block->sums, block->count, error);
  TRY_ALLOC(arena, block->layer, box_cells(box_with_range(level->owned, 2, 0, 1)), error);
  lay_out_lines(block, &level->shape.grid);
  return STATUS_OK;
}

typedef enum { OF_VALUES, OF_MAGNITUDES, OF_ZEROS } Mean;

static double term_of(Mean mean, double value) {
  if (mean == OF_ZEROS) return value == 0;
  return mean == OF_MAGNITUDES ? fabs(value) : value;
}

// Finds the mean of a single-precision field over each line, with the same bits on any ranks.
static void average(BlockCorrection *block, const Level *level, Field field, Mean mean,
                    double *means) {
  const GridAxis *along = &level->shape.grid.axis[block->axis];
  const double largest = mean == OF_ZEROS ? 1 : level_largest(level, field);
  const bool has_terms = largest > 0 && isfinite(largest);
  const double scale = has_terms ? ldexp(1, FIXED_POINT_BITS - ilogb(largest)) : 1;
  memset(block->sums, 0, (size_t)block->count * sizeof *block->sums);
  for (int64_t z = level->owned.lo[2]; z < level->owned.hi[2] && has_terms; z++) {
    const Box layer = box_with_range(level->owned, 2, z, z + 1);
    field_download(level, field, layer, block->layer);
    for (int64_t position = 0; position < box_cells(layer); position++) {
      int64_t at[AXES];
      box_cell(layer, position, at);
      const double fraction = axis_gap(along, at[block->axis]) / axis_length(along);
      block->sums[line_through(block, at)] +=
          llround(scale * fraction * term_of(mean, block->layer[position]));
    }
  }
  world_sum(level->world, block->sums, block->count);
  for (int64_t line = 0; line < block->count; line++)
    means[line] = (double)block->sums[line] / scale;
}

static void add_neighbour_coeffs(BlockCorrection *block, const Simplec *finest, int direction) {
  const int across = block->across[direction];
  const GridAxis *axis = &finest->level->shape.grid.axis[across];
  const bool *no_slip = finest->level->shape.ends[across].no_slip;
  const double viscosity = finest->flow->models.viscosity.molecular;
  double *a_nb = block->a_nb[direction];
  if (axis_is_flat(axis)) return;
  average(block, finest->level, finest->work.frozen[across], OF_MAGNITUDES, a_nb);
  for (int64_t line = 0; line < block->count; line++) {
    int64_t at[AXES];
    box_cell(block->box, line, at);
    const int64_t node = at[across], below = block->below[direction][line];
    const double face = block->area[line] / axis_width(axis, node);
    const bool is_inside = axis->periodic || node > 0;
    const double coeff = face * (viscosity / axis_gap(axis, node) + 0.5 * a_nb[line]);
    if (is_inside || no_slip[SIDE_LOW]) block->diagonal[line] += coeff;
    if (is_inside) block->diagonal[below] += coeff;
    if (!axis->periodic && node + 1 == axis->cells && no_slip[SIDE_HIGH])
      block->diagonal[line] += face * viscosity / axis_gap(axis, node + 1);
    a_nb[line] = is_inside && block->closed[line] + block->closed[below] == 0 ? coeff : 0;
  }
}

static void assemble(BlockCorrection *block, const Simplec *finest, int component) {
  const IBFields *ib = finest->ib;
  if (ib) {
    average(block, finest->level, ib->aperture[component], OF_ZEROS, block->closed);
    average(block, finest->level, ib->wall_coeff[component], OF_VALUES, block->diagonal);
  }
  for (int64_t line = 0; line < block->count; line++) {
    const double wall_coeff =
        ib ? finest->flow->models.viscosity.molecular * block->diagonal[line] : 0;
    block->diagonal[line] = block->area[line] * (finest->damping.inverse_time + wall_coeff);
  }
  for (int direction = 0; direction < ACROSS; direction++)
    add_neighbour_coeffs(block, finest, direction);
}

static void multiply(const BlockCorrection *block, const double *vector, double *product) {
  for (int64_t line = 0; line < block->count; line++)
    product[line] = block->diagonal[line] * vector[line];
  for (int direction = 0; direction < ACROSS; direction++) {
    for (int64_t line = 0; line < block->count; line++) {
      const int64_t below = block->below[direction][line];
      product[line] -= block->a_nb[direction][line] * vector[below];
      product[below] -= block->a_nb[direction][line] * vector[line];
    }
  }
}

static double inner_product(const BlockCorrection *block, const double *first,
                            const double *second) {
  double sum = 0;
  for (int64_t line = 0; line < block->count; line++) sum += first[line] * second[line];
  return sum;
}

// Replaces the right-hand side in `values` by du, by Jacobi-preconditioned conjugate gradients.
static void solve(BlockCorrection *block, double *values) {
  double *residual = block->residual, *direction = block->direction, *product = block->product;
  for (int64_t line = 0; line < block->count; line++) {
    residual[line] = block->closed[line] > 0 ? 0 : block->area[line] * values[line];
    values[line] = direction[line] = 0;
  }
  double first = 0, last = 1;
  for (int64_t iteration = 0; iteration < 2 * block->count; iteration++) {
    for (int64_t line = 0; line < block->count; line++)
      product[line] = residual[line] / block->diagonal[line];
    const double square = inner_product(block, residual, product);
    if (iteration == 0) first = square;
    if (!(square > REDUCTION * REDUCTION * first)) break;
    for (int64_t line = 0; line < block->count; line++)
      direction[line] = product[line] + square / last * direction[line];
    multiply(block, direction, product);
    const double step = square / inner_product(block, direction, product);
    for (int64_t line = 0; line < block->count; line++) {
      values[line] += step * direction[line];
      residual[line] -= step * product[line];
    }
    last = square;
  }
}

// Finds the dg with which du leaves the mean velocity as it is.
static void hold_bulk_velocity(BlockCorrection *block, Flow *flow, int component) {
  for (int64_t line = 0; line < block->count; line++) block->response[line] = 1;
  solve(block, block->response);
  const double response = inner_product(block, block->area, block->response);
  if (!(response > 0)) return;
  const double acceleration = -inner_product(block, block->area, block->change) / response;
  flow->solution.driving_acceleration[component] += acceleration;
  for (int64_t line = 0; line < block->count; line++)
    block->change[line] += acceleration * block->response[line];
}

static void add_change(BlockCorrection *block, Simplec *finest, int component) {
  const Level *level = finest->level;
  const Field change = finest->work.change[component], velocity = finest->variables[component];
  for (int64_t z = level->owned.lo[2]; z < level->owned.hi[2]; z++) {
    const Box layer = box_with_range(level->owned, 2, z, z + 1);
    for (int64_t position = 0; position < box_cells(layer); position++) {
      int64_t at[AXES];
      box_cell(layer, position, at);
      block->layer[position] = (float)block->change[line_through(block, at)];
    }
    field_upload(level, change, layer, block->layer);
  }
  launch_add_single(level->device, level_sweep(level, velocity.precision),
                    &(Copy){.from = change, .to = velocity});
  simplec_variables_changed(finest);
}

static void correct(BlockCorrection *block, Simplec *finest, int component) {
  simplec_assemble(finest);
  if (level_largest(finest->level, finest->work.residual[component]) == 0) return;
  assemble(block, finest, component);
  average(block, finest->level, finest->work.residual[component], OF_VALUES, block->change);
  solve(block, block->change);
  if (finest->flow->forcing.holds_mean[component])
    hold_bulk_velocity(block, finest->flow, component);
  add_change(block, finest, component);
}

void block_correction_apply(BlockCorrection *block, Simplec *finest) {
  for (int component = 0; component < AXES; component++)
    if (component == block->axis || axis_is_flat(&finest->level->shape.grid.axis[component]))
      correct(block, finest, component);
}
