// The law of a non-Newtonian fluid, from its keys.
#pragma once

#include "case/case.h"
#include "kernels/models/viscosity_curve.h"

// Carreau's law does not use `min_shear_rate`.
INLINE ViscosityCurve rheology_curve(const FluidSettings *fluid, double min_shear_rate) {
  const Rheology *given = &fluid->rheology;
  if (given->kind == RHEOLOGY_CARREAU)
    return (ViscosityCurve){
        .at_infinity = given->infinite_shear_viscosity / fluid->density,
        .at_rest = (given->zero_shear_viscosity - given->infinite_shear_viscosity) / fluid->density,
        .flow_index = given->flow_index,
        .least_rate = 1 / given->time_constant};
  return (ViscosityCurve){.yield_stress = given->yield_stress / fluid->density,
                          .at_rest = given->consistency / fluid->density *
                                     power(min_shear_rate, given->flow_index - 1),
                          .flow_index = given->flow_index,
                          .least_rate = min_shear_rate};
}
