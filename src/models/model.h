// What a physical model is given, and what it may add to a flow. Each model is a file in this
// folder with an entry in models/models.c.
#pragma once

#include "base/files.h"
#include "boundary/flow_bc.h"
#include "case/output_fields.h"
#include "grid/storage.h"
#include "models/momentum_sources.h"
#include "models/viscosity.h"
#include "scalar/scalars.h"
#include "zones/zones.h"

// All of these last as long as the flow, so a model may keep the pointers.
typedef struct {
  const Case *config;
  Domain *domain;
  const FlowBC *bc;
  Storage *storage;
  // A model may change these four.
  Viscosity *viscosity;
  MomentumSources *momentum_sources;
  Scalars *scalars; // for the `sources` of each
  Zones *zones;
} ModelSetup;

// Each function may be NULL, and does nothing if the case does not use the model. None is
// collective.
typedef struct {
  // Names the model's output fields. `create` must add each to the storage's field registry, unless
  // it is the variable of a transport equation.
  FieldNamer *name_fields;
  // Adds the model's transport equations to a case that has been read.
  Status (*declare)(Case *config, Error *error);
  // Takes its memory, on a planning device too, and adds its viscosity and sources.
  Status (*create)(const ModelSetup *setup, Error *error);
} Model;
