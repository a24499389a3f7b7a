// A libFuzzer target for the readers of case, spacing, table, STL, OBJ, TIFF and raw files, and of
// the formulas of results. The variable FUZZ_READER picks one. What they accept is also cut into
// cells and evaluated, as a run would do.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "ini/quantity_names.h"
#include "launch/process.h"
#include "reader/load.h"
#include "shapes/fractions.h"

#define AROUND_A_MESH                                                                              \
  "[grid]\nsize = 2 2 2\norigin = -0.5 -0.5 -0.5\n[fluid]\nkinematic_viscosity = 1\n"              \
  "[solid body]\nfile = "

#define AROUND_AN_IMAGE                                                                            \
  "[grid]\nperiodic = x\n[fluid]\nkinematic_viscosity = 1\nacceleration = 1 0 0\n"                 \
  "[solid rock]\nvoxel_size = 1\nfile = "

// It has each kind of owner of a quantity, with names that begin alike and hold operators.
#define BEFORE_A_RESULT                                                                            \
  "[constants]\nU = 2\n[grid]\nsize = 2 2 2\n[fluid]\nkinematic_viscosity = 1\n"                   \
  "[solver]\nmode = transient\nend_time = 1\n[scalar T]\ndiffusivity = 1\n"                        \
  "[scalar T-2]\ndiffusivity = 1\n[boundary in]\nface = xmin\ntype = outlet\n"                     \
  "[boundary in-out]\nface = xmax\ntype = outlet\n[solid car]\nfile = " SEEDS "parts.obj\n"        \
  "[boundary tyre]\non = car\npart = front-wheel\n[probe a]\nat = 1 1 1\n"                         \
  "[slice cut]\nnormal = x\nat = 1\n[table curve]\nfile = " SEEDS "table/commas.csv\n"             \
  "[zone fan]\nshape = sphere\ncenter = 1 1 1\nradius = 0.5\nfan_curve = curve\n"                  \
  "direction = 1 0 0\n[result first]\nvalue = a.p\n[result second]\nvalue = "

#define SEEDS "/proc/self/cwd/tests/fuzz/seeds/"

// The case is `before`, then the fuzzer's input or the path of a file that holds it, then `after`.
typedef struct {
  const char *name;
  bool is_a_file;
  const char *before, *after;
} Target;

static const Target TARGETS[] = {
    {"case", false, "", ""},
    {"grid", false, "", ""},
    {"result", false, BEFORE_A_RESULT, ""},
    {"spacing", true, "[fluid]\nkinematic_viscosity = 1\n[grid]\nsize = 1 1 1\nspacing_x = file ",
     ""},
    {"table", true, "[table t]\nfile = ",
     "\nperiodic = yes\n[grid]\nsize = 1 1 1\n"
     "[fluid]\nkinematic_viscosity = 1\nacceleration = table(t, 9*x*t), 0, 0\n"
     "[solver]\nmode = transient\nend_time = 1\n"},
    {"stl", true, AROUND_A_MESH, ""},
    {"obj", true, AROUND_A_MESH, "\ninvert = yes\n"},
    {"tiff", true, AROUND_AN_IMAGE, ""},
    {"raw", true, AROUND_AN_IMAGE, "\nvoxels = 5 4 3\nthreshold = 0.5\n"}};

static const Target *chosen_target(void) {
  const char *name = getenv("FUZZ_READER");
  for (size_t n = 0; name && n < COUNT_OF(TARGETS); n++)
    if (strcmp(name, TARGETS[n].name) == 0) return &TARGETS[n];
  abort();
}

static int file_of(const char *before, const void *bytes, size_t count, const char *after,
                   Path *path) {
  const int file = memfd_create("input", 0);
  if (file < 0 || dprintf(file, "%s", before) < 0 || write(file, bytes, count) != (ssize_t)count ||
      dprintf(file, "%s", after) < 0)
    abort();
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

// Each operand must be one of the case's quantities, and each of those must have an owner.
static void evaluate_results(const Case *config) {
  double *operands = calloc((size_t)config->quantities.count + 1, sizeof *operands);
  if (!operands) abort();
  int64_t first = 0;
  for (int64_t n = 0; n < config->results.count; n++) {
    (void)formula_of_operands(config->results.items[n].value, operands + first, 0.5);
    first += formula_operand_count(config->results.items[n].value);
  }
  free(operands);
  if (first != config->quantities.count) abort();
  for (int64_t n = 0; n < first; n++)
    if (!quantity_owner_name(config, config->quantities.items[n])[0]) abort();
}

// These are the fields that the seeds ask for.
static void name_fields(const Case *config, Text *names) {
  (void)config;
  names_add(names, "velocity");
  names_add(names, "pressure");
  names_add(names, "q_criterion");
}

// The automatic grid chooses only one axis, so that it stays small.
static void load(const World *world, const Target *target, const char *path) {
  const char *const cells =
      strcmp(target->name, "grid") == 0 ? "grid.cells=auto 3 3" : "grid.cells=4 3 3";
  Case config;
  Error error = {""};
  const CaseSource source = {.path = path, .settings = &cells, .setting_count = 1};
  const Status status = case_load(&config, world, &source, name_fields, &error);
  if (status == STATUS_OK) {
    cut_cells(&config, &error);
    evaluate_results(&config);
  } else if (status != STATUS_BAD_INPUT || !error.message[0]) {
    abort();
  }
  case_release(&config);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t count); // NOLINT(readability-identifier-naming)

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t count) { // NOLINT(readability-identifier-naming)
  static World world;
  if (!world.communicators && process_start(&world, &(Error){0}) != STATUS_OK) abort();
  const Target *target = chosen_target();
  Path input, path;
  const int file = file_of("", bytes, count, "", &input);
  const int case_file =
      target->is_a_file
          ? file_of(target->before, input.text, strlen(input.text), target->after, &path)
          : file_of(target->before, bytes, count, target->after, &path);
  load(&world, target, path.text);
  if (close(file) != 0 || close(case_file) != 0) abort();
  return 0;
}
