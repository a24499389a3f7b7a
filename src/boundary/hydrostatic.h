// The hydrostatic head at the outlets, over density. The fluid beyond each opening is at rest:
//
//   grad(head) = acceleration - gravity b,    b = sum(expansion (phi - reference))
//
// The right side is averaged over the opening at each height, and the head has zero mean over the
// opening. The quadrature is that of the momentum equation, so a stratified fluid at rest in the
// box is in exact balance with the outlet. A force along a periodic axis gets no head. The method
// is our own. All functions are collective, unless they say otherwise.
#pragma once

#include "boundary/openings.h"
#include "parallel/bin_means.h"

// A horizontal layer of an opening. Its height is -gravity . x, and its buoyancy is b.
typedef struct {
  double area, height, buoyancy, head;
  double slope[SIDES]; // of the buoyancy, below and above the layer's height
} HeadLayer;

typedef struct {
  double of_acceleration, of_buoyancy; // the two parts of the head
  double ambient;                      // the part of b from scalars with an ambient value
  double buoyancy;                     // b, as last read
  int64_t layer;
  double to_centre, to_face; // the heights from the layer to the cell's centre, and on to the face
} FaceHead;

// The inlets' buoyancy profile, which is blended into the outlets'; see boundary/subcritical.h.
typedef struct {
  BinMeans layers;    // b in each layer
  double fraction;    // the weight of this profile in the blend
  int64_t is_dropped; // set by subcritical_drop; the steady solver stores it in checkpoints
} InletStratification;

typedef struct HydrostaticHead {
  const Openings *openings;
  bool has_buoyancy, has_acceleration; // along any hydrostatic outlet
  bool has_ambient; // whether the outlets' scalar values are those of ambient fluid
  bool depends_on_time;
  const InletStratification *undisturbed; // or NULL
  const struct HydrostaticHead *gaps;     // or NULL; see boundary/head_gaps.h
  FaceHead *faces;
  HeadLayer *layers;
  int64_t layer_count; // of each opening
  BinMeans bins;
  BinSample *samples;
  Field gathered; // a buffer with a value for each face, on the device
  void *on_host;  // and its copy on the host
} HydrostaticHead;

// Not collective.
Status head_create(HydrostaticHead *head, const Openings *openings, Arena *arena, Error *error);

// Call this once the faces have their openings and areas.
void head_start(const HydrostaticHead *head);

// Evaluates the acceleration and the ambient values.
void head_evaluate(const HydrostaticHead *head, double time);

// Computes the buoyancy's part of the head for these scalars.
void head_find_buoyancy(const HydrostaticHead *head, const Field *scalars);

// The functions below are not collective.

// Whether the head depends on the scalars inside the box.
bool head_follows_scalars(const HydrostaticHead *head);

// Returns the axis along which gravity acts, or NO_AXIS if gravity is oblique.
int head_vertical_axis(const Case *config);

// The height of a cell's centre, and the layer that it belongs to.
double head_height_of(const HydrostaticHead *head, const int64_t cell[AXES]);
int64_t head_layer_of(const HydrostaticHead *head, const int64_t cell[AXES]);

// Updates the buoyancy of each face from the cell inside it.
void head_read_buoyancy(const HydrostaticHead *head, const Field *scalars);

// Reads a vector's normal component on each face.
void head_read_normal(const HydrostaticHead *head, const Field vector[AXES], double *values);
