// The convection schemes; kernels/fluxes.h has their formulas.
#pragma once

// SCHEME_BLENDED is a weighted mean of upwind and central differences. QUICK and van Leer need a
// halo of depth 2. SCHEME_CENTRAL is a faster form of the blend without any upwind part, and only
// the transient momentum kernel has it. SCHEME_PLAIN_QUICK is a faster form of QUICK without slack,
// which only the momentum kernels have.
typedef enum {
  SCHEME_BLENDED,
  SCHEME_QUICK,
  SCHEME_VAN_LEER,
  SCHEME_CENTRAL,
  SCHEME_PLAIN_QUICK
} Scheme;

// This says how much of the convection uses central differences.
typedef struct {
  // With SCHEME_BLENDED, the fraction runs from 0 (upwind) to 1. With SCHEME_QUICK it is 0, or 1
  // for a hybrid scheme: the part of the speed up to a cell Peclet number of 2 convects the central
  // value, and the rest convects QUICK's.
  double fraction;
  double viscosity; // of that Peclet number, also where diffusion is left to an implicit step
  double slack;     // as in quick_excess
} Central;
