#include <takeaway.h>

#include "grid.h"

int main(void) { return tq_version() == TQ_VERSION && SolveGrid() ? 0 : 1; }
