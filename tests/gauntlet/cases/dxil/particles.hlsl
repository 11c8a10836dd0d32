// Structures with methods, booleans and arrays: copied between buffers, constants, statics and arguments.
// groups: 2 1 1
struct Spring { float rest; uint other; bool broken; };
struct Particle {
  float4 position;
  Spring springs[2];
  uint2 tags;
  float energy() { return dot(position, position) + springs[0].rest; }
  void age(uint by) { tags += by; springs[by & 1].broken = tags.x > tags.y; }
};
struct Wind { float4 force; float gusts[2]; };
cbuffer World : register(b0) { Wind Winds[2]; float4 Floor; };  // b0: f32[28]
StructuredBuffer<float4> Starts : register(t0);                 // t0: f32[256]
RWStructuredBuffer<Particle> All : register(u0);                // u0: u32[768]
RWStructuredBuffer<float2> Energies : register(u1);             // u1: f32[128]

static Particle Previous[2];

void blow(inout Particle particle, float4 force, out bool fell) {
  particle.position += force;
  fell = any(particle.position < Floor);
}

uint count_calls() {
  static uint calls = 5;
  return ++calls;
}

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  Particle particle = (Particle)0;
  particle.position = Starts[id.x];
  particle.tags = All[id.x].tags;
  particle.springs[id.x & 1].rest = Winds[(id.x >> 1) & 1].gusts[id.x & 1];
  bool fell = false;
  for (uint step = 0; step < 2 + id.x % 3 && !fell; step++) {
    Previous[step & 1] = particle;
    blow(particle, Winds[step & 1].force, fell);
    particle.age(count_calls());
  }
  particle.springs[1].other = count_calls();
  All[id.x] = particle;
  Energies[id.x] = float2(particle.energy(), Previous[id.x & 1].energy());
}
