// Booleans in every kind of memory, and single components of typed buffers written at run-time indices.
cbuffer Switches : register(b0) { uint4 Masks[2][2]; };             // b0: u32[16]
StructuredBuffer<float> In : register(t0);                          // t0: f32[64]
RWStructuredBuffer<bool2> Truths : register(u0);                    // u0: u32[128]
RWBuffer<float4> Colours : register(u1);                            // u1: f32[256]

static const bool Table[3] = {true, false, true};
static bool Seen;
groupshared bool Votes[64];
groupshared double Weights[64];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  float x = In[id];
  if (x > 0) Seen = true;
  Votes[id] = Seen != Table[id % 3];
  Weights[id] = x;
  GroupMemoryBarrierWithGroupSync();
  bool2 pair = bool2(Votes[63 - id], Seen);
  if (id & 4) pair.y = (Masks[id & 1][(id >> 1) & 1][id >> 4] & 1) != 0;
  Truths[id] = pair;
  float4 colour = Colours[id];
  colour[id & 3] = float(saturate(Weights[id ^ 1])) + pow(abs(x), 3.0f) + exp2(float(int(id & 3)));
  Colours[id] = colour;
}
