// The one viscosity that stands for a non-Newtonian fluid in its case's Reynolds number, and in the
// solvers' scales. It is that of Metzner & Reed (1955): a Newtonian fluid with it has the same wall
// stress in a pipe, at the flow's estimated speed U and length D.
#pragma once

#include "regime/survey.h"

// Sets the fluid's `viscosity` and, if its law needs one that is not given, its `min_shear_rate`.
// `config` is the survey's case. The result is the same on every rank. Not collective.
Status apparent_viscosity_set(Case *config, const Survey *survey, Error *error);
