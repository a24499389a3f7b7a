// The CPU's padded loops for the largest kernels of a variable viscosity.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/viscous/kinematics.h"
#include "kernels/viscous/momentum.h"

#define OF_AXIS(vector) &(vector)[variant_axis(variant)]

PADDED_SWEEP(cut_simplec_start, CutSimplec, OF_AXIS(args.work.frozen), OF_AXIS(args.work.residual),
             OF_AXIS(args.work.change), OF_AXIS(args.work.d_coeff));

PADDED_SWEEP(strain_rate, StrainRate, &args.strain_rate, &args.centred[0], &args.centred[1],
             &args.centred[2]);
