#include "run/run.h"

#include <inttypes.h>

#include "kernels/timings.h"
#include "run/describe.h"
#include "run/placement.h"
#include "run/revisions.h"

// For each rank. Looking at the solids takes real memory, which --check must not run out of.
enum { MOST_CELLS_TO_CHECK = 1 << 26 };

// For each rank, of the grid on which --check tries a case that is too large for this machine.
enum { MOST_COARSE_CELLS = 1 << 17 };

// A plan's lists of halos and faces are real too. Beyond this many cells a rank, only a bound is
// given.
static const double MOST_CELLS_TO_PLAN = 1e10;

static Status read_case(Run *run, Error *error) {
  const Options *options = run->options;
  TRY(origin_read_case(&run->spec, options, run->world, error));
  display_warnings(run->display, text_string(&run->spec.warnings));
  memcpy(run->parts, options->split, sizeof run->parts);
  const Status status = partition_choose(run->spec.box.cells, run->spec.box.periodic,
                                         run->world->ranks, run->parts, error);
  if (status == STATUS_OK) return STATUS_OK;
  return FAIL(error, status, "%s: %s", run->spec.cells_origin, error->message);
}

static Status survey(Run *run, bool looks_at_solids, Error *error) {
  Text warnings = {0};
  const Status status = flow_survey(&run->flow, &run->spec, run->world, run->parts,
                                    looks_at_solids ? &warnings : NULL, error);
  display_warnings(run->display, text_string(&warnings));
  text_release(&warnings);
  return status;
}

static Status take_memory(Run *run, Device *device, Error *error) {
  TRY(flow_create(&run->flow, run->world, device, error));
  TRY(solver_create(&run->solver, &run->flow, error));
  TRY(recorder_create(&run->recorder, run->options->output.text, &run->flow, &run->solver, error));
  return state_check(&run->flow.state, error);
}

static void release_flow(Run *run) {
  recorder_release(&run->recorder);
  flow_release(&run->flow);
  run->recorder = (Recorder){0};
  run->flow = (Flow){0};
}

// Takes the run's memory on a device that only counts it.
static Status plan(Run *run, bool looks_at_solids, Need *need, Error *error) {
  Device counter;
  TRY(survey(run, looks_at_solids, error));
  TRY(device_open(&counter, DEVICE_PLAN, 0, 1, error));
  TRY(world_agree(run->world, take_memory(run, &counter, error), error));
  *need = need_of_plan(&run->spec, run->world, &counter, looks_at_solids);
  const Status status =
      looks_at_solids ? conditions_start(&run->flow.conditions, error) : STATUS_OK;
  release_flow(run);
  return status;
}

// Linux would grant too much memory, and kill the run once it is used. Most runs are so far from
// the limit, on either side, that they need no plan.
static Status check_memory(Run *run, Error *error) {
  const Case *spec = &run->spec;
  if (need_check(need_bound(spec, run->world, true), "", spec, run->world, &run->device, error) ==
      STATUS_OK)
    return STATUS_OK;
  if (cells_of_rank(&run->spec, run->world) > MOST_CELLS_TO_CHECK)
    TRY(need_check(need_bound(spec, run->world, false), "at least", spec, run->world, &run->device,
                   error));
  Need need;
  TRY(plan(run, false, &need, error));
  return need_check(need, "about", spec, run->world, &run->device, error);
}

static Status claim_folder(Run *run, Error *error) {
  TRY(ON_FIRST_RANK(run->world, claim_take(&run->claim, run->options->output.text, error), error));
  if (run->claim.is_unguarded)
    display_warnings(
        run->display,
        "the output folder's file system has no locks, so a second job there would go unnoticed");
  return STATUS_OK;
}

static Status check_folder(const Run *run, Error *error) {
  const bool is_continued = run->origin.kind == ORIGIN_OWN_CHECKPOINT;
  TRY(ON_FIRST_RANK(run->world, claim_check(&run->claim, error), error));
  return ON_FIRST_RANK(
      run->world, folder_check_room(run->options->output.text, &run->spec, is_continued, error),
      error);
}

static Status begin_at_origin(Run *run, Error *error) {
  TRY(origin_load(&run->origin, &run->flow, &run->recorder.history, error));
  if (run->origin.is_same_problem) run->recorder.earlier_traffic = run->origin.header.traffic;
  run->recorder.seed = origin_seed(&run->origin);
  run->recorder.has_checkpoint = run->origin.kind == ORIGIN_OWN_CHECKPOINT;
  if (run->origin.kind == ORIGIN_SEED) run->recorder.last_snapshot = -1;
  const Beginning beginning = run->origin.is_same_problem       ? BEGIN_CONTINUE
                              : run->origin.kind == ORIGIN_SEED ? BEGIN_ADOPTED
                                                                : BEGIN_ANEW;
  run->first_step = run->flow.step;
  return solver_begin(&run->solver, beginning, &run->report, error);
}

static Status find_origin_and_device(Run *run, Error *error) {
  TRY(origin_find(&run->origin, run->options, run->world, run->display, &run->spec, error));
  if (run->origin.kind != ORIGIN_OWN_CHECKPOINT) TRY(check_folder(run, error));
  return placement_open(&run->device, run->world, run->options->device, run->display,
                        &run->why_no_gpu, error);
}

// After the survey.
static Status set_up(Run *run, Error *error) {
  TRY(world_agree(run->world, take_memory(run, &run->device, error), error));
  TRY(flow_start(&run->flow, error));
  run->inlet_mismatch = run->flow.conditions.inflows.mismatch;
  TRY(solver_start(&run->solver, error));
  return begin_at_origin(run, error);
}

// No file is changed before all of this has succeeded.
static Status prepare(Run *run, Error *error) {
  TRY(claim_folder(run, error));
  TRY(find_origin_and_device(run, error));
  if (run->options->timings) timings_start(&run->device, world_clock() - run->launched);
  TRY(check_memory(run, error));
  TRY(survey(run, true, error));
  return set_up(run, error);
}

// The summary is the last thing that a run writes.
static Status find_if_complete(Run *run, bool *complete, Error *error) {
  Outcome outcome = OUTCOME_UNKNOWN;
  int64_t step = 0;
  TRY(ON_FIRST_RANK(
      run->world, summary_read_outcome(run->options->output.text, &outcome, &step, error), error));
  run_judge(run);
  *complete = run->origin.kind == ORIGIN_OWN_CHECKPOINT && outcome != OUTCOME_RUNNING &&
              outcome == run->summary.outcome && step == run->flow.step;
  world_broadcast(run->world, complete, sizeof *complete);
  return STATUS_OK;
}

static Status solve(Run *run, Error *error) {
  TRY(prepare(run, error));
  bool complete;
  TRY(find_if_complete(run, &complete, error));
  if (complete) {
    TRY(revisions_warn(run, error));
    describe_complete(run);
    return run_verdict(run, error);
  }
  TRY(check_folder(run, error));
  describe_start(run);
  TRY(origin_clear_folder(&run->origin, error));
  return run_to_the_end(run, error);
}

static void release_run(Run *run) {
  release_flow(run);
  claim_release(&run->claim);
  device_close(&run->device);
  arena_release(&run->origin.arena);
  case_release(&run->spec);
}

// Does all that a run does before its first step, but for writing.
static Status rehearse(Run *run, bool has_told_of_solids, Error *error) {
  Text told_before = {0};
  const Status status = has_told_of_solids ? flow_survey(&run->flow, &run->spec, run->world,
                                                         run->parts, &told_before, error)
                                           : survey(run, true, error);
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
  Box box = grid_box(&run->spec.grid);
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
      (const char **)arena_take(&coarse->origin.arena, count, sizeof *settings, error);
  TRY(world_agree(coarse->world, settings ? STATUS_OK : STATUS_SYSTEM, error));
  for (int n = 0; n < count && settings; n++)
    settings[n] =
        n < options->setting_count ? options->settings[n] : more[n - options->setting_count];
  TRY(case_load(&coarse->spec, coarse->world, options->case_path, settings, count, NULL, error));
  TRY(partition_choose(coarse->spec.box.cells, coarse->spec.box.periodic, coarse->world->ranks,
                       coarse->parts, error));
  TRY(world_agree(coarse->world,
                  device_open(&coarse->device, DEVICE_CPU, 0, coarse->world->threads, error),
                  error));
  TRY(survey(coarse, true, error));
  return set_up(coarse, error);
}

// A coarse grid may miss a patch, or close a passage between solids.
static bool has_fine_features(const Case *spec) {
  bool has = spec->solids.count > 0;
  for (int face = 0; face < AXES * SIDES; face++)
    has |= spec->faces[face / SIDES][face % SIDES].cells != NULL;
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
  if (status == STATUS_BAD_INPUT && !has_fine_features(&run->spec)) return status;
  if (status == STATUS_OK) return STATUS_OK;
  error_describe(error, "on those cells, which may be too few, it fails: %s", error->message);
  display_warnings(run->display, error->message);
  return STATUS_OK;
}

static Status check(Run *run, Error *error) {
  const double cells = cells_of_rank(&run->spec, run->world);
  const bool is_surveyed = run->spec.solids.count == 0 || cells <= MOST_CELLS_TO_CHECK;
  Need need = need_bound(&run->spec, run->world, false);
  if (cells <= MOST_CELLS_TO_PLAN)
    TRY(plan(run, is_surveyed, &need, error));
  else
    display_warnings(run->display,
                     "with so many cells on a rank, the memory below is only a lower bound");
  describe_check(run, need);
  run->display->is_quiet = true; // The output must stay a case file.
  TRY(ON_FIRST_RANK(run->world, claim_look(&run->claim, run->options->output.text, error), error));
  TRY(find_origin_and_device(run, error));
  const Status status = check_memory(run, error);
  if (status == STATUS_SYSTEM) return rehearse_coarsely(run, error);
  return status == STATUS_OK ? rehearse(run, is_surveyed, error) : status;
}

Status run_case(Run *run, Error *error) {
  Status status = read_case(run, error);
  if (status == STATUS_OK)
    status = run->options->action == ACTION_CHECK ? check(run, error) : solve(run, error);
  release_run(run);
  return status;
}
