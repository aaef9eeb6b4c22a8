#version 450
layout(local_size_x = 8, local_size_x_id = 0) in;
layout(constant_id = 1) const int TILE = 5;
layout(constant_id = 2) const bool PADS = true;
layout(std430, binding = 0) buffer Data { float head[TILE]; } data;
shared float tile[TILE][TILE + (PADS ? 1 : 0)];
shared float pairs[gl_WorkGroupSize.x * 2];

void main() {
    uint lane = gl_LocalInvocationID.x;
    float own[TILE << 1];
    for (int i = 0; i < own.length(); i++) own[i] = data.head[i % TILE];
    tile[lane % TILE][0] = own[lane];
    pairs[2 * lane] = own[0];
    barrier();
    data.head[lane % TILE] = tile[0][lane % TILE] + pairs[lane];
}
