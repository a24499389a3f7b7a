// Parses the command line.
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "base/files.h"
#include "run/device_select.h"

// If the options ask for several actions, the last in this list wins.
typedef enum {
  ACTION_RUN,
  ACTION_CHECK,
  ACTION_EXAMPLE,
  ACTION_HELP,
  ACTION_VERSION,
  ACTION_KEYS
} Action;

typedef struct {
  Action action;
  const char *case_path;
  const char **settings;
  int setting_count;
  DeviceChoice device;
  int split[AXES]; // all zero if it is not given
  Path output;
  const char *restart;     // or NULL
  const char *signal_file; // or NULL
  const char *example;     // NULL asks for the list
  bool fresh, quiet, timings;
} Options;

Status options_parse(Options *options, int argc, char **argv, Arena *arena, Error *error);

INLINE bool action_reads_case(Action action) {
  return action == ACTION_RUN || action == ACTION_CHECK;
}

const char *options_help(void);
