/* Runs the functions of one module from vector_cases.py, and prints a hash of what each of them does. */
#include "support.h"

enum { POOL = 1024, OUTPUT = 8192, PAGE = FENCE, MOST_LANES = 64, ROUNDS = 24 };
enum kind { PURE, CONTIGUOUS, PACKED, INDEXED };

/* vector_cases.py knows this layout. The wild numbers include NaNs, infinities, zeros and huge values. */
static struct pools {
    uint8_t i8[POOL];
    uint16_t i16[POOL / 2];
    uint32_t i32[POOL / 4];
    uint64_t i64[POOL / 8];
    float f32[POOL / 4];
    double f64[POOL / 8];
    float wild_f32[POOL / 4];
    double wild_f64[POOL / 8];
} pools;

extern const struct entry {
    const char *name;
    void (*run)(const struct pools *in, void *out, void *memory, const uint8_t *mask, const int32_t *index);
    int32_t kind, lanes, size;
} entries[];

static _Alignas(64) unsigned char out[OUTPUT];
static unsigned char *page;

static uint64_t integer(int bits) {
    uint64_t sign = 1ull << (bits - 1);
    const uint64_t edges[] = {0, 1, -1, sign, sign - 1, sign + 1, 2, bits};
    switch (random_bits() % 4) {
    case 0: return edges[random_bits() % 8];
    case 1: return (int64_t)random_wide() >> random_bits() % 64;
    default: return random_wide();
    }
}

static double tame(void) { return random_bits() % 4 ? random_real() : (int)(random_bits() % 16) - 7.5; }

static double wild(void) {
    static const double edges[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0, 1, -1, 0x1p31, -0x1p31, 0x1p32, 0x1p63, -1e30};
    return random_bits() % 2 ? edges[random_bits() % 12] : tame() * (1 << random_bits() % 28);
}

static void refill(void) {
#define FILL(pool, value) for (size_t i = 0; i < POOL / sizeof *pools.pool; i++) pools.pool[i] = value
    FILL(i8, integer(8));
    FILL(i16, integer(16));
    FILL(i32, integer(32));
    FILL(i64, integer(64));
    FILL(f32, tame());
    FILL(f64, tame());
    FILL(wild_f32, wild());
    FILL(wild_f64, wild());
}

/* The vector hangs over one end of the page, and only lanes that stay inside are switched on. */
static uint32_t overhang(const struct entry *e, int inside, int at_end, int dense) {
    uint8_t mask[MOST_LANES];
    int32_t index[MOST_LANES];
    int span = e->lanes * e->size, active = 0;
    unsigned char *edge = at_end ? page + PAGE - span : page;
    unsigned char *memory = at_end ? page + PAGE - inside * e->size : page - (e->lanes - inside) * e->size;
    for (int i = 0; i < e->lanes; i++) {
        int exists = e->kind != CONTIGUOUS || (at_end ? i < inside : i >= e->lanes - inside);
        int chosen = random_bits() % e->lanes; /* some lanes collide: the highest one's store must win */
        active += mask[i] = exists && (dense ? e->kind == CONTIGUOUS || i < inside : random_bits() % 2);
        index[i] = at_end ? (mask[i] ? -1 - chosen : chosen) : (mask[i] ? chosen : -1 - chosen);
    }
    if (e->kind == PACKED) memory = at_end ? page + PAGE - active * e->size : page;
    if (e->kind == INDEXED) memory = at_end ? page + PAGE : page;
    for (int i = 0; i < span; i++) edge[i] = 1 + random_bits() % 63; /* as floats, never a NaN or a denormal */
    memset(out, 0x5a, span + 16);
    e->run(&pools, out, memory, mask, index);
    return hash(hash(0, out, span + 16), edge, span);
}

int main(void) {
    static struct pools rounds[ROUNDS];
    fenced(&page, 1, PAGE);
    for (int round = 0; round < ROUNDS; round++) refill(), rounds[round] = pools;
    for (const struct entry *e = entries; e->name; e++) {
        uint32_t sum = 0;
        printf("%s", e->name);
        fflush(stdout); /* so that a fault shows where */
        for (int round = 0; e->kind == PURE && round < ROUNDS; round++) {
            memset(out, 0x5a, e->size + 64);
            e->run(&rounds[round], out, NULL, NULL, NULL);
            sum = hash(sum, out, e->size + 64);
        }
        for (int inside = 0; e->kind != PURE && inside <= e->lanes; inside++)
            for (int run = 0; run < 6; run++) sum = sum * 31 + overhang(e, inside, run & 1, run < 2);
        printf(" %08x\n", (unsigned)sum);
    }
    return 0;
}
