#include "run/run.h"

#include "run/describe.h"
#include "run/placement.h"

// For each rank. Looking at the solids takes real memory, which --check must not run out of.
enum { MOST_CELLS_TO_CHECK = 1 << 26 };

static Status read_case(Run *run, Error *error) {
  const Options *options = run->options;
  TRY(case_load(&run->spec, run->world, options->case_path, options->settings,
                options->setting_count, error));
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

static Status take_memory(Run *run, Error *error) {
  TRY(flow_create(&run->flow, run->world, &run->device, error));
  TRY(solver_create(&run->solver, &run->flow, error));
  TRY(recorder_create(&run->recorder, run->options->output.text, &run->flow, &run->solver, error));
  return state_check(&run->flow.state, error);
}

static Status check(Run *run, Error *error) {
  const bool is_surveyed =
      run->spec.solids.count == 0 ||
      box_cells(grid_box(&run->spec.grid)) <= (int64_t)MOST_CELLS_TO_CHECK * run->world->ranks;
  if (!is_surveyed)
    display_warnings(run->display, "the solids were not checked against so large a grid; check "
                                   "with more ranks, or fewer cells");
  TRY(survey(run, is_surveyed, error));
  TRY(device_open(&run->device, DEVICE_PLAN, 0, 1, error));
  TRY(world_agree(run->world, take_memory(run, error), error));
  if (is_surveyed) TRY(conditions_start(&run->flow.conditions, error));
  describe_check(run);
  return STATUS_OK;
}

// No file is changed before all of this has succeeded.
static Status prepare(Run *run, Error *error) {
  TRY(origin_find(&run->origin, run->options, run->world, run->display, &run->spec, error));
  TRY(placement_open(&run->device, run->world, run->options->device, run->display, &run->why_no_gpu,
                     error));
  TRY(survey(run, true, error));
  TRY(world_agree(run->world, take_memory(run, error), error));
  TRY(flow_start(&run->flow, error));
  run->inlet_mismatch = run->flow.conditions.inflows.mismatch;
  TRY(solver_start(&run->solver, error));
  TRY(origin_load(&run->origin, &run->flow, &run->recorder.history, error));
  if (run->origin.is_same_problem) run->recorder.earlier_traffic = run->origin.header.traffic;
  if (run->origin.kind == ORIGIN_SEED) run->recorder.last_snapshot = -1;
  const Beginning beginning = run->origin.is_same_problem       ? BEGIN_CONTINUE
                              : run->origin.kind == ORIGIN_SEED ? BEGIN_ADOPTED
                                                                : BEGIN_ANEW;
  run->first_step = run->flow.step;

  return solver_begin(&run->solver, beginning, &run->report, error);
}

// The summary is the last thing that a run writes.
static Status is_complete(Run *run, bool *complete, Error *error) {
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
  TRY(is_complete(run, &complete, error));
  if (complete) {
    describe_complete(run);
    return run_verdict(run, error);
  }
  describe_start(run);
  TRY(origin_clear_folder(&run->origin, error));
  return run_to_the_end(run, error);
}

Status run_case(Run *run, Error *error) {
  Status status = read_case(run, error);
  if (status == STATUS_OK)
    status = run->options->action == ACTION_CHECK ? check(run, error) : solve(run, error);
  recorder_release(&run->recorder);
  flow_release(&run->flow);
  device_close(&run->device);
  arena_release(&run->origin.arena);
  case_release(&run->spec);
  return status;
}
