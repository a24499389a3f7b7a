#include "turbulence/inflow.h"

#include "kernels/viscous/wall_law.h"

static const double DUCT_INTENSITY = 0.05, FREE_STREAM_INTENSITY = 0.0025;

// The mixing length of the initial state, over the flow's length.
static const double AMBIENT_LENGTH = 0.07;

// Slower inflow, as next to a wall, has the turbulence of this fraction of the flow's speed.
static const double LEAST_SPEED = 1e-3;

// Over the roughest ground, the friction velocity is about this fraction of the mean speed.
static const double MOST_FRICTION = 0.15;

static const double ROOT_C_MU = 0.3;

// The length is the mixing length, C_mu^(3/4) k^(3/2) / epsilon.
typedef struct {
  double kinetic_energy, length;
} Eddies;

// k = 3/2 (intensity speed)^2
static double energy_of(double intensity, double speed) {
  return 1.5 * intensity * speed * intensity * speed;
}

// nu_t = C_mu^(1/4) sqrt(k) length
static TurbulenceLevel level_of(Eddies eddies) {
  return (TurbulenceLevel){eddies.kinetic_energy,
                           sqrt(ROOT_C_MU * eddies.kinetic_energy) * eddies.length};
}

TurbulenceLevel ambient_turbulence(const Case *config) {
  return level_of((Eddies){energy_of(DUCT_INTENSITY, config->scales.speed),
                           AMBIENT_LENGTH * config->scales.length});
}

static Eddies usual_eddies(const OpeningMap *map, const Opening *opening, double speed) {
  const bool is_free = opening_is_free_stream(map, opening);
  return (Eddies){energy_of(is_free ? FREE_STREAM_INTENSITY : DUCT_INTENSITY, speed),
                  opening_turbulence_length(map, opening)};
}

static TurbulenceLevel with_given_keys(Eddies eddies, const Boundary *patch,
                                       const double position[AXES], double speed,
                                       BCEvaluator *evaluator) {
  if (patch->turbulence_intensity)
    eddies.kinetic_energy =
        energy_of(evaluator_value(evaluator, patch->turbulence_intensity, position, true), speed);
  if (patch->turbulence_length)
    eddies.length = evaluator_value(evaluator, patch->turbulence_length, position, true);
  return level_of(eddies);
}

// The slope of the inlet's velocity along the normal of the nearest wall.
static double shear_rate(const InletFluxes *inlets, const InletFace *face, MapPoint point,
                         BCEvaluator *evaluator) {
  const OpeningMap *map = &inlets_profiles_at(inlets, face)->map;
  const double step = 1e-3 * point.distance;
  double ends[SIDES][AXES], squares = 0;
  for (int side = 0; side < SIDES; side++) {
    memcpy(ends[side], face->centroid, sizeof face->centroid);
    for (int n = 0; n < PLANE_AXES; n++)
      ends[side][map->axes[n]] += outward(side) * step * point.rim->normal[n];
  }
  for (int axis = 0; axis < AXES; axis++) {
    Formula *velocity = face->inlet->velocity[axis];
    const double change = evaluator_value(evaluator, velocity, ends[SIDE_HIGH], false) -
                          evaluator_value(evaluator, velocity, ends[SIDE_LOW], false);
    squares += change * change;
  }
  return fabs(inlets->scales[face->inlet->boundary->surface]) * sqrt(squares) / (2 * step);
}

// Production balances dissipation at the shear rate S, with Prandtl's mixing length:
//
//   length = kappa (d + z0),   u* = length S,   k = u*^2 / sqrt(C_mu)
//
// For a logarithmic wind these are the profiles of Richards & Hoxey (1993). A shear layer far from
// the wall gets a shorter length, so that u* stays plausible.
static Eddies sheared_eddies(const InletFluxes *inlets, const InletFace *face, MapPoint point,
                             BCEvaluator *evaluator) {
  const FaceProfiles *profiles = inlets_profiles_at(inlets, face);
  const double rate = shear_rate(inlets, face, point, evaluator);
  const double most =
      MOST_FRICTION * profiles->speeds[point.opening - profiles->map.openings.items];
  const double z0 = COLEBROOK_FACTOR * SPALDING_FACTOR * point.rim->roughness;
  const double u_star = fmin(KARMAN * (point.distance + z0) * rate, most);
  return (Eddies){u_star * u_star / ROOT_C_MU, rate > 0 ? u_star / rate : 0};
}

// Returns `laminar` if the opening's flow is too slow to be turbulent.
static Eddies developed_eddies(const Case *config, MapPoint point, double mean_speed,
                               Eddies laminar) {
  const DevelopedTurbulence level = developed_turbulence(config, point, mean_speed);
  if (!(level.kinetic_energy > 0)) return laminar;
  return (Eddies){level.kinetic_energy,
                  level.eddy_viscosity / sqrt(ROOT_C_MU * level.kinetic_energy)};
}

TurbulenceLevel inlet_turbulence(const InletFluxes *inlets, const InletFace *face,
                                 BCEvaluator *evaluator) {
  const Boundary *patch = face->inlet->boundary;
  const OpeningMap *map = &inlets_profiles_at(inlets, face)->map;
  const MapPoint point = opening_map_locate(map, patch, face->centroid);
  const double local = inlets_mean_speed(inlets, face, evaluator);
  const double speed = fmax(local, LEAST_SPEED * evaluator->config->scales.speed);
  Eddies eddies = usual_eddies(map, point.opening, speed);
  if (point.rim && inlet_is_developed(patch) && face->shape > 0) {
    eddies = developed_eddies(evaluator->config, point, local / face->shape, eddies);
  } else if (point.rim && point.rim->is_wall && opening_is_free_stream(map, point.opening)) {
    const Eddies sheared = sheared_eddies(inlets, face, point, evaluator);
    if (sheared.kinetic_energy > eddies.kinetic_energy) eddies = sheared;
  }
  return with_given_keys(eddies, patch, face->centroid, speed, evaluator);
}

// A pressure leaves the profile free, so it becomes the one that suits the entering turbulence.
// Only that of the developed flow gives a duct its true flow rate.
TurbulenceLevel backflow_turbulence(const InletFluxes *inlets, const OpenFace *face,
                                    BCEvaluator *evaluator) {
  const Case *config = evaluator->config;
  const OpeningMap *map = &inlets->profiles.faces[face->axis][face->side].map;
  double position[AXES];
  open_face_position(&config->grid, face, position);
  const MapPoint point = opening_map_locate(map, face->outlet, position);
  const double speed = config->scales.speed;
  Eddies eddies = usual_eddies(map, point.opening, speed);
  if (point.rim && !opening_is_free_stream(map, point.opening))
    eddies = developed_eddies(config, point, speed, eddies);
  return with_given_keys(eddies, face->outlet, position, speed, evaluator);
}

// The rules are those of the box's faces, except that a free stream is never taken for a wind.
TurbulenceLevel patch_turbulence(const InletFluxes *inlets, const CutCell *cell,
                                 BCEvaluator *evaluator) {
  const Case *config = evaluator->config;
  const InletPoint on_patch = inlet_point_at(&inlets->patch_profiles, inlets->cut_cells,
                                             cell->surface, cell->centroid, cell->normal);
  const Boundary *patch = on_patch.inlet->boundary;
  if (!on_patch.profile) return ambient_turbulence(config);
  InletFace face = {.inlet = on_patch.inlet, .shape = 1};
  memcpy(face.centroid, cell->centroid, sizeof face.centroid);
  const bool is_outlet = boundary_is_outlet(patch);
  const double mean =
      is_outlet ? config->scales.speed : inlets_mean_speed(inlets, &face, evaluator);
  const double speed = fmax(on_patch.shape * mean, LEAST_SPEED * config->scales.speed);
  const bool is_free = patch_profile_is_free_stream(on_patch.profile, config);
  Eddies eddies = {energy_of(is_free ? FREE_STREAM_INTENSITY : DUCT_INTENSITY, speed),
                   patch_profile_turbulence_length(on_patch.profile, config)};
  const MapPoint point = patch_profile_locate(on_patch.profile, cell->centroid);
  if (point.rim && (inlet_is_developed(patch) || (is_outlet && !is_free)))
    eddies = developed_eddies(config, point, mean, eddies);
  return with_given_keys(eddies, patch, cell->centroid, speed, evaluator);
}
