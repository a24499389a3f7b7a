// The noise of [initial], which starts a transient flow's eddies.
#pragma once

#include "transient/rk3.h"

// Adds white noise, less its divergence and its mean, with the rms that was asked for. A flat axis
// gets none, so that a plane flow stays plane. Collective.
void noise_add(Rk3 *rk3);
