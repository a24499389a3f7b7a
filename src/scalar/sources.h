// The source terms of a scalar's transport equation, each in the linearised form of Patankar
// (1980), per unit volume of fluid:
//
//   S = Su + Sp phi,   with Sp <= 0
//
// A time step treats a source without Sp explicitly, to third order. It treats a source with Sp
// by backward Euler in each stage, which is first order but stable for any step. The steady solver
// puts Sp on its diagonal. Sources act on the finest level only. Sp is stored in single precision,
// so a steady balance of Su against Sp phi holds to about 1e-7 of phi.
#pragma once

#include "base/list.h"
#include "grid/level.h"

// The solution that a source may depend on. The halos are current.
typedef struct {
  const Field *velocity;
  const Field *scalars; // one for each equation, less its offset
} SourceInput;

// `self` is passed to both functions, which are collective.
typedef struct {
  const void *self;
  bool depends_on_solution; // whether the solvers must evaluate it anew in each stage or iteration
  // su += weight Su, in the rank's own cells. `su` is in the flow's precision. NULL if Su is 0.
  void (*add_su)(const void *self, const SourceInput *input, double weight, Field su);
  // sink -= (fluid fraction) Sp, in the rank's own cells. `sink` is single. NULL if Sp is 0.
  void (*add_sp)(const void *self, const SourceInput *input, Field sink);
} ScalarSource;

// A zeroed list is empty and ready.
typedef struct {
  LIST_OF(ScalarSource) list;
  bool depend_on_solution; // whether any source does
  bool has_renewed_sink;   // whether any such source has Sp
} ScalarSources;

// Not collective.
Status scalar_sources_add(ScalarSources *sources, ScalarSource source, Error *error);
void scalar_sources_release(ScalarSources *sources);

typedef enum { EXPLICIT_SOURCES, IMPLICIT_SOURCES } SourceTreatment;

// Adds weight Su of the sources without Sp, or of the sources with Sp, in the order of the list.
void scalar_sources_add_su(const ScalarSources *sources, SourceTreatment treatment,
                           const SourceInput *input, double weight, Field su);

// Sets the sink to the sum of -(fluid fraction) Sp, and renews its halo.
void scalar_sources_find_sink(const ScalarSources *sources, const SourceInput *input,
                              const Level *level, Field sink);
