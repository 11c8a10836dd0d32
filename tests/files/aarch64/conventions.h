#include <stdarg.h>
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
typedef struct { float x, y, z; } Point;
typedef struct { long first, second; } Pair;
typedef struct { long words[5]; } Large;

// A pair starts at an even register, and a block that does not fit closes its registers.
#define FUNCTIONS(name) \
  Large name##_integers(char a, __int128 b, long c, long d, long e, Pair f, short g, __int128 h); \
  Point name##_floats(Point a, Point b, Point c, float d, long double e); \
  double name##_unnamed(Point a, Point b, Point c, int count, ...);
FUNCTIONS(ours) FUNCTIONS(theirs)
void call_ours(void);

#define DEFINE(name) \
  Large name##_integers(char a, __int128 b, long c, long d, long e, Pair f, short g, __int128 h) { \
    return (Large){{a + (b >> 64), c + d + e, f.first - f.second, g, h >> 64}}; \
  } \
  Point name##_floats(Point a, Point b, Point c, float d, long double e) { return (Point){a.x + b.y, c.z + d, e}; } \
  double name##_unnamed(Point a, Point b, Point c, int count, ...) { \
    va_list list; \
    va_start(list, count); \
    double sum = c.y; \
    while (count--) sum += va_arg(list, double), sum += va_arg(list, __int128) >> 64; \
    return sum; \
  }

#define CALL(name) { \
    __int128 high = (__int128)1 << 64; \
    Point p = {1, 2, 3}; \
    Large large = name##_integers(1, 2 * high, 3, 4, 5, (Pair){9, 2}, -8, 6 * high); \
    REQUIRE(large.words[0] == 3 && large.words[1] == 12 && large.words[2] == 7 && large.words[3] == -8 && large.words[4] == 6); \
    Point point = name##_floats(p, p, p, 4, 0.5L); \
    REQUIRE(point.x == 3 && point.y == 7 && point.z == 0.5f); \
    REQUIRE(name##_unnamed(p, p, p, 4, 1.0, high, 2.0, high, 3.0, high, 4.0, 2 * high) == 17); \
  }
