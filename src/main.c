#include <stdio.h>

#include "base/version.h"
#include "case/keys.h"
#include "run/run.h"
#include "run/stops.h"

static Status print_keys(Display *display, Error *error) {
  Text text = {0};
  keys_describe(&text);
  display_text(display, text_string(&text));
  const Status status = text_check(&text, error);
  text_release(&text);
  return status;
}

static Status act(Run *run, Error *error) {
  switch (run->options->action) {
  case ACTION_HELP: display_text(run->display, options_help()); return STATUS_OK;
  case ACTION_VERSION:
    display_text(run->display, "flowsolve " FLOWSOLVE_VERSION "\n");
    return STATUS_OK;
  case ACTION_KEYS: return print_keys(run->display, error);
  default: return run_case(run, error);
  }
}

int main(int argc, char **argv) {
  const double launched = world_clock();
  World world;
  Error error;
  Status status = stops_listen(&error);
  if (status == STATUS_OK) status = store_start(&error);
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
