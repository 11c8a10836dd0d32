// Wave operations in loops and under conditions that an optimiser would like to hoist, merge or thread.
// profile: cs_6_6
StructuredBuffer<uint> In : register(t0);      // t0: u32[64]
RWStructuredBuffer<uint4> Out : register(u0);  // u0: u32[256]

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint value = In[id], total = 0, before = WaveActiveSum(id), inside = 0, chosen;
  for (uint i = 0; i < (value & 3); i++) total += WaveActiveSum(id) + WaveActiveCountBits(true);
  if (value & 4) inside = WaveActiveSum(id) + before;
  if (value & 8) chosen = 3;
  else chosen = 5;
  uint all = WaveActiveMax(chosen * id);
  if (value & 8) all += WaveActiveMin(id);
  for (uint j = 0; j < 3; j++)
    if ((value >> j) & 16) all ^= WaveActiveSum(j + id);
  Out[id] = uint4(total, inside, all, before);
}
