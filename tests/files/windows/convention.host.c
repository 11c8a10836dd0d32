#pragma GCC optimize "O2"
#define THEIRS
#define OWN(name) theirs_##name
#define OTHER(name) ours_##name
#include "convention.c"
