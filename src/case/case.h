// A case file, read, checked and with every default filled in.
#pragma once

#include "case/formula.h"
#include "grid/spacing.h"
#include "parallel/world.h"

// Each of these is in the order of its list of words in case/keys.c.
typedef enum { BOUNDARY_WALL, BOUNDARY_SLIP } BoundaryType;
typedef enum { MODE_STEADY, MODE_TRANSIENT } SolverMode;
typedef enum { DIFFUSION_AUTO, DIFFUSION_EXPLICIT, DIFFUSION_IMPLICIT } DiffusionChoice;
typedef enum {
  CONVECTION_CENTRAL,
  CONVECTION_QUICK,
  CONVECTION_VAN_LEER,
  CONVECTION_UPWIND,
} Convection;
typedef enum {
  OUTPUT_VELOCITY,
  OUTPUT_PRESSURE,
  OUTPUT_VORTICITY,
  OUTPUT_Q,
  OUTPUT_FIELDS
} OutputField;

// A number that has no default is 0 if it is not given. No Formula pointer is NULL.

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
  int64_t max_steps;
  double max_minutes;
  double tolerance;
  double relaxation;
  double end_time; // infinite if it is not given
  double dt, cfl;
  double divergence_tolerance;
  DiffusionChoice diffusion;
} SolverSettings;

// At most one of the two is given.
typedef struct {
  double every;
  int64_t every_steps;
} Schedule;

typedef struct {
  Schedule schedule;
  bool fields[OUTPUT_FIELDS];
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
  bool faces[AXES * SIDES];
  BoundaryType type;
  Formula *velocity[AXES];
} Boundary;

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
  NAMED_LIST(Boundary) boundaries;
  NAMED_LIST(Probe) probes;
  NAMED_LIST(Line) lines;
  NAMED_LIST(Slice) slices;
  StatisticsSettings statistics;

  Grid grid;
  const Boundary *face[AXES][SIDES]; // NULL on a periodic axis, and only there
  double wall_speed;                 // the largest velocity component of any wall

  const char *path;
  const char *cells_origin; // as formula_origin gives it
  Text resolved;            // the case as understood, defaults included: itself a valid case file
  Text problem;  // "section.key = value" for each value of the problem that is not the default
  Text warnings; // a line each
  Text inputs;   // the files that were read, each path ended by a zero byte

  Arena arena;
  Formula *formulas;
} Case;

// Reads the file at `path` with the changes of `--set`. Collective: rank 0 reads the files, and
// all ranks get the same result. Call case_release afterwards, whatever the status.
Status case_load(Case *spec, const World *world, const char *path, const char *const *settings,
                 int setting_count, Error *error);
void case_release(Case *spec);

#define STATISTICS_START "statistics.start"

// The value of a key in a `problem` text; empty if it has none.
Span case_problem_value(const char *problem, const char *key);

// Appends a line for each value that differs between two `problem` texts, among the keys that begin
// with `prefix`; nothing if they agree.
void case_compare_problems(const char *before, const char *now, const char *prefix,
                           Text *differences);
