#include "steady/deferred_backflow.h"

static bool gives_backflow_value(const Boundary *boundary, int scalar) {
  return boundary_has_backflow_values(boundary) && boundary->scalars.values[scalar];
}

// Without an inlet of its own, a region of fluid may need the outlet's value to fix its level.
static bool is_possible(const ScalarFas *scalar_fas) {
  const Case *config = scalar_fas->scalars->config;
  const ScalarSet buoyant = scalar_fas->buoyant;
  if (!case_has_boundary(config, boundary_is_inlet) || scalar_fas->nullspace.regions > 1)
    return false;
  for (int n = 0; n < config->boundaries.count; n++)
    for (int k = 0; k < buoyant.count; k++)
      if (gives_backflow_value(&config->boundaries.items[n], buoyant.items[k])) return true;
  return false;
}

static bool is_backflow_face(const ScalarBC *bc, const ScalarBCFace *face, int axis) {
  return face->kind == BC_DIRICHLET_GHOST && face->contact.axis == axis &&
         gives_backflow_value(bc->config->surfaces.items[face->surface].boundary, bc->scalar);
}

static Index3 index_of(const ScalarBCFace *face) {
  const int32_t *at = face->contact.at;
  return index_beside((int64_t[AXES]){at[0], at[1], at[2]}, face->contact.axis, face->contact.side);
}

static Status list_faces(PointList *faces, const Scalars *scalars, int scalar, int axis,
                         Arena *arena, Error *error) {
  const ScalarBC *bc = &scalars->items[scalar].bc;
  const ScalarBCFace *first = bc->bc_faces.items;
  for (int64_t n = 0; n < bc->bc_faces.count; n++)
    if (is_backflow_face(bc, &first[n], axis))
      point_list_append(faces, bc->level, index_of(&first[n]).at);
  const Status status = point_list_finish(faces, bc->level, true, arena, error);
  point_list_release(faces);
  TRY(status);
  for (int64_t n = 0, entry = 0; n < bc->bc_faces.count; n++)
    if (is_backflow_face(bc, &first[n], axis))
      faces->values[entry++] =
          CONVECTED_ONLY * cut_cells_aperture(scalars->cut_cells, index_of(&first[n]).at, axis);
  point_list_upload(faces, bc->level);
  return STATUS_OK;
}

Status deferred_backflow_create(DeferredBackflow *backflow, ScalarFas *scalar_fas, Storage *storage,
                                Error *error) {
  const ScalarSet buoyant = scalar_fas->buoyant;
  *backflow = (DeferredBackflow){.scalar_fas = scalar_fas, .is_possible = is_possible(scalar_fas)};
  if (!backflow->is_possible) return STATUS_OK;
  state_add_integers(&storage->state, "is_backflow_deferred", STATE_OPTIONAL,
                     &backflow->is_deferred, 1);
  TRY_ALLOC(&storage->arena, backflow->faces, buoyant.count, error);
  for (int n = 0; n < buoyant.count; n++)
    for (int axis = 0; axis < AXES; axis++)
      TRY(list_faces(&backflow->faces[n][axis], scalar_fas->scalars, buoyant.items[n], axis,
                     &storage->arena, error));
  return STATUS_OK;
}

void deferred_backflow_set(DeferredBackflow *backflow, bool is_deferred) {
  const ScalarFas *scalar_fas = backflow->scalar_fas;
  const Level *level = scalar_fas->scalars->level;
  backflow->is_deferred = is_deferred;
  for (int n = 0; n < scalar_fas->buoyant.count; n++) {
    const int number = scalar_fas->buoyant.items[n];
    const Scalar *scalar = &scalar_fas->scalars->items[number];
    const Field *conductance = scalar->bc.coeffs.conductance;
    for (int axis = 0; axis < AXES; axis++)
      point_list_set(&backflow->faces[n][axis], level, conductance[axis], is_deferred ? 0 : 1);
    level_exchange(level, conductance, AXES, level->shape.halo_depth);
    scalar_mg_coarsen(&scalar_fas->coeffs[number], scalar_fas->work, scalar->equation->diffusivity);
  }
}
