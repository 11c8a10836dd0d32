// Loops that an optimiser turns into copies and fills, and arithmetic that it narrows.
StructuredBuffer<uint> In : register(t0);      // t0: u32[64]
RWStructuredBuffer<uint4> Out : register(u0);  // u0: u32[256]

groupshared uint Rows[64][9];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint key = In[id], n = key & 63, local[40];
  for (uint a = 0; a < 40; a++) local[a] = 7;
  for (uint b = 0; b < n % 40; b++) local[b] = 0;
  for (uint c = 0; c < 9; c++) Rows[id][c] = key >> c;
  for (uint d = 0; d < n % 9; d++) local[d + 3] = Rows[id][d];
  for (uint e = 0; e < n % 7; e++) Rows[id][e] = Rows[id][e + 1];
  bool4 flags = uint4(key & 1, key & 2, key & 4, key & 8) != 0;
  Out[id] = uint4(local[key % 37], Rows[id][key % 9], (key & 255) / ((id & 15) + 1), flags[id & 3] + 2 * all(flags.xy));
}
