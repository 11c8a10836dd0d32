// Windows' unwinder must find the caller, and its registers, at every instruction of every kind of frame.
// PLATFORMS: windows
// EXECUTE
// EXECUTE: --frame-pointer all
// OUTPUT: 8 frames unwind
#define APART __attribute__((noinline))
void step_through(long long (*function)(long long));
void report(void);

APART static long long leaf(long long x) { return x + 1; }
long long (*volatile hidden)(long long) = leaf;
APART static void fill(volatile char *bytes) { bytes[0] = 1; }

#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10)
#define LOAD(n) double float##n = hidden(x + n); long long integer##n = hidden(x * n);
#define ADD(n) x = x * float##n + integer##n;

static long long early_exit(long long x) { return x > 9 ? x : hidden(x) * hidden(x + 1); }
static long long jumps_out(long long x) { return hidden(hidden(x) + x); }
static long long saves_all(long long x) { EACH(LOAD) EACH(ADD) return x; }
static long long large(long long x) { char bytes[5000]; fill(bytes); return bytes[0] + x; }
static long long huge(long long x) { char bytes[600000]; fill(bytes); EACH(LOAD) EACH(ADD) return bytes[0] + x; }
static long long grows(long long x) { char bytes[x * 3000]; fill(bytes); EACH(LOAD) EACH(ADD) return bytes[0] + x; }
static long long aligned(long long x) { _Alignas(256) char bytes[9]; fill(bytes); EACH(LOAD) EACH(ADD) return x; }

static long long leaf_with_vectors(long long x) {
    __asm__ volatile("pcmpeqd %%xmm6, %%xmm6; pcmpeqd %%xmm15, %%xmm15" ::: "xmm6", "xmm15");
    return x;
}

int main(void) {
    long long (*all[])(long long) = {early_exit, jumps_out, saves_all, large, huge, grows, aligned, leaf_with_vectors};
    for (int index = 0; index < 8; index++) step_through(all[index]);
    report();
}
