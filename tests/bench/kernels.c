// Times single kernels on a periodic cube, and prints for each the gigabytes a second of all ranks
// together, counting the fewest bytes that it could move.
//
//   kernels cpu|gpu CELLS
#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "kernels/multigrid/table.h"
#include "launch/process.h"
#include "multigrid/pressure.h"
#include "tests/unit/support.h"

enum { REPEATS = 5, LAUNCHES = 4 };

typedef struct {
  const Level *level;
  Field doubles[3 * AXES + 1], singles[3], d_coeff[AXES];
  FusedSmoother smoother;
} Bench;

typedef struct {
  const char *name;
  double bytes; // for each cell of the grid
  void (*run)(const Bench *bench);
} Timed;

// Of as much memory as a step uses, so that the caches of many ranks do not hold it.
enum { COPIED_FIELDS = 5 };

static void copy(const Bench *bench) {
  for (int n = 0; n < COPIED_FIELDS; n++)
    device_queue_copy(bench->level->device, bench->doubles[COPIED_FIELDS + n].data,
                      bench->doubles[n].data,
                      box_cells(bench->level->owned) * (int64_t)sizeof(double));
}

static void relax_red(const Bench *bench, int variant) {
  const Field *d_coeff = bench->d_coeff;
  launch_pressure_relax(
      bench->level->device,
      with_variant(with_colour(level_sweep(bench->level, PRECISION_SINGLE), COLOUR_RED), variant),
      &(PressureRelax){.equation = {.d_coeff = {d_coeff[0], d_coeff[1], d_coeff[2]},
                                    .defect = bench->singles[0],
                                    .correction = bench->singles[1]},
                       .over_relaxation = 1});
}

static void half_sweep(const Bench *bench) { relax_red(bench, PLAIN); }

static void half_sweep_by_face(const Bench *bench) { relax_red(bench, WITH_FACE_COEFFS); }

static const Factors UNRELAXED = {{1, 1, 1, 1}};

static void two_sweeps(const Bench *bench) {
  fused_smoother_continue(&bench->smoother, UNRELAXED, bench->singles[0], bench->singles[1],
                          bench->singles[2]);
}

// The middle stage, which reads and writes the most.
static void momentum(const Bench *bench) {
  const Field *fields = bench->doubles;
  StagePredict args = {
      .equation = {.pressure = fields[COUNT_OF(bench->doubles) - 1], .viscosity = 1e-3},
      .pressure_rate = bench->singles[0],
      .own = 1,
      .now = 1e-3,
      .before = 1e-3,
      .span = 1e-3};
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = fields[axis];
    args.earlier[axis] = args.kept[axis] = fields[AXES + axis];
    args.predicted[axis] = fields[2 * AXES + axis];
  }
  const int variant = BY_SCHEME(SCHEME_CENTRAL);
  launch_stage_predict(bench->level->device,
                       with_variant(level_sweep(bench->level, PRECISION_DOUBLE), variant), &args);
}

static void exact_sum(const Bench *bench) {
  const Level *level = bench->level;
  level_combine(level, reduce_field_total(level->device, level_sweep(level, PRECISION_DOUBLE),
                                          &(FieldTotal){.field = bench->doubles[0]}));
}

static void add_noise(const Level *level, const Field fields[AXES]) {
  launch_noise(level->device, level_sweep(level, fields->precision),
               &(Noise){.velocity = {fields[0], fields[1], fields[2]},
                        .whole = grid_box(&level->shape.grid),
                        .seed = 1,
                        .amplitude = {1, 1, 1}});
}

// The best of several tries, each as slow as the slowest rank.
static Status time_kernel(Rig *rig, const Bench *bench, const Timed *timed) {
  double best = INFINITY;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    TRY(world_agree(rig->world, device_status(&rig->device, &rig->error), &rig->error));
    const double began = world_clock();
    for (int n = 0; n < LAUNCHES; n++) timed->run(bench);
    TRY(world_agree(rig->world, device_status(&rig->device, &rig->error), &rig->error));
    best = fmin(best, (world_clock() - began) / LAUNCHES);
  }
  const double cells = (double)box_cells(grid_box(&bench->level->shape.grid));
  if (rig->world->rank == 0) printf("%s: %.1f\n", timed->name, 1e-9 * timed->bytes * cells / best);
  return STATUS_OK;
}

static Status time_all(Rig *rig, DeviceKind kind, int64_t cells) {
  static const Timed KERNELS[] = {
      {"copy", 16 * COPIED_FIELDS, copy},
      {"red-black half-sweep", 8, half_sweep},
      {"the same with a coefficient on each face", 20, half_sweep_by_face},
      {"two sweeps in one pass", 12, two_sweeps},
      {"momentum", 108, momentum},
      {"exact sum", 8, exact_sum}};
  TRY(device_open(&rig->device, kind, 0, rig->world->threads, &rig->error));
  Bench bench = {make_level(
      rig, (LevelRecipe){{cells, cells, cells}, {true, true, true}, .split_axis = NO_AXIS})};
  level_cleared_fields(bench.level, PRECISION_DOUBLE, bench.doubles, COUNT_OF(bench.doubles));
  level_cleared_fields(bench.level, PRECISION_SINGLE, bench.singles, COUNT_OF(bench.singles));
  level_cleared_fields(bench.level, PRECISION_SINGLE, bench.d_coeff, AXES);
  level_fill(bench.level, bench.d_coeff, AXES, 1);
  add_noise(bench.level, bench.doubles);
  add_noise(bench.level, bench.singles);
  TRY(fused_smoother_create(&bench.smoother, bench.level, &rig->arena, &rig->error));
  fused_smoother_start(&bench.smoother, UNRELAXED, bench.singles[0], bench.singles[1],
                       bench.singles[2]);
  for (int n = 0; n < COUNT_OF(KERNELS); n++) TRY(time_kernel(rig, &bench, &KERNELS[n]));
  return STATUS_OK;
}

int main(int argc, char **argv) {
  World world;
  Rig rig = {&world};
  const int64_t cells = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  Status status = process_start(&world, &rig.error);
  if (status == STATUS_OK)
    status =
        cells > 0 && cells % 2 == 0
            ? time_all(&rig, strcmp(argv[1], "gpu") == 0 ? DEVICE_GPU : DEVICE_CPU, cells)
            : FAIL(&rig.error, STATUS_BAD_INPUT, "give cpu or gpu, and an even number of cells");
  if (status != STATUS_OK) fprintf(stderr, "kernels: %s\n", rig.error.message);
  device_close(&rig.device);
  arena_release(&rig.arena);
  process_finish(&world);
  return (int)status;
}
