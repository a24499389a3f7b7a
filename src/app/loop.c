// The steps of a run, and what ends it.
#include <inttypes.h>

#include "app/checkpoint_interval.h"
#include "app/describe.h"
#include "app/profile.h"
#include "app/stop_request.h"
#include "app/warnings.h"

// The ranks vote, since each has its own clock and signals. Those from VOTE_STOP_FILE end the run.
enum { VOTE_CHECKPOINT, VOTE_STOP_FILE, VOTE_SIGNAL, VOTE_OUT_OF_TIME, VOTES };

// A cluster's disk is slow to say that a file is not there.
static const double STOP_FILE_SECONDS = 0.1;

// Before any checkpoint has been timed, the last output is taken to be this slow.
static const double CAUTIOUS_BYTES_A_SECOND = 1e8;

typedef struct {
  double last_checkpoint, last_look; // the second for the stop file; both on the world's clock
  double longest_step, last_output;  // in seconds; the second is an estimate
  double checkpoint_cost;            // in seconds, of the last one
} WallClock;

static void end_with(Run *run, Outcome outcome, const char *reason) {
  run->summary.outcome = outcome;
  run->summary.reason = reason;
}

void run_judge(Run *run) {
  const bool is_steady = case_is_steady(&run->config);
  if (run->report.is_all_rounding)
    end_with(run, run->report.is_done ? OUTCOME_CONVERGED : OUTCOME_NOT_CONVERGED, "rounding");
  else if (run->report.is_done)
    end_with(run, is_steady ? OUTCOME_CONVERGED : OUTCOME_FINISHED,
             is_steady ? "tolerance" : "end_time");
  else if (run->report.is_stalled)
    end_with(run, OUTCOME_NOT_CONVERGED, "stalled");
  else if (run->flow.solution.step >= run->config.solver.max_steps)
    end_with(run, is_steady ? OUTCOME_NOT_CONVERGED : OUTCOME_FINISHED, "max_steps");
}

Status run_exit_status(const Run *run, Error *error) {
  if (run->summary.outcome != OUTCOME_NOT_CONVERGED) return STATUS_OK;
  Text advice = {0};
  if (run->flow.solution.step > run->config.solver.max_steps)
    text_append(&advice,
                "[solver] max_steps is only %" PRId64
                ", and counts the steps of the checkpoint too. Raise it, or start from that state "
                "with [initial] from.",
                run->config.solver.max_steps);
  else
    steady_advise(run->solver.steady, &run->report, &advice);
  error_describe(error,
                 "not converged after %" PRId64 " cycles: the error is about %.1e, and the "
                 "tolerance %g. %s",
                 run->flow.solution.step, run->report.error, run->config.solver.tolerance,
                 text_string(&advice));
  text_release(&advice);
  return STATUS_NOT_CONVERGED;
}

static bool sees_stop_file(const Run *run, WallClock *wall_clock) {
  if (run->world->rank != 0 || world_clock() - wall_clock->last_look < STOP_FILE_SECONDS)
    return false;
  wall_clock->last_look = world_clock();
  return stop_request_have_file(run->options->output.text);
}

// Ends the run if that is asked for, or if another step would pass the time limit. True if a
// checkpoint is due, which none is of a flow that may be blowing up. Neither the time limit nor
// a warning of it keeps a launch from its first step, so that a chain of jobs always gets on.
static bool take_votes(Run *run, WallClock *wall_clock) {
  static const char *const REASONS[VOTES] = {NULL, "stop_file", "signal", "max_minutes"};
  const double now = world_clock(), limit = 60 * run->config.solver.max_minutes;
  const int64_t every_steps = run->config.checkpoint.every_steps;
  const bool has_stepped = run->flow.solution.step > run->first_step;
  int64_t votes[VOTES] = {
      [VOTE_CHECKPOINT] = now - wall_clock->last_checkpoint >=
                          checkpoint_interval(&run->config.checkpoint, wall_clock->checkpoint_cost),
      [VOTE_STOP_FILE] = sees_stop_file(run, wall_clock),
      [VOTE_SIGNAL] =
          stop_request_have_termination() || (has_stepped && stop_request_have_warning()),
      [VOTE_OUT_OF_TIME] =
          has_stepped && limit > 0 &&
          now - run->launched + wall_clock->longest_step + wall_clock->last_output > limit};
  world_max(run->world, votes, VOTES);
  for (int vote = VOTE_STOP_FILE; vote < VOTES; vote++)
    if (votes[vote] && run->summary.outcome == OUTCOME_RUNNING)
      end_with(run, OUTCOME_STOPPED, REASONS[vote]);
  return has_stepped && !run->report.skip_checkpoint &&
         (votes[VOTE_CHECKPOINT] ||
          (every_steps > 0 && run->flow.solution.step % every_steps == 0));
}

static Status write_checkpoint(Run *run, WallClock *wall_clock, Error *error) {
  const double began = world_clock();
  TRY(recorder_checkpoint(&run->recorder, run->report.skip_checkpoint,
                          run->summary.outcome != OUTCOME_RUNNING, error));
  wall_clock->last_checkpoint = world_clock();
  wall_clock->checkpoint_cost = wall_clock->last_checkpoint - began;
  return STATUS_OK;
}

// A run that was stopped may be killed soon, so its checkpoint comes before its last results.
static Status write_output(Run *run, WallClock *wall_clock, bool with_checkpoint, Error *error) {
  const double began = world_clock();
  const bool is_last = run->summary.outcome != OUTCOME_RUNNING;
  const bool is_stopped = run->summary.outcome == OUTCOME_STOPPED;
  TRY(recorder_record(&run->recorder, &run->report, is_last, error));
  if (is_last && !is_stopped) TRY(recorder_record_end(&run->recorder, error));
  if (with_checkpoint) {
    TRY(write_checkpoint(run, wall_clock, error));
    wall_clock->last_output = 2 * (wall_clock->last_checkpoint - began); // A snapshot comes on top.
  }
  if (is_stopped) TRY(recorder_record_end(&run->recorder, error));
  run->summary.seconds.output += world_clock() - began;
  return STATUS_OK;
}

static Status pass_switch(Run *run, Error *error) {
  Transient *transient = run->solver.transient;
  if (!transient || !transient_is_at_switch(transient)) return STATUS_OK;
  const Field *impulse;
  statistics_before_switch(&run->recorder.statistics);
  TRY(transient_pass_switch(transient, &impulse, error));
  statistics_after_switch(&run->recorder.statistics, impulse);
  return STATUS_OK;
}

static Status take_step(Run *run, WallClock *wall_clock, Error *error) {
  const double began = world_clock();
  double until;
  TRY(pass_switch(run, error));
  TRY(solver_plan(&run->solver, &until, error));
  statistics_before_step(&run->recorder.statistics, until);
  const Status status = solver_step(&run->solver, &run->report, error);
  if (run->solver.transient)
    statistics_after_step(&run->recorder.statistics, transient_mean_flows(run->solver.transient));
  const double seconds = world_clock() - began;
  run->summary.seconds.solve += seconds;
  wall_clock->longest_step = fmax(wall_clock->longest_step, seconds);
  return status;
}

static Status finish(Run *run, Error *error) {
  run->summary.pressure_cycles = run->report.pressure_cycles;
  run->summary.seconds.total = world_clock() - run->launched;
  TRY(recorder_summarise(&run->recorder, &run->summary, error));
  describe_end(run);
  return STATUS_OK;
}

// The snapshot shows the trouble, but no checkpoint ever holds it.
static Status finish_diverged(Run *run, WallClock *wall_clock, Error *error) {
  const Error cause = *error;
  end_with(run, OUTCOME_DIVERGED, "runaway");
  run->summary.message = cause.message;
  TRY(write_output(run, wall_clock, false, error));
  TRY(finish(run, error));
  run->summary.message = NULL;
  *error = cause;
  return STATUS_DIVERGED;
}

static WallClock start_wall_clock(const Run *run) {
  int64_t bytes = run->device.bytes;
  world_sum(run->world, &bytes, 1);
  return (WallClock){world_clock(), -INFINITY, 0, (double)bytes / CAUTIOUS_BYTES_A_SECOND};
}

static Status step_and_write(Run *run, CommStats *comm_stats, Error *error) {
  WallClock wall_clock = start_wall_clock(run);
  for (;;) {
    const bool checkpoint_is_due = take_votes(run, &wall_clock);
    const bool is_last = run->summary.outcome != OUTCOME_RUNNING;
    if (is_last) *comm_stats = comm_stats_since(run->world, *comm_stats);
    describe_progress(run);
    warn_about_walls(run);
    warn_about_steps(run);
    warn_about_scalars(run);
    TRY(write_output(run, &wall_clock, checkpoint_is_due || is_last, error));
    if (is_last) return finish(run, error);
    if (run->flow.solution.step == run->first_step)
      *comm_stats = comm_stats_since(run->world, (CommStats){0});
    const Phase outer = device_enter(&run->device, PHASE_STEP);
    const Status status = take_step(run, &wall_clock, error);
    device_leave(&run->device, outer);
    if (status == STATUS_DIVERGED) return finish_diverged(run, &wall_clock, error);
    TRY(status);
    run_judge(run);
  }
}

Status run_to_the_end(Run *run, Error *error) {
  Summary opening = {OUTCOME_RUNNING};
  const bool is_continued = run->restart.kind == RESTART_OWN_CHECKPOINT;
  TRY(recorder_open(&run->recorder, is_continued ? run->restart.header.resolved : "", &opening,
                    error));
  display_warnings(run->display, text_string(&run->recorder.probe_columns.warnings));
  run->summary.seconds.setup = world_clock() - run->launched;
  CommStats comm_stats = {0};
  const Phase outer = device_enter(&run->device, PHASE_OUTPUT);
  const Status status = step_and_write(run, &comm_stats, error);
  device_leave(&run->device, outer);
  TRY(status);
  if (run->options->timings) profile_print(run, comm_stats);
  return run_exit_status(run, error);
}
