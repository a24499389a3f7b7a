// Judges from a case alone whether its flow is turbulent, and whether its grid resolves that.
// docs/turbulence.md has the rule. The result depends on no adjustable key, and is the same on
// every rank.
#pragma once

#include "regime/estimate.h"
#include "regime/survey.h"

typedef enum {
  REGIME_INVISCID,
  REGIME_LAMINAR,
  REGIME_TRANSITIONAL, // from half the threshold
  REGIME_RESOLVED,     // turbulent, in a transient run whose cells resolve the smallest eddies
  REGIME_TURBULENT,
} RegimeKind;

typedef struct {
  RegimeKind kind;
  Estimate estimate; // of the drive that is furthest above its threshold, or nearest to it
  FlowScales scales;
} Regime;

Status regime_find(Regime *regime, const Survey *survey, Error *error);

// Appends the Reynolds number, with the speed and the length that it is made of.
void regime_describe_flow(const Regime *regime, Text *text);

// Appends a clause such as "the flow is turbulent above 4000".
void regime_describe_verdict(const Regime *regime, Text *text);
