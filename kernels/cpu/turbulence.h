// The CPU's padded loops for the largest kernels of the RANS models.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/turbulence/k_epsilon.h"
#include "kernels/turbulence/spalart_allmaras.h"
#include "kernels/turbulence/sst.h"

#define PADDED_TERMS(name)                                                                         \
  PADDED_SWEEP(name, RansFields, &args.terms.diffusivity, &args.terms.source, &args.terms.sink)

PADDED_SWEEP(rans_residual, RansResidual, &args.residual);
PADDED_TERMS(sst_k_terms);
PADDED_TERMS(sst_omega_terms);
PADDED_TERMS(sa_terms);
PADDED_TERMS(ke_k_terms);
PADDED_TERMS(ke_epsilon_terms);
