// The list of physical models. Nothing here is collective, so agree on the status.
#pragma once

#include "models/model.h"

// Names the output fields of each model that the case uses.
void models_name_fields(const Case *config, Text *names);

// Fills the case's list of transport equations. Call it once, after the case has been read.
Status models_declare(Case *config, Error *error);

// Creates each model that the case uses.
Status models_create(const ModelSetup *setup, Error *error);
