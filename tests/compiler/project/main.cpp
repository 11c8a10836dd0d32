#include <cstdio>

#include "sum.h"

int main() {
    try {
        throw sum(100);
    } catch (int total) {
        std::printf("%d\n", total);
    }
}
