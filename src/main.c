// The flowsolve program: it starts MPI, parses the options, and does what they ask.
#include <stdio.h>

#include "app/check.h"
#include "app/examples.h"
#include "app/solve.h"
#include "app/stop_request.h"
#include "base/version.h"
#include "case/keys.h"
#include "flow/output_fields.h"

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

static Status run_case(Run *run, Error *error) {
  Status status = run_load_case(run, error);
  if (status == STATUS_OK)
    status = run->options->action == ACTION_CHECK ? check_case(run, error) : solve_case(run, error);
  run_release(run);
  return status;
}

static Status act(Run *run, Error *error) {
  const bool is_run = run->options->action == ACTION_RUN;
  TRY(world_agree(run->world,
                  is_run ? stop_request_guard_run(error) : stop_request_let_through(error), error));
  if (action_reads_case(run->options->action)) return run_case(run, error);
  Text text = {0};
  const Status status = compose_answer(run->options, &text, error);
  if (status == STATUS_OK) display_text(run->display, text_string(&text));
  text_release(&text);
  return status;
}

int main(int argc, char **argv) {
  const double launched = world_clock();
  World world;
  Error error;
  Status status = stop_request_listen(&error);
  if (status == STATUS_OK) status = h5_start(&error);
  if (status == STATUS_OK) status = world_start(&world, &argc, &argv, &error);
  if (status != STATUS_OK) {
    fprintf(stderr, "flowsolve: %s\n", error.message);
    return (int)status;
  }
  Arena arena = {0};
  Options options;
  status = world_agree(&world, options_parse(&options, argc, argv, &arena, &error), &error);
  Display display = display_create(&world, options.quiet);
  Run run = {.options = &options, .world = &world, .display = &display, .launched = launched};
  if (status == STATUS_OK) status = act(&run, &error);
  if (status != STATUS_OK) display_error(&display, error.message);
  arena_release(&arena);
  world_finish(&world);
  return (int)status;
}
