// The random perturbation of [initial] noise, which triggers instabilities and turbulence.
#pragma once

#include "rk3/rk3.h"

// Adds white noise without divergence and without a mean, of the case's root mean square. A flat
// axis gets none, so that a plane flow stays plane. Collective.
void noise_add(Rk3 *rk3);
