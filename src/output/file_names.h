// These are the names of the files and subfolders in an output folder.
#pragma once

#define SUMMARY_FILE "summary.json"
#define CASE_FILE "resolved_case.txt"
#define HISTORY_FILE "history.csv"
#define PROBES_FILE "probes.csv"
#define FORCES_FILE "forces.csv"
#define RESULTS_FILE "results.csv"
#define FIELDS_FILE "fields.xmf"
#define SNAPSHOT_FOLDER "fields"
#define CHECKPOINT_FOLDER "checkpoints"
#define LINE_FOLDER "lines"
#define SLICE_FOLDER "slices"
#define SURFACE_FOLDER "surfaces"
#define EARLIER_FOLDER "earlier"
#define STATISTICS_FILE "statistics.xmf"
#define STATISTICS_DATA "statistics.h5"
#define PROFILES_FILE "profiles.csv"
#define SOLID_FILE "solid.xmf"
#define SOLID_DATA "solid.h5"
#define LOCK_FILE "flowsolve.lock"
#define STOP_FILE "STOP" // The user creates this file to stop a run.
