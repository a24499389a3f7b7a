// The hydrostatic head at the outlets, over density. Beyond each opening stands fluid at rest:
//
//   grad(head) = acceleration - gravity sum(expansion (phi - reference))
//
// where the right side is the opening's mean at each height, and the head's own mean over the
// opening is zero. The integrals are those of the momentum equation, so a stratification that is at
// rest inside the box is in exact balance with the outlet. No head balances a force along a
// periodic axis. All functions are collective, unless they say otherwise.
#pragma once

#include "flow/openings.h"
#include "parallel/bin_means.h"

// A layer of an opening. Its height is -gravity . x, and its buoyancy the sum above.
typedef struct {
  double area, height, buoyancy, head;
  double slope[SIDES]; // of the buoyancy, below and above that height
} HeadLayer;

typedef struct {
  double of_acceleration, of_buoyancy;
  double ambient; // the buoyancy of the scalars whose outside values are given
  int64_t layer;
} FaceHead;

typedef struct {
  const Openings *openings;
  bool has_buoyancy, has_acceleration; // along any hydrostatic outlet
  bool has_ambient;                    // whether the outlets' own values of scalars stand outside
  bool depends_on_time;
  FaceHead *faces;
  HeadLayer *layers;
  int64_t layer_count; // of each opening
  BinMeans bins;
  BinSample *samples;
  Field gathered; // room for a value of each face, on the device
  void *on_host;  // and here
} Head;

// Not collective.
Status head_create(Head *head, const Openings *openings, Arena *arena, Error *error);

// Call once the faces have their openings and areas.
void head_start(const Head *head);

// Evaluates the acceleration and the ambient values.
void head_evaluate(const Head *head, double time);

// Finds the head of the buoyancy, for these values of the scalars.
void head_find_buoyancy(const Head *head, const Field *scalars);

// Whether it depends on the scalars inside the box. Not collective.
bool head_follows_scalars(const Head *head);

// Reads a field at the cells or the ghosts of the faces; head_gathered then gives face n's value.
// Not collective.
void head_gather(const Head *head, Field field, const Scatter *places);
double head_gathered(const Head *head, Precision precision, int64_t n);
