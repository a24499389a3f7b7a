// The realizable k-epsilon model; kernels/turbulence/k_epsilon.h has its equations.
#include "kernels/turbulence/table.h"
#include "turbulence/rans_model.h"

static double k_for(TurbulenceLevel level, double viscosity) {
  (void)viscosity;
  return level.kinetic_energy;
}

static double epsilon_for(TurbulenceLevel level, double viscosity) {
  (void)viscosity;
  return KE_C_MU * level.kinetic_energy * level.kinetic_energy / level.eddy_viscosity;
}

const RansModel K_EPSILON_MODEL = {
    .count = 2,
    .variables = {[KE_K] = {"k", k_for, launch_ke_k_terms, .wall_sources = launch_ke_wall_sources,
                            .buoyancy = launch_k_buoyancy},
                  [KE_EPSILON] = {"epsilon", epsilon_for, launch_ke_epsilon_terms,
                                  .wall_values = launch_ke_wall_values,
                                  .buoyancy = launch_ke_epsilon_buoyancy}},
    .viscosity = launch_ke_viscosity,
    .has_kinetic_energy = true};
