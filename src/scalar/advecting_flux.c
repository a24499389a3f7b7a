#include "scalar/advecting_flux.h"

#include "kernels/fields/table.h"
#include "shapes/fractions.h"

static void add_face(AdvectingFlux *advecting, CutCells *cut_cells, const int64_t at[AXES],
                     int axis) {
  if (cut_cells_region(cut_cells, at) == NO_REGION &&
      cut_cells_region(cut_cells, index_beside(at, axis, -1).at) == NO_REGION) {
    if (case_has_variable_viscosity(cut_cells->config)) // Its coarse levels restrict the flux.
      point_list_append(&advecting->closed[axis], advecting->level, at);
    return;
  }
  MovingFace face = {{at[0], at[1], at[2]},
                     moving_surface_of(cut_cells, at, axis),
                     cut_cells_aperture(cut_cells, at, axis)};
  if (!face.surface) return;
  if (face.aperture == 0) {
    point_list_append(&advecting->closed[axis], advecting->level, at);
    return;
  }
  grid_position(&cut_cells->config->grid, at, axis, face.centroid);
  if (!cut_cells_boundary_of(cut_cells, at, axis))
    memcpy(face.centroid, fraction_of(&cut_cells->solid_set, at, axis, 0).centroid,
           sizeof face.centroid);
  point_list_append(&advecting->offsets[axis], advecting->level, at);
  LIST_ADD(&advecting->faces[axis], face);
}

Status advecting_flux_create(AdvectingFlux *advecting, const Level *level, CutCells *cut_cells,
                             Arena *arena, Error *error) {
  *advecting =
      (AdvectingFlux){level, cut_cells->config->walls_move || cut_cells->config->has_frames};
  if (!advecting->is_needed) return STATUS_OK;
  level_cleared_fields(level, cut_cells->config->solver.precision, advecting->flux, AXES);
  for (int axis = 0; axis < AXES && cut_cells_has_solids(cut_cells); axis++) {
    const Box faces = level_points(level, axis);
    FOR_EACH_CELL(at, faces) add_face(advecting, cut_cells, at, axis);
    TRY(LIST_CHECK(&advecting->faces[axis], error));
    TRY(point_list_finish(&advecting->closed[axis], level, false, arena, error));
    TRY(point_list_finish(&advecting->offsets[axis], level, true, arena, error));
  }
  return STATUS_OK;
}

void advecting_flux_release(AdvectingFlux *advecting) {
  for (int axis = 0; axis < AXES; axis++) {
    point_list_release(&advecting->closed[axis]);
    point_list_release(&advecting->offsets[axis]);
    free(advecting->faces[axis].items);
  }
}

// With the solid's velocity taken at the centroid of the open part, a surface that slides along
// itself, such as a spinning cylinder, has no flux through it.
void advecting_flux_evaluate(const AdvectingFlux *advecting, BCEvaluator *evaluator) {
  for (int axis = 0; axis < AXES && advecting->is_needed; axis++) {
    for (int64_t n = 0; n < advecting->faces[axis].count; n++) {
      const MovingFace *face = &advecting->faces[axis].items[n];
      const Surface *surface = face->surface;
      advecting->offsets[axis].values[n] =
          face->aperture * evaluator_surface_value(evaluator, surface, surface->velocity[axis],
                                                   face->centroid, true) -
          evaluator_wall_velocity(evaluator, surface, face->at, axis, true);
    }
    point_list_upload(&advecting->offsets[axis], advecting->level);
  }
}

const Field *advecting_flux_of(const AdvectingFlux *advecting, const Field velocity[AXES]) {
  const Level *level = advecting->level;
  if (!advecting->is_needed) return velocity;
  level_copy(level, velocity, advecting->flux, AXES);
  for (int axis = 0; axis < AXES; axis++) {
    point_list_set(&advecting->closed[axis], level, advecting->flux[axis], 0);
    point_list_add_to(&advecting->offsets[axis], level, advecting->flux[axis], 1);
    if (!advecting->frame_flux) continue;
    launch_blend(level->device,
                 with_box(level_sweep(level, velocity->precision), level->layout.stored),
                 &(Blend){.from = {advecting->flux[axis], advecting->frame_flux[axis]},
                          .weights = {1, -1},
                          .to = advecting->flux[axis]});
  }
  level_exchange(level, advecting->flux, AXES,
                 advecting->frame_flux ? level->shape.velocity_depth : 1);
  return advecting->flux;
}
