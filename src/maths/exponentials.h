// Exponentials, logarithms and their kin, for the host. Each stands for the C library's function of
// the same name, whose last bit depends on the library and the processor. These give the same bits
// everywhere. They take any argument, are right to within one unit in the last place, and are exact
// where the result is a double, as log2(8) is. Kernels use the quicker ones of base/elementary.h.
#pragma once

double strict_exp(double x);
double strict_log(double x);
double strict_log2(double x);
double strict_log10(double x);
double strict_pow(double base, double exponent);

double strict_sinh(double x);
double strict_cosh(double x);
double strict_tanh(double x);
double strict_asinh(double x);
double strict_acosh(double x);
double strict_atanh(double x);

double strict_erf(double x);
