#include "run/run.h"

#include "kernels/timings.h"
#include "run/describe.h"
#include "run/placement.h"
#include "run/revisions.h"

// For each rank. Looking at the solids takes real memory, which --check must not run out of.
enum { MOST_CELLS_TO_CHECK = 1 << 26 };

// Evaluating the formulas takes real fields, and about a second for this many cells.
enum { MOST_CELLS_TO_START = 1 << 21 };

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

static Status start_on(Run *run, Device *host, Text *warnings, Error *error) {
  TRY(flow_survey(&run->flow, &run->spec, run->world, run->parts, warnings, error));
  TRY(world_agree(run->world, flow_create(&run->flow, run->world, host, error), error));
  return flow_start(&run->flow, error);
}

// Evaluates the formulas for time 0 as a run would, in every cell.
static Status try_formulas(Run *run, Error *error) {
  Device host = {0};
  Text told_before = {0};
  Status status =
      world_agree(run->world, device_open(&host, DEVICE_CPU, 0, run->world->threads, error), error);
  if (status == STATUS_OK) status = start_on(run, &host, &told_before, error);
  release_flow(run);
  device_close(&host);
  text_release(&told_before);
  return status;
}

static Status check(Run *run, Error *error) {
  const bool is_surveyed =
      run->spec.solids.count == 0 || cells_of_rank(&run->spec, run->world) <= MOST_CELLS_TO_CHECK;
  Need need = need_bound(&run->spec, run->world, false);
  if (!is_surveyed)
    display_warnings(run->display, "the solids were not checked against so large a grid; check "
                                   "with more ranks, or fewer cells");
  if (cells_of_rank(&run->spec, run->world) <= MOST_CELLS_TO_PLAN)
    TRY(plan(run, is_surveyed, &need, error));
  else
    display_warnings(run->display,
                     "with so many cells on a rank, the memory below is only a lower bound");
  const bool is_small = box_cells(grid_box(&run->spec.grid)) <= MOST_CELLS_TO_START;
  if (is_small) TRY(try_formulas(run, error));
  describe_check(run, need);
  if (!is_small)
    display_text(run->display, "# on so large a grid, the formulas were not tried in each cell\n");
  return STATUS_OK;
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

// No file is changed before all of this has succeeded.
static Status prepare(Run *run, Error *error) {
  TRY(claim_folder(run, error));
  TRY(origin_find(&run->origin, run->options, run->world, run->display, &run->spec, error));
  if (run->origin.kind != ORIGIN_OWN_CHECKPOINT) TRY(check_folder(run, error));
  TRY(placement_open(&run->device, run->world, run->options->device, run->display, &run->why_no_gpu,
                     error));
  if (run->options->timings) timings_start(&run->device, world_clock() - run->launched);
  TRY(check_memory(run, error));
  TRY(survey(run, true, error));
  TRY(world_agree(run->world, take_memory(run, &run->device, error), error));
  TRY(flow_start(&run->flow, error));
  run->inlet_mismatch = run->flow.conditions.inflows.mismatch;
  TRY(solver_start(&run->solver, error));
  return begin_at_origin(run, error);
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
  if (run->origin.kind == ORIGIN_OWN_CHECKPOINT) revisions_warn(run, complete);
  if (complete) {
    describe_complete(run);
    return run_verdict(run, error);
  }
  TRY(check_folder(run, error));
  describe_start(run);
  TRY(origin_clear_folder(&run->origin, error));
  return run_to_the_end(run, error);
}

Status run_case(Run *run, Error *error) {
  Status status = read_case(run, error);
  if (status == STATUS_OK)
    status = run->options->action == ACTION_CHECK ? check(run, error) : solve(run, error);
  release_flow(run);
  claim_release(&run->claim);
  device_close(&run->device);
  arena_release(&run->origin.arena);
  case_release(&run->spec);
  return status;
}
