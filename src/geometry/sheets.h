// A sheet, or any plate that is thinner than a cell, is a wall of no thickness. Each cell belongs
// wholly to the side on which its centre lies, and the faces between the two sides are closed. So
// no fluid is lost, and none can cross. A face at a sheet's edge is open by the share of the paths
// between its two cells that go round the edge.
//
// The velocities beside a sheet feel it where it really is. A link of the viscous stencil that
// meets it at the fraction theta of its length ends there (Shortley & Weller 1938), which is exact
// for a linear profile at any angle and offset.
//
// The flow is singular at an edge, and the grid's equations act as if the sheet ended about
// sqrt(2) / 4 cells before it, in whichever direction the fluid passes. So edges get that margin.
#pragma once

#include "geometry/cell_flags.h"
#include "geometry/cut_cells.h"

// Whether slanted sheets are the slabs of thin/slab.h. They are where walls have wall functions.
INLINE bool sheets_are_slabs(const CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  return cut_cells->has_sheets && case_has_variable_viscosity(config) &&
         (case_is_rans(config) || case_is_les(config));
}

// Finds the covers, and takes them from the apertures. It closes the faces that have less than
// `least` left. The halos are left stale.
// Collective.
void sheets_cover_faces(CutCells *cut_cells, const CellFlags *flags, double least);

// Whether a sheet covers the face or a neighbour, or cuts a link of its stencil. A plate that
// holds a neighbour counts too.
bool sheet_is_beside(const CutCells *cut_cells, const WallFace *face);

// Sets the wall's terms of such a face, which must not be closed.
void sheet_find_drag(CutCells *cut_cells, WallFace *face);

// Sets what a face loses or gains where sheets cut its links. Call it after sheet_find_drag.
void sheet_list_parted_links(CutCells *cut_cells, WallFace *face);

// Corrects the area of a wall whose cell has faces that a sheet covers. They form steps, and
// include the margin.
void sheet_project_area(CutCells *cut_cells, CutCell *cell);
