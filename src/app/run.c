#include "app/run.h"

#include <inttypes.h>

#include "app/describe.h"
#include "app/device_select.h"
#include "app/output_changes.h"
#include "flow/setup.h"
#include "kernels/timings.h"

// For each rank. Looking at the solids takes real memory, which --check must not run out of.
enum { MOST_CELLS_TO_CHECK = 1 << 26 };

// For each rank, of the grid on which --check tries a case that is too large for this machine.
enum { MOST_COARSE_CELLS = 1 << 17 };

// A plan's lists of halos and faces are real too. Beyond this many cells a rank, only a bound is
// given.
static const double MOST_CELLS_TO_PLAN = 1e10;

static Status read_case(Run *run, Error *error) {
  const Options *options = run->options;
  TRY(restart_read_case(&run->config, options, run->world, error));
  TRY(world_agree(run->world, models_declare(&run->config, error), error));
  display_warnings(run->display, text_string(&run->config.warnings));
  memcpy(run->parts, options->split, sizeof run->parts);
  const Status status = partition_choose(run->config.box.cells, run->config.box.periodic,
                                         run->world->ranks, run->parts, error);
  if (status == STATUS_OK) return STATUS_OK;
  return FAIL(error, status, "%s: %s", run->config.cells_origin, error->message);
}

static Status find_cut_cells(Run *run, bool looks_at_solids, Error *error) {
  Text warnings = {0};
  const Status status =
      flow_find_cut_cells(&run->flow, &run->config, run->world, run->parts,
                          looks_at_solids ? &warnings : NULL, &run->storage, error);
  display_warnings(run->display, text_string(&warnings));
  text_release(&warnings);
  return status;
}

static Status take_memory(Run *run, Device *device, Error *error) {
  TRY(flow_create(&run->flow, run->world, device, &run->storage, error));
  TRY(solver_create(&run->solver, &run->flow, &run->storage, error));
  TRY(recorder_create(&run->recorder, run->options->output.text, &run->flow, &run->solver,
                      &run->storage, error));
  return state_check(&run->storage.state, error);
}

static void release_flow(Run *run) {
  recorder_release(&run->recorder);
  flow_release(&run->flow);
  storage_release(&run->storage);
  run->recorder = (Recorder){0};
  run->flow = (Flow){0};
}

// Takes the run's memory on a device that only counts it.
static Status plan(Run *run, bool looks_at_solids, MemoryNeed *need, Error *error) {
  Device counter;
  TRY(find_cut_cells(run, looks_at_solids, error));
  TRY(device_open(&counter, DEVICE_PLAN, 0, 1, error));
  TRY(world_agree(run->world, take_memory(run, &counter, error), error));
  *need = memory_of_plan(&run->config, run->world, &counter, looks_at_solids);
  const Status status = looks_at_solids ? flow_bc_start(&run->flow.bc, error) : STATUS_OK;
  release_flow(run);
  return status;
}

// Linux would grant too much memory, and kill the run once it is used. Most runs are so far from
// the limit, on either side, that they need no plan.
static Status check_memory(Run *run, Error *error) {
  const Case *config = &run->config;
  if (memory_check(memory_bound(config, run->world, true), "", config, run->world, &run->device,
                   error) == STATUS_OK)
    return STATUS_OK;
  if (cells_of_rank(&run->config, run->world) > MOST_CELLS_TO_CHECK)
    TRY(memory_check(memory_bound(config, run->world, false), "at least", config, run->world,
                     &run->device, error));
  MemoryNeed need;
  TRY(plan(run, false, &need, error));
  return memory_check(need, "about", config, run->world, &run->device, error);
}

static Status lock_folder(Run *run, Error *error) {
  TRY(ON_FIRST_RANK(run->world, folder_lock_acquire(&run->lock, run->options->output.text, error),
                    error));
  if (run->lock.is_unsupported)
    display_warnings(
        run->display,
        "the output folder's file system has no locks, so a second job there would go unnoticed");
  return STATUS_OK;
}

static Status check_folder(const Run *run, Error *error) {
  const bool is_continued = run->restart.kind == RESTART_OWN_CHECKPOINT;
  TRY(ON_FIRST_RANK(run->world, folder_lock_check_writable(&run->lock, error), error));
  return ON_FIRST_RANK(
      run->world,
      folder_check_name_clashes(run->options->output.text, &run->config, is_continued, error),
      error);
}

static Status begin_from_restart(Run *run, Error *error) {
  TRY(restart_load(&run->restart, &run->flow, &run->recorder.history, &run->storage.state, error));
  if (run->restart.is_same_problem) run->recorder.earlier_traffic = run->restart.header.traffic;
  run->recorder.seed = restart_seed(&run->restart);
  run->recorder.has_checkpoint = run->restart.kind == RESTART_OWN_CHECKPOINT;
  if (run->restart.kind == RESTART_OTHER_RUN) run->recorder.last_snapshot = -1;
  const StartMode start_mode = run->restart.is_same_problem             ? START_CONTINUE
                               : run->restart.kind == RESTART_OTHER_RUN ? START_FROM_OTHER
                                                                        : START_INITIAL;
  run->first_step = run->flow.solution.step;
  return solver_begin(&run->solver, start_mode, &run->report, error);
}

static Status find_restart_and_device(Run *run, Error *error) {
  TRY(restart_find(&run->restart, run->options, run->world, run->display, &run->config, error));
  if (run->restart.kind != RESTART_OWN_CHECKPOINT) TRY(check_folder(run, error));
  return device_select(&run->device, run->world, run->options->device, run->display,
                       &run->why_no_gpu, error);
}

// After the survey.
static Status set_up(Run *run, Error *error) {
  TRY(world_agree(run->world, take_memory(run, &run->device, error), error));
  TRY(flow_start(&run->flow, error));
  run->inlet_mismatch = run->flow.bc.inlets.mismatch;
  TRY(solver_start(&run->solver, &run->storage, error));
  return begin_from_restart(run, error);
}

// No file is changed before all of this has succeeded.
static Status prepare(Run *run, Error *error) {
  TRY(lock_folder(run, error));
  TRY(find_restart_and_device(run, error));
  if (run->options->timings) timings_start(&run->device, world_clock() - run->launched);
  TRY(check_memory(run, error));
  TRY(find_cut_cells(run, true, error));
  return set_up(run, error);
}

// The summary is the last thing that a run writes.
static Status find_if_complete(Run *run, bool *complete, Error *error) {
  Outcome outcome = OUTCOME_UNKNOWN;
  int64_t step = 0;
  TRY(ON_FIRST_RANK(
      run->world, summary_read_outcome(run->options->output.text, &outcome, &step, error), error));
  run_judge(run);
  *complete = run->restart.kind == RESTART_OWN_CHECKPOINT && outcome != OUTCOME_RUNNING &&
              outcome == run->summary.outcome && step == run->flow.solution.step;
  world_broadcast(run->world, complete, sizeof *complete);
  return STATUS_OK;
}

static Status solve(Run *run, Error *error) {
  TRY(prepare(run, error));
  bool complete;
  TRY(find_if_complete(run, &complete, error));
  if (complete) {
    TRY(warn_of_output_changes(run, error));
    describe_complete(run);
    return run_exit_status(run, error);
  }
  TRY(check_folder(run, error));
  describe_start(run);
  TRY(restart_clear_folder(&run->restart, error));
  return run_to_the_end(run, error);
}

static void release_run(Run *run) {
  release_flow(run);
  folder_lock_release(&run->lock);
  device_close(&run->device);
  arena_release(&run->restart.arena);
  case_release(&run->config);
}

// Does all that a run does before its first step, but for writing.
static Status rehearse(Run *run, bool has_told_of_solids, Error *error) {
  Text told_before = {0};
  const Status status = has_told_of_solids
                            ? flow_find_cut_cells(&run->flow, &run->config, run->world, run->parts,
                                                  &told_before, &run->storage, error)
                            : find_cut_cells(run, true, error);
  text_release(&told_before);
  TRY(status);
  TRY(set_up(run, error));
  bool complete;
  TRY(find_if_complete(run, &complete, error));
  if (!complete) TRY(check_folder(run, error));
  double until;
  return run->summary.outcome == OUTCOME_RUNNING ? solver_plan(&run->solver, &until, error)
                                                 : STATUS_OK;
}

// Halves the largest count until the cells are few enough.
static Path coarse_cells(const Run *run) {
  Box box = grid_box(&run->config.grid);
  while (box_cells(box) > (int64_t)MOST_COARSE_CELLS * run->world->ranks) {
    int most = 0;
    for (int axis = 1; axis < AXES; axis++)
      if (box.hi[axis] > box.hi[most]) most = axis;
    box.hi[most] /= 2;
  }
  return path_of("%" PRId64 " %" PRId64 " %" PRId64, box.hi[0], box.hi[1], box.hi[2]);
}

static Status rehearse_on(Run *coarse, const char *cells, Error *error) {
  const Path setting = path_of("grid.cells=%s", cells);
  const char *const more[] = {setting.text,
                              "grid.spacing_x=", "grid.spacing_y=", "grid.spacing_z="};
  const Options *options = coarse->options;
  const int count = options->setting_count + COUNT_OF(more);
  const char **settings =
      (const char **)arena_alloc(&coarse->restart.arena, count, sizeof *settings, error);
  TRY(world_agree(coarse->world, settings ? STATUS_OK : STATUS_SYSTEM, error));
  for (int n = 0; n < count && settings; n++)
    settings[n] =
        n < options->setting_count ? options->settings[n] : more[n - options->setting_count];
  TRY(case_load(&coarse->config, coarse->world, options->case_path, settings, count, NULL, error));
  TRY(world_agree(coarse->world, models_declare(&coarse->config, error), error));
  TRY(partition_choose(coarse->config.box.cells, coarse->config.box.periodic, coarse->world->ranks,
                       coarse->parts, error));
  TRY(world_agree(coarse->world,
                  device_open(&coarse->device, DEVICE_CPU, 0, coarse->world->threads, error),
                  error));
  TRY(find_cut_cells(coarse, true, error));
  return set_up(coarse, error);
}

// A coarse grid may miss a patch, or close a passage between solids.
static bool has_fine_features(const Case *config) {
  bool has = config->solids.count > 0;
  for (int face = 0; face < AXES * SIDES; face++)
    has |= config->faces[face / SIDES][face % SIDES].cells != NULL;
  return has;
}

// A case for a larger machine is no mistake. `error` comes with what this one lacks.
static Status rehearse_coarsely(Run *run, Error *error) {
  const Path cells = coarse_cells(run);
  error_describe(error, "%s. The set-up is therefore tried on only %s cells", error->message,
                 cells.text);
  display_warnings(run->display, error->message);
  Run coarse = {run->options, run->world, &(Display){0}};
  const Status status = rehearse_on(&coarse, cells.text, error);
  release_run(&coarse);
  if (status == STATUS_BAD_INPUT && !has_fine_features(&run->config)) return status;
  if (status == STATUS_OK) return STATUS_OK;
  error_describe(error, "on those cells, which may be too few, it fails: %s", error->message);
  display_warnings(run->display, error->message);
  return STATUS_OK;
}

static Status check(Run *run, Error *error) {
  const double cells = cells_of_rank(&run->config, run->world);
  const bool has_cut_cells = run->config.solids.count == 0 || cells <= MOST_CELLS_TO_CHECK;
  MemoryNeed need = memory_bound(&run->config, run->world, false);
  if (cells <= MOST_CELLS_TO_PLAN)
    TRY(plan(run, has_cut_cells, &need, error));
  else
    display_warnings(run->display,
                     "with so many cells on a rank, the memory below is only a lower bound");
  describe_check(run, need);
  run->display->is_quiet = true; // The output must stay a case file.
  TRY(ON_FIRST_RANK(run->world, folder_lock_dry_run(&run->lock, run->options->output.text, error),
                    error));
  TRY(find_restart_and_device(run, error));
  const Status status = check_memory(run, error);
  if (status == STATUS_SYSTEM) return rehearse_coarsely(run, error);
  return status == STATUS_OK ? rehearse(run, has_cut_cells, error) : status;
}

Status run_case(Run *run, Error *error) {
  Status status = read_case(run, error);
  if (status == STATUS_OK)
    status = run->options->action == ACTION_CHECK ? check(run, error) : solve(run, error);
  release_run(run);
  return status;
}
