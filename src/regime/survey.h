// The rough geometry of a case, measured with a coarse lattice of rays before any cell is cut: how
// wide its passages are, and how large its openings and bodies. Every rank makes the same survey.
#pragma once

#include "regime/parts.h"

// A cross-section of the fluid, with the length of its walls.
typedef struct {
  double area, perimeter;
} CrossSection;

typedef struct {
  const Case *config;
  // One for each solid, then for each patch on a solid, and then for each patch of each face.
  Part *parts;
  int part_count;
  SamplePoints interior; // spread evenly over the fluid, as are any first few of them
  double volume;         // of the fluid
  double wall_area;
  double projected_walls[AXES]; // their area, projected along each axis
  double confined_volume[AXES]; // of the fluid that has a wall on both sides along each axis
  double longest_chord[AXES];   // of the fluid
  uint64_t planes[AXES];        // the bits that a solid has if it is wetted in every plane
  CrossSection narrowest[AXES]; // among those that are normal to each axis
} Survey;

// Call survey_release afterwards, whatever the status. A formula that fails is left for the set-up
// of the run to report.
Status survey_create(Survey *survey, const Case *config, Error *error);
void survey_release(Survey *survey);

#define FOR_EACH_PART(part, survey)                                                                \
  for (const Part *part = (survey)->parts; (part) < (survey)->parts + (survey)->part_count;        \
       (part)++)

// 4 V / S for the fluid's volume and its walls' area, but at most that of an open channel as deep
// as the box.
double survey_hydraulic_diameter(const Survey *survey);

// The mean distance between walls, along the axis on which it is least. Without walls, it is the
// shortest side of the box.
double survey_width(const Survey *survey);

// The mean area of the fluid's cross-sections that are normal to an axis.
double survey_mean_section(const Survey *survey, int axis);
