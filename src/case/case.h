// A case file, read, checked and with every default filled in.
#pragma once

#include "base/arena.h"
#include "case/formula.h"
#include "grid/grid.h"
#include "parallel/world.h"

typedef enum { BOUNDARY_WALL, BOUNDARY_SLIP } BoundaryType;
typedef enum { MODE_STEADY } SolverMode;
typedef enum {
  CONVECTION_CENTRAL,
  CONVECTION_QUICK,
  CONVECTION_VAN_LEER,
  CONVECTION_UPWIND,
} Convection;
typedef enum { OUTPUT_VELOCITY, OUTPUT_PRESSURE, OUTPUT_FIELDS } OutputField;

// No Formula pointer below is NULL: a default is the formula 0.

typedef struct {
  double viscosity; // kinematic, above zero
  double density;
  Formula *acceleration[AXES];
  bool has_bulk_velocity[AXES]; // only on periodic axes
  double bulk_velocity[AXES];
} FluidSettings;

typedef struct {
  const char *name;
  BoundaryType type;
  Formula *velocity[AXES];
} Boundary;

typedef struct {
  SolverMode mode;
  Convection convection;
  int64_t max_steps;
  double max_minutes; // 0 for no limit
  double tolerance;
  double relaxation; // between 0 and 1; 0 for automatic
} SolverSettings;

typedef struct {
  int64_t every_steps; // 0 for the last state only
  bool fields[OUTPUT_FIELDS];
  int64_t history_every;
} OutputSettings;

typedef struct {
  int64_t every_steps; // 0 for none by steps
  double every_minutes;
  int64_t keep;
} CheckpointSettings;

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
  Grid grid;
  FluidSettings fluid;
  Formula *initial_velocity[AXES];
  const Boundary *face[AXES][SIDES]; // NULL on a periodic axis, and only there
  double wall_speed;                 // the largest velocity component of any wall
  SolverSettings solver;
  OutputSettings output;
  CheckpointSettings checkpoint;
  Probe *probes;
  int probe_count;
  Line *lines;
  int line_count;

  const char *resolved; // the case as understood, defaults included: itself a valid case file
  const char *problem;  // a line "section.key = value" for each value that defines the problem
  const char *warnings; // a line each

  Arena arena;
  Formula *formulas; // all of them, linked, for case_release
} Case;

// Reads the file at `path` with the changes of `--set`. Collective: rank 0 reads the files, and
// all ranks get the same result. Call case_release afterwards, whatever the status.
Status case_load(Case *spec, const World *world, const char *path, const char *const *settings,
                 int setting_count, Error *error);
void case_release(Case *spec);

// Appends a line for each value that differs between two `problem` texts; nothing if they agree.
void case_compare_problems(const char *before, const char *now, Text *differences);

// Appends every key with its default and meaning, for `--keys`.
void case_describe_keys(Text *text);
