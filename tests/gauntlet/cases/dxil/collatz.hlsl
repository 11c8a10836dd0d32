// The kernel of the tutorial's collatz.toy, whose container is judged against this too.
RWStructuredBuffer<uint> Out : register(u0);  // u0: u32[64]

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  int n = id + 1, count = 0;
  for (; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  Out[id] = count;
}
