// The finite volumes of the solids that conduct one scalar, on the host: their capacities, the
// conductances between them, their links to the fluid, and the surfaces that heat or cool them.
// None of it depends on the partition.
#pragma once

#include "conduction/contacts.h"
#include "conduction/gradients.h"
#include "conduction/groups.h"
#include "conduction/interfaces.h"

// The cells over which a solid's power is spread, and its results are taken.
typedef struct {
  LIST_OF(SolidCell) cells; // the rank's own, weighted by the solid's volume in them
  double volume;            // over all ranks
} SolidVolume;

// A zeroed network has no solids. Its fields are freed with those of the cut cells.
typedef struct {
  Field conductance[AXES]; // single
  // In the flow's precision, and over the fluid's. In a steady run it is just the solids' share.
  Field capacity;
  Interfaces interfaces;
  SolidWalls walls;
  LIST_OF(ShiftedCell) shifted;
  ShiftTerms terms;
  bool has_shifts;      // on any rank
  SolidVolume *volumes; // for each solid
  int solid_count;
  Groups groups[2]; // by GroupKind
} SolidNetwork;

// Collective, and all ranks get the same status. Call network_release afterwards, whatever that is.
Status network_find(SolidNetwork *network, CutCells *cut_cells, int scalar, Error *error);
void network_release(SolidNetwork *network);
