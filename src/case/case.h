// A case file, read, checked and with every default filled in.
#pragma once

#include "case/stored.h"
#include "case/surfaces.h"
#include "formula/formula.h"
#include "grid/spacing.h"
#include "kernels/field.h"
#include "parallel/world.h"

// case/keys.c has the word that selects each of these choices.
typedef enum { TURBULENCE_NONE, TURBULENCE_WALE, TURBULENCE_VREMAN } Turbulence;
typedef enum { MODE_STEADY, MODE_TRANSIENT } SolverMode;
typedef enum { DIFFUSION_AUTO, DIFFUSION_EXPLICIT, DIFFUSION_IMPLICIT } DiffusionChoice;
typedef enum {
  CONVECTION_CENTRAL,
  CONVECTION_QUICK,
  CONVECTION_VAN_LEER,
  CONVECTION_UPWIND,
  CONVECTION_AUTO, // only for momentum
} Convection;

// A number that has no default is 0 if it is not given, and such a formula is NULL.

typedef struct {
  int64_t cells[AXES];
  double size[AXES], origin[AXES];
  bool periodic[AXES];
  Spacing spacing[AXES];
} GridSettings;

typedef struct {
  double viscosity; // kinematic, whichever of the two was given
  double dynamic_viscosity;
  double density;
  Formula *acceleration[AXES];
  bool has_bulk_velocity[AXES]; // only on periodic axes
  double bulk_velocity[AXES];
  double gravity[AXES];
  Turbulence turbulence;
} FluidSettings;

typedef struct {
  Formula *velocity[AXES];
  double noise;
  int64_t seed;
  const char *from; // or NULL
} InitialSettings;

typedef struct {
  SolverMode mode;
  Convection convection;
  Precision precision;
  int64_t max_steps;
  double max_minutes;
  double tolerance;
  double relaxation;
  double end_time; // infinite if it is not given
  double dt, cfl;
  double divergence_tolerance;
  DiffusionChoice diffusion;

  bool keeps_bounds; // whether automatic steps are short enough for scalars to make no new extrema
} SolverSettings;

// The largest Courant number of such steps.
#define BOUNDED_CFL 0.7

// At most one of the two is given.
typedef struct {
  double every;
  int64_t every_steps;
} Schedule;

// The fields that a case can write: first the built-in fields, and then its scalars.
typedef struct {
  const char **names; // ended by NULL
  bool *is_chosen;
  int count, built_in_count;
} OutputFields;

typedef struct {
  Schedule schedule;
  OutputFields fields;
  int64_t history_every;
} OutputSettings;

typedef struct {
  int64_t every_steps;
  double every_minutes;
  int64_t keep;
} CheckpointSettings;

typedef struct {
  double start; // infinite if the case has no such section
  bool average[AXES];
} StatisticsSettings;

// The settings of a named section begin with its name.

typedef struct {
  const char *name;
  double diffusivity;
  Formula *initial, *source;
  double expansion, reference;
  Convection convection;
  double turbulent_prandtl;
  Answer always_merge;

  double offset; // as the pressure's, but 0 in double precision
} ScalarSettings;

// Probes and lines lie inside the domain or on its faces.
typedef struct {
  const char *name;
  double at[AXES];
} Probe;

typedef struct {
  const char *name;
  double from[AXES], to[AXES];
  int64_t points;
} Line;

typedef struct {
  const char *name;
  int normal;
  double at;
  Schedule schedule;
} Slice;

// What a surface prescribes for a transported scalar. At most one of the two is not NULL. With
// neither, the scalar has a zero gradient there.
typedef struct {
  Formula *value; // a Dirichlet condition
  Formula *flux;  // a Neumann condition: the flux into the fluid
} ScalarCondition;

// The convection-diffusion equation of a scalar, which a [scalar] section or a model declares.
typedef struct {
  const char *name;
  Convection convection;
  double diffusivity, turbulent_prandtl;
  Formula *initial;
  Formula *source;             // or NULL; a model adds the sources that depend on the solution
  double offset;               // that the stored values are counted from, as for the pressure
  ScalarCondition *conditions; // for each surface
  bool always_merges;          // its small cut cells, also in steps that would be stable
} TransportEquation;

// The sections of one kind, in the file's order.
#define NAMED_LIST(Type)                                                                           \
  struct {                                                                                         \
    Type *items;                                                                                   \
    int count;                                                                                     \
  }

typedef struct {
  GridSettings box;
  FluidSettings fluid;
  InitialSettings initial;
  SolverSettings solver;
  OutputSettings output;
  CheckpointSettings checkpoint;
  NAMED_LIST(ScalarSettings) scalars;
  NAMED_LIST(Boundary) boundaries;
  NAMED_LIST(Solid) solids;
  NAMED_LIST(Probe) probes;
  NAMED_LIST(Line) lines;
  NAMED_LIST(Slice) slices;
  StatisticsSettings statistics;

  Grid grid;
  BoxFace faces[AXES][SIDES];
  bool solids_move;             // any of them
  NAMED_LIST(Surface) surfaces; // named boundaries, the walls of the other faces, and solids
  // What the solvers transport. models_declare fills it, beginning with the [scalar] sections.
  NAMED_LIST(TransportEquation) equations;
  // The pressure is stored as its excess over this datum, which leaves all digits to the flow. It
  // is over density, and only for fluid that has an outlet.
  double pressure_offset;

  const char *path;
  const char *cells_origin; // as formula_origin gives it
  Text resolved;            // the case as understood, defaults included: itself a valid case file
  Text problem; // "section.key = value" for each value of the problem that is not the default
  Text former_defaults; // the same for each default of the stored run that has since changed
  Text warnings;        // a line each
  Text inputs;          // the files that were read, each path ended by a zero byte

  Arena arena;
  Formula *formulas;
} Case;

void case_release(Case *config);

INLINE bool case_is_steady(const Case *config) { return config->solver.mode == MODE_STEADY; }

INLINE const Surface *boundary_surface(const Case *config, const Boundary *boundary) {
  return &config->surfaces.items[boundary->surface];
}

// `solid` is an index into the case's solids.
INLINE const Surface *solid_surface(const Case *config, int solid) {
  return &config->surfaces.items[config->solids.items[solid].surface];
}

// The boundary of the face at one end of the row of cells through `at`, or through the nearest
// cell to that. NULL on a periodic axis.
const Boundary *case_boundary_at(const Case *config, int axis, int side, const int64_t at[AXES]);

// Whether any face of the box has a patch that passes the test.
bool case_has_boundary(const Case *config, BoundaryTest *test);

INLINE const ScalarCondition *case_condition(const Case *config, int equation, int surface) {
  return &config->equations.items[equation].conditions[surface];
}

// The acceleration along an axis for each unit by which a scalar exceeds its reference.
INLINE double buoyancy_coeff(const Case *config, int scalar, int axis) {
  if (scalar >= config->scalars.count) return 0; // The equations of models have no buoyancy.
  return -config->fluid.gravity[axis] * config->scalars.items[scalar].expansion;
}

// Whether any scalar has a lift along the axis or, for NO_AXIS, along any.
bool case_is_buoyant(const Case *config, int axis);
