#include "rk3/slit_mobility.h"

#include "kernels/fields/table.h"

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
  int64_t most = 1;
  for (int axis = 0; axis < AXES; axis++) {
    PointList *faces = &mobility->faces[axis];
    for (int64_t n = 0; n < cut_cells->wall_faces.count; n++)
      if (is_listed(&cut_cells->wall_faces.items[n], axis))
        point_list_append(faces, level, cut_cells->wall_faces.items[n].at);
    const Status status = point_list_finish(faces, level, true, arena, error);
    point_list_release(faces);
    TRY(status);
    most = max_int(most, faces->count);
  }
  if (!case_is_non_newtonian(flow->config)) return STATUS_OK;
  mobility->gathered = device_field(level->device, most, PRECISION_SINGLE);
  TRY_ALLOC(arena, mobility->on_host, most, error);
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

static void gather_wall_coeffs(const SlitMobility *mobility, int axis) {
  const PointList *faces = &mobility->faces[axis];
  Device *device = mobility->flow->domain.level.device;
  launch_copy_listed(device, sweep_over_list(faces->count, PRECISION_SINGLE),
                     &(CopyListed){.from = mobility->flow->bc.ib.wall_coeff[axis],
                                   .elements = faces->elements,
                                   .to = mobility->gathered});
  device_download(device, mobility->on_host, mobility->gathered.data,
                  faces->count * (int64_t)sizeof(float));
}

// Returns whether a value has changed.
static bool find_mobilities(const SlitMobility *mobility, int axis, double nu_tau) {
  const CutCells *cut_cells = &mobility->flow->domain.cut_cells;
  const PointList *faces = &mobility->faces[axis];
  if (faces->count == 0) return false;
  if (mobility->on_host) gather_wall_coeffs(mobility, axis);
  const double of_all = rounded(mobility->flow, nu_tau);
  bool has_changed = false;
  for (int64_t n = 0, own = 0; n < cut_cells->wall_faces.count; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    if (!is_listed(face, axis)) continue;
    const double local =
        mobility->on_host
            ? rounded(mobility->flow, nu_tau * (double)mobility->on_host[own] / face->wall_coeff)
            : of_all;
    const double value = face->aperture / (1 + local * face->slit_damping);
    has_changed |= value != faces->values[own];
    faces->values[own++] = value;
  }
  return has_changed;
}

bool slit_mobility_update(SlitMobility *mobility, double nu_tau) {
  if (!mobility->fields->count) return false;
  const Flow *flow = mobility->flow;
  const Level *level = &flow->domain.level;
  if (!mobility->on_host && rounded(flow, nu_tau) == mobility->nu_tau) return false;
  mobility->nu_tau = rounded(flow, nu_tau);
  int64_t has_changed = false;
  for (int axis = 0; axis < AXES; axis++) has_changed |= find_mobilities(mobility, axis, nu_tau);
  world_max(level->world, &has_changed, 1);
  if (!has_changed) return false;
  for (int axis = 0; axis < AXES; axis++) {
    point_list_upload(&mobility->faces[axis], level);
    point_list_set(&mobility->faces[axis], level, mobility->fields[axis], 1);
  }
  level_exchange(level, mobility->fields, AXES, 1);
  return true;
}
