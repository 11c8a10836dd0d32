// 16-bit numbers in structures with wider ones, in local and shared arrays, and in wave operations.
// profile: cs_6_6
struct Mixed { uint whole; uint16_t low; int16_t high; };
StructuredBuffer<Mixed> In : register(t0);          // t0: u32[128]
StructuredBuffer<half> Scales : register(t1);       // t1: f16[64]
RWStructuredBuffer<Mixed> Out : register(u0);       // u0: u32[128]
RWStructuredBuffer<half2> Results : register(u1);   // u1: f16[128]

groupshared half2 Shared[64];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Mixed pair[2] = {In[id], In[63 - id]};
  pair[id & 1].high = min(pair[0].high, pair[1].high) >> int16_t(3);
  pair[(id >> 1) & 1].low ^= uint16_t(pair[id & 1].whole);
  Out[id] = pair[(id >> 2) & 1];
  half table[3] = {Scales[id], half(1.5), -Scales[id ^ 1]};
  Shared[id] = half2(table[id % 3], frac(table[0]));
  GroupMemoryBarrierWithGroupSync();
  Results[id] = lerp(Shared[id ^ 7], Shared[id].yx, half2(0.25, 0.5)) + saturate(dot(Shared[3], Shared[id]));
}
