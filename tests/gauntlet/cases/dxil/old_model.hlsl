// On shader model 6.0, buffers hold doubles and 64-bit integers only as pairs of words.
// profile: cs_6_0
struct Pair { double weight; uint64_t count; };
StructuredBuffer<double3> In : register(t0);     // t0: f64[192]
RWStructuredBuffer<double> Sums : register(u0);  // u0: f64[64]
RWStructuredBuffer<uint64_t> Counts;             // u1: u64[64]
cbuffer Rows : register(b1) { double2 Wide[2]; };  // b1: f64[4]

static Pair Pairs[3];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Pairs[id % 3].weight = In[id][id % 3] + Wide[id & 1][(id >> 1) & 1];
  Pairs[(id >> 1) % 3].count = Counts[id];
  Sums[id] = Pairs[id % 3].weight + Pairs[1].weight;
  Counts[id] = Pairs[2].count * 3 + id;
}
