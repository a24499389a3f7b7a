// The k-omega SST model; kernels/turbulence/sst.h has its equations.
#include "kernels/turbulence/table.h"
#include "turbulence/rans_model.h"

static double k_for(TurbulenceLevel level, double viscosity) {
  (void)viscosity;
  return level.kinetic_energy;
}

static double omega_for(TurbulenceLevel level, double viscosity) {
  (void)viscosity;
  return level.kinetic_energy / level.eddy_viscosity;
}

const RansModel SST_MODEL = {
    .count = 2,
    .variables = {[SST_K] = {"k", k_for, launch_sst_k_terms,
                             .wall_sources = launch_sst_wall_sources,
                             .buoyancy = launch_k_buoyancy},
                  [SST_OMEGA] = {"omega", omega_for, launch_sst_omega_terms,
                                 .wall_values = launch_sst_wall_values,
                                 .is_singular_at_walls = true,
                                 .buoyancy = launch_sst_omega_buoyancy}},
    .viscosity = launch_sst_viscosity,
    .has_kinetic_energy = true};
