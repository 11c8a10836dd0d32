#include "sum.h"

int sum(int count) {
    int total = 0;
    for (int term = 1; term <= count; term++)
        total += term;
    return total;
}
