// Circular functions and their inverses, for the host. What maths/exponentials.h says of its
// functions holds for these too.
#pragma once

double strict_sin(double x);
double strict_cos(double x);
double strict_tan(double x);

double strict_asin(double x);
double strict_acos(double x);
double strict_atan(double x);
double strict_atan2(double y, double x);

double strict_hypot(double a, double b);
