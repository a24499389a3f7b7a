// The Spalart-Allmaras model; kernels/turbulence/spalart_allmaras.h has its equations.
#include "kernels/turbulence/table.h"
#include "turbulence/rans_model.h"

// Solves nu~ f_v1 = nu_t by bisection. A free stream needs at least nu~ = 3 nu for its boundary
// layers to be turbulent (Spalart & Rumsey 2007).
static double working_viscosity_for(TurbulenceLevel level, double viscosity) {
  const double ratio = level.eddy_viscosity / viscosity;
  double low = fmax(ratio, 3), high = low + 4;
  for (int n = 0; n < 40; n++) {
    const double chi = 0.5 * (low + high);
    *(chi * sa_fv1(chi) < ratio ? &low : &high) = chi;
  }
  return low * viscosity;
}

const RansModel SPALART_ALLMARAS_MODEL = {
    .count = 1,
    .variables = {{"nu_tilde", working_viscosity_for, launch_sa_terms,
                   .wall_values = launch_sa_wall_values}},
    .viscosity = launch_sa_viscosity,
    .uses_vorticity = true};
