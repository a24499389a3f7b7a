// The flowsolve program: it parses the options, starts MPI, and does what they ask.
#include <stdio.h>

#include "app/check.h"
#include "app/examples.h"
#include "app/solve.h"
#include "app/stop_request.h"
#include "base/version.h"
#include "case/keys.h"
#include "flow/output_fields.h"
#include "launch/gpu_start.h"
#include "launch/process.h"
#include "launch/requeue.h"
#include "launch/threads.h"
#include "maths/ieee.h"

static void describe_keys(Text *text) {
  Text field_names = {0};
  flow_name_fields(&(Case){0}, &field_names);
  keys_describe(&field_names, text);
  text->out_of_memory |= field_names.out_of_memory;
  text_release(&field_names);
}

// Gives the output of an action that reads no case.
static Status compose_answer(const Options *options, Text *text, Error *error) {
  switch (options->action) {
  case ACTION_VERSION: text_append(text, "flowsolve %s\n", FLOWSOLVE_VERSION); break;
  case ACTION_KEYS: describe_keys(text); break;
  case ACTION_EXAMPLE:
    if (options->example)
      TRY(examples_copy(options->example, text, error));
    else
      examples_list(text);
    break;
  default: text_append(text, "%s", options_help());
  }
  return text_check(text, error);
}

// The memory that --check gives must not depend on how far a GPU's driver has got.
static Status run_case(Run *run, Options *options, Error *error) {
  TRY(world_agree(run->world, ieee_check(error), error));
  TRY(requeue_review(options, run->world, run->display, &run->job, error));
  if (options->action == ACTION_RUN) {
    Error warning;
    if (threads_are_confined(run->world, &warning)) display_warnings(run->display, warning.message);
    gpu_start_in_background(&run->driver, run->world, options->device);
  }
  Status status = run_load_case(run, error);
  if (status == STATUS_OK)
    status = options->action == ACTION_CHECK ? check_case(run, error) : solve_case(run, error);
  run_release(run);
  return status;
}

static Status act(Run *run, Options *options, Error *error) {
  const bool is_run = options->action == ACTION_RUN;
  TRY(world_agree(run->world,
                  is_run ? stop_request_guard_run(error) : stop_request_let_through(error), error));
  if (action_reads_case(options->action)) return run_case(run, options, error);
  Text text = {0};
  const Status status = compose_answer(options, &text, error);
  if (status == STATUS_OK) display_text(run->display, text_string(&text));
  text_release(&text);
  return status;
}

static Status start(World *world, DeviceChoice device, Error *error) {
  int local_rank;
  TRY(stop_request_listen(error));
  TRY(h5_start(error));
  TRY(gpu_start_before_mpi(device, &local_rank, error));
  TRY(process_start(world, error));
  return gpu_start_confirm(world, local_rank, error);
}

// The options say whether MPI must wait for a GPU, but only with MPI can one rank report a fault.
int main(int argc, char **argv) {
  const double launched = world_clock();
  Arena arena = {0};
  Options options;
  Error error;
  const Status parsed = options_parse(&options, argc, argv, &arena, &error);
  const bool has_case = parsed == STATUS_OK && action_reads_case(options.action);
  World world;
  Error failure;
  Status status = start(&world, has_case ? options.device : CHOOSE_CPU, &failure);
  if (status != STATUS_OK) {
    fprintf(stderr, "flowsolve: %s\n", failure.message);
    arena_release(&arena);
    return (int)status;
  }
  status = world_agree(&world, parsed, &error);
  Display display = display_create(&world, options.quiet);
  Run run = {.options = &options, .world = &world, .display = &display, .launched = launched};
  if (status == STATUS_OK) status = act(&run, &options, &error);
  if (status != STATUS_OK) display_error(&display, error.message);
  arena_release(&arena);
  process_finish(&world);
  return (int)status;
}
