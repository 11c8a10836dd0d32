RWStructuredBuffer<unsigned int> Out : register(u0);

[numthreads(64, 1, 1)]
void main(unsigned int id : SV_GroupIndex) {
  Out[id] = id * 3 + 1;
}
