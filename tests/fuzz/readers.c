// A libFuzzer target for the readers of case, spacing, table, STL, OBJ, TIFF and raw files; READER
// picks one when it is compiled. What they accept is also cut into cells, as a run would do.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "launch/process.h"
#include "reader/load.h"
#include "shapes/fractions.h"

typedef enum {
  READ_CASE,
  READ_GRID,
  READ_SPACING,
  READ_TABLE,
  READ_STL,
  READ_OBJ,
  READ_TIFF,
  READ_RAW
} ReaderKind;

#ifndef READER
#define READER READ_CASE
#endif

#define AROUND_A_MESH                                                                              \
  "[grid]\nsize = 2 2 2\norigin = -0.5 -0.5 -0.5\n[fluid]\nkinematic_viscosity = 1\n"              \
  "[solid body]\nfile = %s\n"

#define AROUND_AN_IMAGE                                                                            \
  "[grid]\nperiodic = x\n[fluid]\nkinematic_viscosity = 1\nacceleration = 1 0 0\n"                 \
  "[solid rock]\nvoxel_size = 1\nfile = %s\n"

// They name the fuzzer's input, which is not a case itself.
static const char *const CASES[] = {
    [READ_SPACING] =
        "[grid]\nsize = 1 1 1\nspacing_x = file %s\n[fluid]\nkinematic_viscosity = 1\n",
    [READ_TABLE] = "[table t]\nfile = %s\nperiodic = yes\n[grid]\nsize = 1 1 1\n"
                   "[fluid]\nkinematic_viscosity = 1\nacceleration = table(t, 9*x*t), 0, 0\n"
                   "[solver]\nmode = transient\nend_time = 1\n",
    [READ_STL] = AROUND_A_MESH,
    [READ_OBJ] = AROUND_A_MESH "invert = yes\n",
    [READ_TIFF] = AROUND_AN_IMAGE,
    [READ_RAW] = AROUND_AN_IMAGE "voxels = 5 4 3\nthreshold = 0.5\n"};

static int file_of(const void *bytes, size_t count, Path *path) {
  const int file = memfd_create("input", 0);
  if (file < 0 || write(file, bytes, count) != (ssize_t)count) abort();
  *path = path_of("/proc/self/fd/%d", file);
  return file;
}

static void cut_cells(const Case *config, Error *error) {
  SolidSet solid_set;
  if (solid_set_create(&solid_set, config, error) == STATUS_OK) {
    for (int64_t n = 0; n < 3; n++) {
      const Fraction fraction = fraction_of(&solid_set, (int64_t[]){n, 1, 1}, NO_AXIS, 0);
      if (!(fraction.fluid >= -1e-6 && fraction.fluid <= 1 + 1e-6)) abort();
      (void)solid_set_walls_near(&solid_set, fraction.centroid);
    }
  }
  solid_set_release(&solid_set);
}

// These are the fields that the seeds ask for.
static void name_fields(const Case *config, Text *names) {
  (void)config;
  names_add(names, "velocity");
  names_add(names, "pressure");
  names_add(names, "q_criterion");
}

// The automatic grid chooses only one axis, so that it stays small.
static void load(const World *world, const char *path) {
  static const char *const SMALL[] = {READER == READ_GRID ? "grid.cells=auto 3 3"
                                                          : "grid.cells=4 3 3"};
  Case config;
  Error error = {""};
  const CaseSource source = {.path = path, .settings = SMALL, .setting_count = COUNT_OF(SMALL)};
  const Status status = case_load(&config, world, &source, name_fields, &error);
  if (status == STATUS_OK)
    cut_cells(&config, &error);
  else if (status != STATUS_BAD_INPUT || !error.message[0])
    abort();
  case_release(&config);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t count); // NOLINT(readability-identifier-naming)

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t count) { // NOLINT(readability-identifier-naming)
  static World world;
  if (!world.communicators && process_start(&world, &(Error){0}) != STATUS_OK) abort();
  Path input, path;
  const int file = file_of(bytes, count, &input);
  const ReaderKind kind = READER;
  if (kind == READ_CASE || kind == READ_GRID) {
    load(&world, input.text);
  } else {
    const char *format = CASES[kind], *gap = strstr(format, "%s");
    const Path text = path_of("%.*s%s%s", (int)(gap - format), format, input.text, gap + 2);
    const int naming = file_of(text.text, strlen(text.text), &path);
    load(&world, path.text);
    if (close(naming) != 0) abort();
  }
  return close(file) == 0 ? 0 : -1;
}
