// The hydrostatic head at the outlets, over density. Beyond each opening stands fluid at rest:
//
//   grad(head) = acceleration - gravity sum(expansion (phi - reference))
//
// where the right side is the opening's mean at each height, and the head's own mean over the
// opening is zero. The integrals are those of the momentum equation, so a stratification that is at
// rest inside the box is in exact balance with the outlet. No head balances a force along a
// periodic axis. All functions are collective, unless they say otherwise.
#pragma once

#include "boundary/openings.h"
#include "parallel/bin_means.h"

// A layer of an opening. Its height is -gravity . x, and its buoyancy the sum above.
typedef struct {
  double area, height, buoyancy, head;
  double slope[SIDES]; // of the buoyancy, below and above that height
} HeadLayer;

typedef struct {
  double of_acceleration, of_buoyancy;
  double ambient;  // the buoyancy of the scalars whose outside values are given
  double buoyancy; // of all, as last read
  int64_t layer;
  double to_centre, to_face; // the rise from the layer to the centre of the cell, and on from there
} FaceHead;

// Layers that take the place of the outlets' own by some share; see boundary/subcritical.h.
typedef struct {
  BinMeans layers; // their buoyancy
  double fraction;
  int64_t is_dropped; // by the steady solver, whose state this is
} InletStratification;

typedef struct HydrostaticHead {
  const Openings *openings;
  bool has_buoyancy, has_acceleration; // along any hydrostatic outlet
  bool has_ambient;                    // whether the outlets' own values of scalars stand outside
  bool depends_on_time;
  const InletStratification *undisturbed; // or NULL
  const struct HydrostaticHead *gaps;     // or NULL; see boundary/head_gaps.h
  FaceHead *faces;
  HeadLayer *layers;
  int64_t layer_count; // of each opening
  BinMeans bins;
  BinSample *samples;
  Field gathered; // room for a value of each face, on the device
  void *on_host;  // and here
} HydrostaticHead;

// Not collective.
Status head_create(HydrostaticHead *head, const Openings *openings, Arena *arena, Error *error);

// Call once the faces have their openings and areas.
void head_start(const HydrostaticHead *head);

// Evaluates the acceleration and the ambient values.
void head_evaluate(const HydrostaticHead *head, double time);

// Finds the head of the buoyancy, for these values of the scalars.
void head_find_buoyancy(const HydrostaticHead *head, const Field *scalars);

// The rest are not collective.

// Whether it depends on the scalars inside the box.
bool head_follows_scalars(const HydrostaticHead *head);

// The one axis that gravity acts along, or NO_AXIS if it is oblique.
int head_vertical_axis(const Case *config);

// The height of a cell's centre, and the layer that it belongs to.
double head_height_of(const HydrostaticHead *head, const int64_t cell[AXES]);
int64_t head_layer_of(const HydrostaticHead *head, const int64_t cell[AXES]);

// Renews the buoyancy of each face.
void head_read_buoyancy(const HydrostaticHead *head, const Field *scalars);

// Reads a vector's component through each face.
void head_read_normal(const HydrostaticHead *head, const Field vector[AXES], double *values);
