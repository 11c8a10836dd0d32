// An ordinary pointer to a packed member claims an alignment that the member does not have.
// PLATFORMS: armv7 cortex-m3 cortex-m55
// CLANG: -Wno-address-of-packed-member
// EXECUTE

// Its size is odd, so of two neighbours at most one is aligned.
struct __attribute__((packed)) record {
    int key;
    long long count;
    char tag;
};

struct record first = {1, 5}, second = {2, 7};

__attribute__((noinline)) void swap_counts(struct record *left, struct record *right) {
    long long count = left->count;
    left->count = right->count;
    right->count = count;
}

static inline void add(long long *total, const long long *term) { *total += *term; }

int main(void) {
    struct record third = {3, 11}, fourth = {4, 13};
    swap_counts(&third, &fourth);
    add(&first.count, &second.count);
    add(&third.count, &fourth.count);
    swap_counts(&first, &third);
    return !(first.count == 24 && third.count == 12);
}
