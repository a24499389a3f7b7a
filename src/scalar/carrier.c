#include "scalar/carrier.h"

#include "geometry/share.h"

static void add_face(Carrier *carrier, Survey *survey, const int64_t at[AXES], int axis) {
  if (survey_region(survey, at) == NO_REGION &&
      survey_region(survey, place_beside(at, axis, -1).at) == NO_REGION)
    return;
  MovingFace face = {
      {at[0], at[1], at[2]}, moving_solid_of(survey, at, axis), survey_aperture(survey, at, axis)};
  if (face.solid == NO_SOLID) return;
  if (face.aperture == 0) {
    scatter_add(&carrier->closed[axis], carrier->level, at);
    return;
  }
  grid_position(&survey->spec->grid, at, axis, face.centroid);
  if (!survey_boundary_of(survey, at, axis))
    memcpy(face.centroid, share_of(&survey->scene, at, axis, 0).centroid, sizeof face.centroid);
  scatter_add(&carrier->offsets[axis], carrier->level, at);
  LIST_ADD(&carrier->faces[axis], face);
}

Status carrier_create(Carrier *carrier, const Level *level, Survey *survey, Arena *arena,
                      Error *error) {
  *carrier = (Carrier){level, survey->spec->solids_move};
  if (!carrier->is_needed) return STATUS_OK;
  level_cleared_fields(level, survey->spec->solver.precision, carrier->flux, AXES);
  for (int axis = 0; axis < AXES && survey_has_solids(survey); axis++) {
    const Box faces = level_points(level, axis);
    FOR_EACH_CELL(at, faces) add_face(carrier, survey, at, axis);
    TRY(LIST_CHECK(&carrier->faces[axis], error));
    TRY(scatter_finish(&carrier->closed[axis], level, false, arena, error));
    TRY(scatter_finish(&carrier->offsets[axis], level, true, arena, error));
  }
  return STATUS_OK;
}

void carrier_release(Carrier *carrier) {
  for (int axis = 0; axis < AXES; axis++) {
    scatter_release(&carrier->closed[axis]);
    scatter_release(&carrier->offsets[axis]);
    free(carrier->faces[axis].items);
  }
}

// The closed part has the whole face's flux of the solid, less that of the open part. Taking the
// latter at its centroid keeps a surface that turns in itself from seeming to leak.
void carrier_evaluate(const Carrier *carrier, Moment *moment) {
  for (int axis = 0; axis < AXES && carrier->is_needed; axis++) {
    for (int64_t n = 0; n < carrier->faces[axis].count; n++) {
      const MovingFace *face = &carrier->faces[axis].items[n];
      const Solid *solid = &moment->spec->solids.items[face->solid];
      carrier->offsets[axis].values[n] =
          face->aperture *
              moment_solid_value(moment, solid, solid->velocity[axis], face->centroid, true) -
          moment_solid_velocity(moment, face->solid, face->at, axis, true);
    }
    scatter_upload(&carrier->offsets[axis], carrier->level);
  }
}

const Field *carrier_flux(const Carrier *carrier, const Field velocity[AXES]) {
  const Level *level = carrier->level;
  if (!carrier->is_needed) return velocity;
  level_copy(level, velocity, carrier->flux, AXES);
  for (int axis = 0; axis < AXES; axis++) {
    scatter_set(&carrier->closed[axis], level, carrier->flux[axis], 0);
    scatter_add_to(&carrier->offsets[axis], level, carrier->flux[axis], 1);
  }
  level_exchange(level, carrier->flux, AXES, 1);
  return carrier->flux;
}
