// A root signature, and constants that are outside any cbuffer.
// profile: cs_6_6
uint Scale;                                    // b0: u32[4]
RWStructuredBuffer<uint> Out : register(u0);   // u0: u32[64]

static uint Twice = Scale * 2;

[RootSignature("RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS), RootConstants(num32BitConstants = 4, b0), "
               "SRV(t1, space = 2, flags = DATA_VOLATILE), "
               "DescriptorTable(UAV(u0, numDescriptors = 3, flags = DATA_VOLATILE), CBV(b4, flags = DATA_STATIC)), "
               "StaticSampler(s1, filter = FILTER_MIN_MAG_MIP_POINT, mipLODBias = 0.5)")]
[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Out[id] = id * Twice + Scale;
}
