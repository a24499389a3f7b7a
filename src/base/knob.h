#pragma once
#include <stdlib.h>
static inline double knob(const char *name, double fallback) {
  const char *text = getenv(name);
  return text ? strtod(text, NULL) : fallback;
}
