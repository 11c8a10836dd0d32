// Resources that are chosen at run time: in local arrays, as arguments and results, and by a switch.
// groups: 2 1 1
StructuredBuffer<uint> A : register(t0);           // t0: u32[64]
StructuredBuffer<uint> B : register(t1);           // t1: u32[65]
RWStructuredBuffer<uint2> Outs[2] : register(u0);  // u0 u1: u32[256]
RWBuffer<float4> Left : register(u2);              // u2: f32[256]
RWBuffer<float4> Right : register(u3);             // u3: f32[256]

groupshared uint P[32], Q[32], R[32], S[32];

void put(RWStructuredBuffer<uint2> all[2], uint which, uint at, uint2 value) { all[which][at] = value; }

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint local : SV_GroupIndex) {
  uint a = A[id.x], b = B[id.x], picked;
  P[local] = a, Q[local] = b, R[local] = a ^ b, S[local] = a + b;
  GroupMemoryBarrierWithGroupSync();
  switch (a & 3) {
    case 0: picked = P[31 - local]; break;
    case 1: picked = Q[31 - local]; break;
    case 2: picked = R[31 - local]; break;
    default: picked = S[31 - local]; break;
  }
  RWStructuredBuffer<uint2> swapped[2] = {Outs[1], Outs[0]};
  put(swapped, group.x, id.x, uint2(picked, b));
  if (b & 1) Left[id.x] = float4(a & 7, 1, 2, 3);
  else Right[id.x] = float4(b & 7, 4, 5, 6);
}
