// Copies fields between a run and the caller's arrays, as library/flowsolve.h describes. The
// functions are collective, and all ranks get the same status.
#pragma once

#include "library/session.h"

// A field as the caller names it.
typedef struct {
  const char *source;    // its name in run/results.h
  int first, components; // which of the source's components it has
  int variable;          // that setting it changes, or -1
  Box whole, own;
} CallersField;

Status fields_find(const Session *session, const char *name, CallersField *field, Error *error);

// The array has the whole field, or else this rank's part.
Status fields_get(Session *session, const char *name, bool is_whole, double *values, Error *error);
Status fields_set(Session *session, const char *name, bool is_whole, const double *values,
                  Error *error);
