#include "rk3/slit_mobility.h"

// A projection needs no help where nu tau s is below this.
static const double LEAST_DAMPING = 0.25;

// Steps beyond this diffusion number iterate as in pressure_coupling.h. A lower mobility would only
// make their pressure equation ill-conditioned.
static const double MOST_DIFFUSION_NUMBER = 2;

// A number's mantissa is rounded down to a multiple of one over this. Rounding up would make the
// pressure overshoot.
enum { MANTISSA_STEPS = 8 };

static bool is_listed(const WallFace *face, int axis) {
  return face->axis == axis && face->slit_damping > 0;
}

Status slit_mobility_create(SlitMobility *mobility, const Flow *flow, Arena *arena, Error *error) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  const Level *level = &flow->domain.level;
  *mobility = (SlitMobility){flow};
  if (cut_cells->most_slit_damping == 0) return STATUS_OK;
  level_cleared_fields(level, PRECISION_SINGLE, mobility->fields, AXES);
  for (int axis = 0; axis < AXES; axis++) {
    PointList *faces = &mobility->faces[axis];
    for (int64_t n = 0; n < cut_cells->wall_faces.count; n++)
      if (is_listed(&cut_cells->wall_faces.items[n], axis))
        point_list_append(faces, level, cut_cells->wall_faces.items[n].at);
    const Status status = point_list_finish(faces, level, true, arena, error);
    point_list_release(faces);
    TRY(status);
  }
  return STATUS_OK;
}

void slit_mobility_start(const SlitMobility *mobility) {
  const Flow *flow = mobility->flow;
  if (mobility->fields->count)
    level_copy(&flow->domain.level, flow->bc.ib.aperture, mobility->fields, AXES);
}

static double rounded(const Flow *flow, double nu_tau) {
  const double bounded = fmin(nu_tau, MOST_DIFFUSION_NUMBER / grid_stiffness(&flow->config->grid));
  if (bounded * flow->domain.cut_cells.most_slit_damping < LEAST_DAMPING) return 0;
  int exponent;
  const double mantissa = frexp(bounded, &exponent);
  return ldexp(floor(MANTISSA_STEPS * mantissa) / MANTISSA_STEPS, exponent);
}

bool slit_mobility_update(SlitMobility *mobility, double nu_tau) {
  if (!mobility->fields->count) return false;
  const Flow *flow = mobility->flow;
  const CutCells *cut_cells = &flow->domain.cut_cells;
  const Level *level = &flow->domain.level;
  const double wanted = rounded(flow, nu_tau);
  if (wanted == mobility->nu_tau) return false;
  mobility->nu_tau = wanted;
  for (int axis = 0; axis < AXES; axis++) {
    const PointList *faces = &mobility->faces[axis];
    double *value = faces->values;
    for (int64_t n = 0; n < cut_cells->wall_faces.count; n++) {
      const WallFace *face = &cut_cells->wall_faces.items[n];
      if (is_listed(face, axis)) *value++ = face->aperture / (1 + wanted * face->slit_damping);
    }
    point_list_upload(faces, level);
    point_list_set(faces, level, mobility->fields[axis], 1);
  }
  level_exchange(level, mobility->fields, AXES, 1);
  return true;
}
