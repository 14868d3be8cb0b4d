/* Reasons to distrust an analysis: too few configurations, frozen topology, odd numbering. */
#ifndef LIB_SCALE_DOUBTS_H
#define LIB_SCALE_DOUBTS_H

#include "lib/scale/analysis.h"

/* Adds a warning for each that applies. */
void raise_doubts(struct analysis *analysis);

#endif
