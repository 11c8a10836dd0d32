#include "conventions.h"

DEFINE(theirs)

void call_ours(void) { CALL(ours) }
