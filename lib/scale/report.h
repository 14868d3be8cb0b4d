/* An analysis as text for people, or as one JSON object. */
#ifndef LIB_SCALE_REPORT_H
#define LIB_SCALE_REPORT_H

#include "lib/scale/analysis.h"

/* For the caller to free. `charge` names the column that was used. */
char *report_of(const struct analysis *analysis, const char *charge, bool json);

#endif
