#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
layout(local_size_x = 64) in;
layout(constant_id = 0) const int ROUNDS = 3;
layout(constant_id = 1) const float GAIN = 1.5;
layout(constant_id = 2) const bool COUNTS = true;
const uint MASK = uint(ROUNDS * 2 + 1);
layout(push_constant) uniform Push { uint count; float bias; } push;
layout(std430, binding = 0) readonly buffer In { float source[]; };
layout(std430, binding = 1) coherent buffer Out { uint hits; int least; float sums[]; };
shared float partial[64];
shared uint seen;

void main() {
    uint lane = gl_LocalInvocationID.x, id = gl_WorkGroupID.x * gl_WorkGroupSize.x + lane;
    partial[lane] = id < push.count ? source[id] * GAIN + push.bias : 0.0;
    if (lane == 0) seen = 0;
    barrier();
    for (uint stride = 32; stride > 0; stride >>= 1) {
        if (lane < stride) partial[lane] += partial[lane + stride];
        memoryBarrierShared();
        barrier();
    }
    if (COUNTS && (lane & MASK) == 0) atomicAdd(seen, 1);
    atomicMin(least, int(lane) - ROUNDS);
    atomicCompSwap(hits, 0, subgroupBroadcastFirst(seen));
    if (subgroupElect()) sums[gl_WorkGroupID.x] = subgroupAdd(partial[0]);
}
