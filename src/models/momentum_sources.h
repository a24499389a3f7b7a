// The explicit source terms Su of the momentum equation, per unit mass. Both solvers take their
// force from here. The implicit part Sp is the wall coefficient of the immersed boundary.
#pragma once

#include "base/list.h"
#include "grid/level.h"

// The sum of the sources that are prescribed as functions of position and time.
typedef struct {
  Field field[AXES];    // the part that varies in space; it has no cells if no part does
  double uniform[AXES]; // the part that does not
  double largest[AXES]; // the largest magnitude of each component on this rank
} PrescribedForce;

// The solution that a source may depend on, on any multigrid level. The halos are current.
typedef struct {
  const Level *level;
  const Field *scalars;  // one for each equation
  bool is_coarse;        // whether the level is a coarse one, where constant terms may be left out
  const Field *velocity; // or NULL, for a fluid at rest
  const Field *coarse_spin; // on a coarse level; see Zones
} MomentumInput;

// A source has one of the two functions, and `self` is passed to it. Neither is collective.
typedef struct {
  const void *self;
  bool needs_field[AXES]; // whether that component of Su varies in space
  bool depends_on_time;
  // For a prescribed source: puts its values at a time into the force. After the first call it may
  // skip the values that do not depend on time.
  Status (*prescribe)(const void *self, double time, bool is_first, PrescribedForce *force,
                      Error *error);
  // For a source that depends on the solution: to = from + weight Su along an axis that needs a
  // field. `from` may be `to`, or have no cells, which stands for zero.
  void (*add_su)(const void *self, const MomentumInput *input, int axis, double weight, Field from,
                 Field to);
} MomentumSource;

// A zeroed list is empty and ready. Nothing here is collective.
typedef struct {
  LIST_OF(MomentumSource) list;
  bool depend_on_time, depend_on_solution; // whether any source does
  PrescribedForce prescribed;
  // The part of the whole force that varies in space, on the finest level. Each component shares
  // the field of `prescribed` unless a source adds to it. It has no cells if no part varies.
  Field total[AXES];
} MomentumSources;

Status momentum_sources_add(MomentumSources *sources, MomentumSource source, Error *error);

// Takes the memory, after the last source was added.
void momentum_sources_finish(MomentumSources *sources, const Level *level, Precision precision);
void momentum_sources_release(MomentumSources *sources);

// Renews `prescribed`.
Status momentum_sources_prescribe(MomentumSources *sources, double time, bool is_first,
                                  Error *error);

// Chooses the fields that momentum_sources_add_su is to fill on a level. A component to which no
// source adds shares the field of `base`, which may have no cells.
void momentum_sources_choose_fields(const MomentumSources *sources, const Level *level,
                                    Precision precision, const Field base[AXES], Field total[AXES]);

// total = base + weight Su, summed over the sources that depend on the solution.
void momentum_sources_add_su(const MomentumSources *sources, const MomentumInput *input,
                             double weight, const Field base[AXES], const Field total[AXES]);
