// What the unit tests share.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "grid/level.h"
#include "grid/spacing.h"

enum { EXIT_SKIPPED = 77 };

#define assert_succeeds(call) assert_int_equal((call), STATUS_OK)
#define assert_same_bits(a, b) assert_int_equal(bits_of(a), bits_of(b))
#define assert_close(a, b, tolerance) assert_true(fabs((a) - (b)) <= (tolerance))

// These print the numbers if they fail. A NaN always fails.
#define assert_below(value, limit)                                                                 \
  check_between(#value, (value), -INFINITY, nextafter((limit), -INFINITY), __FILE__, __LINE__)
#define assert_between(value, low, high)                                                           \
  check_between(#value, (value), (low), (high), __FILE__, __LINE__)
void check_between(const char *name, double value, double low, double high, const char *file,
                   int line);

// The state of each test that runs on a device.
typedef struct {
  World *world;
  Device device;
  Arena arena;
  Error error;
  struct TestSimulation *simulations; // see simulations.h
} Rig;

// Runs the tests on the device named in argv[1], on all ranks. Without a GPU, its tests are skipped
// unless FLOWSOLVE_REQUIRE_GPU is set.
int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, int count);

// Of length 1, from 0.
GridAxis make_axis(int64_t cells, bool periodic, Spacing spacing, Arena *arena);

typedef struct {
  int64_t cells[AXES];
  bool periodic[AXES];
  double stretching; // tanh's strength on all axes, or 0
  int split_axis;    // all ranks lie along it; NO_AXIS for the best split
  double size[AXES]; // 0 counts as 1
  int halo_depth;    // 0 counts as 1
} LevelRecipe;

Level *make_level(Rig *rig, LevelRecipe recipe);

typedef double CellValue(const void *context, const int64_t at[AXES]);

// Sets the cells of the box.
void set_field(const Level *level, Field field, Box box, CellValue *value, const void *context);

// Fails unless each cell of the box is within the tolerance of the value.
void assert_field(const Level *level, Field field, Box box, CellValue *value, const void *context,
                  double tolerance);

// Evenly between -1 and 1, and the same for the same seed.
double random_number(uint64_t seed);
