#include "geometry/moment.h"

#include "geometry/periodic.h"

double moment_value(Moment *moment, Formula *formula, const double position[AXES], bool counts) {
  double value;
  if (moment->status != STATUS_OK) return 0;
  const Status status = formula_evaluate(formula, position, moment->time, &value, moment->error);
  if (counts) moment->status = status;
  return status == STATUS_OK ? value : 0;
}

double moment_solid_value(Moment *moment, const Solid *solid, Formula *formula,
                          const double position[AXES], bool counts) {
  double original[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &moment->spec->grid.axis[axis];
    original[axis] = position[axis];
    if (solid->wrap && along->periodic && solid->shape != SHAPE_FORMULA)
      original[axis] -=
          axis_length(along) * round((position[axis] - solid->middle[axis]) / axis_length(along));
  }
  return moment_value(moment, formula, original, counts);
}

double moment_note(Moment *moment, int axis, double velocity) {
  moment->largest[axis] = fmax(moment->largest[axis], fabs(velocity));
  return velocity;
}

double moment_solid_velocity(Moment *moment, int solid, const int64_t at[AXES], int axis,
                             bool counts) {
  const Case *spec = moment->spec;
  if (solid == NO_SOLID || !spec->solids.items[solid].moves) return 0;
  double position[AXES];
  grid_position(&spec->grid, wrapped_place(&spec->grid, at).at, axis, position);
  const double value =
      moment_solid_value(moment, &spec->solids.items[solid],
                         spec->solids.items[solid].velocity[axis], position, counts);
  return counts ? moment_note(moment, axis, value) : value;
}

int moving_solid_near(Survey *survey, const int64_t at[AXES], int axis) {
  if (!survey->spec->solids_move) return NO_SOLID;
  const int solid = survey_solid_of(survey, wrapped_place(&survey->spec->grid, at).at, axis);
  return survey->spec->solids.items[solid].moves ? solid : NO_SOLID;
}

int moving_solid_of(Survey *survey, const int64_t at[AXES], int axis) {
  return survey_aperture(survey, at, axis) < 1 ? moving_solid_near(survey, at, axis) : NO_SOLID;
}
