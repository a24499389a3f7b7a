#include "geometry/whole_cells.h"

#include "shapes/voxels.h"

// Whether each cell along an axis lies in one voxel, or outside the image.
static bool cells_fit(const SolidSet *solid_set, const Shape *shape, int axis) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  const double slack = 0.5 * solid_set->tolerance[axis];
  for (int64_t n = 0; n < along->cells && !axis_is_flat(along); n++)
    if (voxel_at(shape, axis, along->nodes[n] + slack) !=
        voxel_at(shape, axis, along->nodes[n + 1] - slack))
      return false;
  return true;
}

bool whole_cells_are_possible(const CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  const Solid *solid = case_image(config);
  if (!solid || config->solids.count > 1 || solid->wrap || config->solids_move ||
      config->solids_have_patches || !case_is_steady(config) || case_has_variable_viscosity(config))
    return false;
  for (int face = 0; face < AXES * SIDES; face++) {
    const BoxFace *own = &config->faces[face / SIDES][face % SIDES];
    if (face_has(own, boundary_is_no_slip) && !face_is_no_slip(own)) return false;
  }
  for (int axis = 0; axis < AXES; axis++)
    if (!cells_fit(&cut_cells->solid_set, &solid->shape, axis)) return false;
  return true;
}

// The tables have an entry for one cell beyond each end, which is the periodic or the nearest one.
Status whole_cells_create(CutCells *cut_cells, Error *error) {
  const Shape *shape = &cut_cells->config->solids.items->shape;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &cut_cells->config->grid.axis[axis];
    int64_t *voxels;
    TRY_ALLOC(&cut_cells->arena, voxels, along->cells + 2, error);
    for (int64_t n = -1; n <= along->cells; n++) {
      const int64_t cell = min_int(max_int(axis_wrap(along, n), 0), along->cells - 1);
      voxels[n + 1] =
          image_index(&shape->image, axis, voxel_at(shape, axis, axis_centre(along, cell)));
    }
    cut_cells->voxels[axis] = voxels + 1;
  }
  level_cleared_fields(&cut_cells->level, PRECISION_SINGLE, cut_cells->wall_coeff, AXES);
  return device_status(&cut_cells->host, error);
}

INLINE bool is_solid(const CutCells *cut_cells, const int64_t at[AXES]) {
  const Solid *solid = cut_cells->config->solids.items;
  const int64_t *const *voxels = cut_cells->voxels;
  return image_is_set(&solid->shape.image, (int64_t[AXES]){voxels[0][at[0]], voxels[1][at[1]],
                                                           voxels[2][at[2]]}) != !!solid->invert;
}

// How many of the two cells at a face are solid.
INLINE int solids_at(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  return is_solid(cut_cells, at) + is_solid(cut_cells, index_beside(at, axis, -1).at);
}

void whole_cells_find_apertures(CutCells *cut_cells) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    FOR_EACH_CELL_IN_THREADS(at, faces)
      if (solids_at(cut_cells, at, axis) == 0)
        *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at) = 1;
  }
}

// For the widths h of the face and h' of its neighbour in the solid, the lambda of
// geometry/wall_coefficient.h is the Laplacian's coefficient times h' / h. At the edge of a voxel,
// the wall shears only half of the control volume.
static double wall_coeff_at(const CutCells *cut_cells, const int64_t at[AXES], int staggered) {
  double sum = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    if (axis == staggered) continue;
    const int solids = solids_at(cut_cells, index_beside(at, axis, outward(side)).at, staggered);
    if (solids == 0) continue;
    const GridAxis *along = &cut_cells->config->grid.axis[axis];
    const double width = axis_width(along, at[axis]);
    sum += 0.5 * solids * axis_width(along, at[axis] + outward(side)) /
           (axis_gap(along, at[axis] + side) * width * width);
  }
  return sum;
}

static void find_wall_coeffs(CutCells *cut_cells, int axis) {
  const Box faces = level_points(&cut_cells->level, axis);
  FOR_EACH_CELL_IN_THREADS(at, faces)
    if (cut_cells_aperture(cut_cells, at, axis) > 0 &&
        !boundary_fixes_normal_velocity(cut_cells_boundary_of(cut_cells, at, axis)))
      *cut_cells_entry(cut_cells, cut_cells->wall_coeff[axis], at) =
          (float)wall_coeff_at(cut_cells, at, axis);
}

bool whole_cells_face_is_at_wall(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  if (cut_cells_aperture(cut_cells, at, axis) > 0)
    return *cut_cells_entry(cut_cells, cut_cells->wall_coeff[axis], at) > 0;
  bool is_wetted = cut_cells_fluid_fraction(cut_cells, at) > 0 ||
                   cut_cells_fluid_fraction(cut_cells, index_beside(at, axis, -1).at) > 0;
  for (int n = 0; n < AXES * SIDES && !is_wetted; n++)
    is_wetted =
        cut_cells_aperture(cut_cells, index_beside(at, n / SIDES, outward(n % SIDES)).at, axis) > 0;
  return is_wetted && !boundary_fixes_normal_velocity(cut_cells_boundary_of(cut_cells, at, axis));
}

static CutCell wall_of(const CutCells *cut_cells, const int64_t at[AXES]) {
  CutCell cell = {{at[0], at[1], at[2]}, .surface = cut_cells->config->solids.items->surface};
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) > 0) continue;
    const double area = grid_face_area(&cut_cells->config->grid, at, axis);
    cell.area += area;
    cell.normal[axis] += outward(side) * area;
  }
  return cell;
}

static void list_cells(void *worker, void *total, Batch batch) {
  CutCells *cut_cells = worker;
  const Box owned = cut_cells->level.owned;
  Reduction volume = {.sum_count = 1};
  FOR_EACH_CELL_OF_BATCH(at, owned, batch) {
    if (cut_cells_region(cut_cells, at) == NO_REGION) continue;
    *cut_cells_entry(cut_cells, cut_cells->solid_fraction, at) = 0;
    reduction_add(&volume, 0, grid_control_volume(&cut_cells->config->grid, at, NO_AXIS));
    if (cut_cells_is_cut(cut_cells, at)) LIST_ADD(&cut_cells->cells, wall_of(cut_cells, at));
  }
#pragma omp critical
  reduction_merge(total, &volume);
}

Status whole_cells_find_walls(CutCells *cut_cells, Error *error) {
  const Level *level = &cut_cells->level;
  for (int axis = 0; axis < AXES; axis++) find_wall_coeffs(cut_cells, axis);
  level_fill(level, &cut_cells->solid_fraction, 1, 1);
  Reduction volume = {.sum_count = 1};
  cut_cells_run_tasks(
      cut_cells, tasks_over_rows(level->owned, (Tasks){list_cells, &volume,
                                                       .lists = {TASK_LIST(&cut_cells->cells)}}));
  level_exchange(level, &cut_cells->solid_fraction, 1, level->shape.halo_depth);
  volume = level_combine(level, volume);
  cut_cells->fluid_volume = reduction_sum(&volume, 0);
  return LIST_CHECK(&cut_cells->cells, error);
}
