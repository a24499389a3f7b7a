// Builds simulations from strings for tests, and reads their results. Any failure fails the test,
// with the simulation's message. The tests must run under run_on_device.
#pragma once

#include "support.h"

#include "run/results.h"

// Each format gives the text of a case, which may end with overrides, as in
//     solve_simulation(rig, CAVITY SET("grid.cells = %d %d 1") SET("solver.dt = 0.1"), n, n);
// A simulation has a device of the rig's kind, and lasts until the end of the test.
#define SET_MARK "\n--set "
#define SET(setting) SET_MARK setting

// Loads the case, and builds nothing.
Simulation *load_simulation(Rig *rig, const char *format, ...) PRINTF_LIKE(2);

// Sets the case up in its initial state.
Simulation *make_simulation(Rig *rig, const char *format, ...) PRINTF_LIKE(2);

// Solves the case to its end. A steady case must converge.
Simulation *solve_simulation(Rig *rig, const char *format, ...) PRINTF_LIKE(2);

void take_steps(Simulation *simulation, int count);

// Releases all of the rig's simulations early.
void release_simulations(Rig *rig);

// See run/results.h. The values last as long as the simulation.
HostField read_field(Simulation *simulation, const char *name);
Load read_load(const Simulation *simulation, const char *surface);

// The value of a field with one component at these global indices, which this rank must own.
double value_at(const HostField *field, int64_t i, int64_t j, int64_t k);

// Norms over all points of a field. The points have equal weights.
typedef struct {
  double max, rms;
  double deviation; // the standard deviation, which ignores a constant such as the pressure's level
} Norms;

Norms field_norms(Simulation *simulation, const char *name);

// The norms of a field less a formula in x, y, z and t.
Norms error_norms(Simulation *simulation, const char *name, const char *exact, ...) PRINTF_LIKE(3);

// The norms of the difference of a field in two simulations.
Norms difference_norms(Simulation *one, Simulation *other, const char *name);

// The largest magnitude of any velocity component, or of its difference in two simulations.
double max_velocity(Simulation *simulation);
double max_velocity_difference(Simulation *one, Simulation *other);

// The lid-driven cavity. The three arguments are the cells, the Reynolds number and the spacing.
#define CUBIC_CAVITY(cells, reynolds, spacing)                                                     \
  "[grid]\ncells = " cells "\nsize = 1 1 1\n"                                                      \
  "spacing_x = " spacing "\nspacing_y = " spacing "\nspacing_z = " spacing "\n"                    \
  "[fluid]\nkinematic_viscosity = 1/" reynolds "\n"                                                \
  "[boundary lid]\nface = ymax\nvelocity = 1 0 0\n"

#define SQUARE_CAVITY(cells, reynolds, spacing)                                                    \
  CUBIC_CAVITY(cells " 1", reynolds, spacing)                                                      \
  SET("grid.periodic = z") SET("grid.spacing_z = uniform")
