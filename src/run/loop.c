// The steps of a run, and what ends it.
#include <inttypes.h>

#include "run/cautions.h"
#include "run/describe.h"
#include "run/interval.h"
#include "run/profile.h"
#include "run/stops.h"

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
} Pace;

static void end_with(Run *run, Outcome outcome, const char *reason) {
  run->summary.outcome = outcome;
  run->summary.reason = reason;
}

void run_judge(Run *run) {
  const bool is_steady = case_is_steady(&run->spec);
  if (run->report.is_all_rounding)
    end_with(run, run->report.is_done ? OUTCOME_CONVERGED : OUTCOME_NOT_CONVERGED, "rounding");
  else if (run->report.is_done)
    end_with(run, is_steady ? OUTCOME_CONVERGED : OUTCOME_FINISHED,
             is_steady ? "tolerance" : "end_time");
  else if (run->report.is_stalled)
    end_with(run, OUTCOME_NOT_CONVERGED, "stalled");
  else if (run->flow.step >= run->spec.solver.max_steps)
    end_with(run, is_steady ? OUTCOME_NOT_CONVERGED : OUTCOME_FINISHED, "max_steps");
}

Status run_verdict(const Run *run, Error *error) {
  if (run->summary.outcome != OUTCOME_NOT_CONVERGED) return STATUS_OK;
  Text advice = {0};
  if (run->flow.step > run->spec.solver.max_steps)
    text_append(&advice,
                "[solver] max_steps is only %" PRId64
                ", and counts the steps of the checkpoint too. Raise it, or start from that state "
                "with [initial] from.",
                run->spec.solver.max_steps);
  else
    steady_advise(run->solver.steady, &run->report, &advice);
  error_describe(error,
                 "not converged after %" PRId64 " cycles: the error is about %.1e, and the "
                 "tolerance %g. %s",
                 run->flow.step, run->report.error, run->spec.solver.tolerance,
                 text_string(&advice));
  text_release(&advice);
  return STATUS_NOT_CONVERGED;
}

static bool sees_stop_file(const Run *run, Pace *pace) {
  if (run->world->rank != 0 || world_clock() - pace->last_look < STOP_FILE_SECONDS) return false;
  pace->last_look = world_clock();
  return stops_have_file(run->options->output.text);
}

// Ends the run if that is asked for, or if another step would pass the time limit. True if a
// checkpoint is due, which none is of a flow that may be blowing up. Neither the time limit nor
// a warning of it keeps a launch from its first step, so that a chain of jobs always gets on.
static bool take_votes(Run *run, Pace *pace) {
  static const char *const REASONS[VOTES] = {NULL, "stop_file", "signal", "max_minutes"};
  const double now = world_clock(), limit = 60 * run->spec.solver.max_minutes;
  const int64_t every_steps = run->spec.checkpoint.every_steps;
  const bool has_stepped = run->flow.step > run->first_step;
  int64_t votes[VOTES] = {
      [VOTE_CHECKPOINT] = now - pace->last_checkpoint >=
                          checkpoint_interval(&run->spec.checkpoint, pace->checkpoint_cost),
      [VOTE_STOP_FILE] = sees_stop_file(run, pace),
      [VOTE_SIGNAL] = stops_have_termination() || (has_stepped && stops_have_warning()),
      [VOTE_OUT_OF_TIME] = has_stepped && limit > 0 &&
                           now - run->launched + pace->longest_step + pace->last_output > limit};
  world_max(run->world, votes, VOTES);
  for (int vote = VOTE_STOP_FILE; vote < VOTES; vote++)
    if (votes[vote] && run->summary.outcome == OUTCOME_RUNNING)
      end_with(run, OUTCOME_STOPPED, REASONS[vote]);
  return has_stepped && !run->report.is_doubtful &&
         (votes[VOTE_CHECKPOINT] || (every_steps > 0 && run->flow.step % every_steps == 0));
}

static Status write_checkpoint(Run *run, Pace *pace, Error *error) {
  const double began = world_clock();
  TRY(recorder_checkpoint(&run->recorder, run->report.is_doubtful,
                          run->summary.outcome != OUTCOME_RUNNING, error));
  pace->last_checkpoint = world_clock();
  pace->checkpoint_cost = pace->last_checkpoint - began;
  return STATUS_OK;
}

// A run that was stopped may be killed soon, so its checkpoint comes before its last results.
static Status write_output(Run *run, Pace *pace, bool with_checkpoint, Error *error) {
  const double began = world_clock();
  const bool is_last = run->summary.outcome != OUTCOME_RUNNING;
  const bool is_stopped = run->summary.outcome == OUTCOME_STOPPED;
  TRY(recorder_record(&run->recorder, &run->report, is_last, error));
  if (is_last && !is_stopped) TRY(recorder_record_end(&run->recorder, error));
  if (with_checkpoint) {
    TRY(write_checkpoint(run, pace, error));
    pace->last_output = 2 * (pace->last_checkpoint - began); // A snapshot comes on top.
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

static Status take_step(Run *run, Pace *pace, Error *error) {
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
  pace->longest_step = fmax(pace->longest_step, seconds);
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
static Status finish_diverged(Run *run, Pace *pace, Error *error) {
  const Error cause = *error;
  end_with(run, OUTCOME_DIVERGED, "runaway");
  run->summary.message = cause.message;
  TRY(write_output(run, pace, false, error));
  TRY(finish(run, error));
  run->summary.message = NULL;
  *error = cause;
  return STATUS_DIVERGED;
}

static Pace first_pace(const Run *run) {
  int64_t bytes = run->device.bytes;
  world_sum(run->world, &bytes, 1);
  return (Pace){world_clock(), -INFINITY, 0, (double)bytes / CAUTIOUS_BYTES_A_SECOND};
}

static Status step_and_write(Run *run, Talk *talk, Error *error) {
  Pace pace = first_pace(run);
  for (;;) {
    const bool checkpoint_is_due = take_votes(run, &pace);
    const bool is_last = run->summary.outcome != OUTCOME_RUNNING;
    if (is_last) *talk = profile_talk_since(run->world, *talk);
    describe_progress(run);
    caution_about_walls(run);
    caution_about_steps(run);
    caution_about_scalars(run);
    TRY(write_output(run, &pace, checkpoint_is_due || is_last, error));
    if (is_last) return finish(run, error);
    if (run->flow.step == run->first_step) *talk = profile_talk_since(run->world, (Talk){0});
    const Phase outer = device_enter(&run->device, PHASE_STEP);
    const Status status = take_step(run, &pace, error);
    device_leave(&run->device, outer);
    if (status == STATUS_DIVERGED) return finish_diverged(run, &pace, error);
    TRY(status);
    run_judge(run);
  }
}

Status run_to_the_end(Run *run, Error *error) {
  Summary opening = {OUTCOME_RUNNING};
  const bool is_continued = run->origin.kind == ORIGIN_OWN_CHECKPOINT;
  TRY(recorder_open(&run->recorder, is_continued ? run->origin.header.resolved : "", &opening,
                    error));
  display_warnings(run->display, text_string(&run->recorder.probe_columns.warnings));
  run->summary.seconds.setup = world_clock() - run->launched;
  Talk talk = {0};
  const Phase outer = device_enter(&run->device, PHASE_OUTPUT);
  const Status status = step_and_write(run, &talk, error);
  device_leave(&run->device, outer);
  TRY(status);
  if (run->options->timings) profile_print(run, talk);
  return run_verdict(run, error);
}
