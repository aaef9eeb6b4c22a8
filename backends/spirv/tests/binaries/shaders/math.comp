#version 450
layout(local_size_x_id = 0, local_size_y = 2) in;
struct Particle { vec3 position; float mass; ivec2 cell; };
layout(std140, binding = 0) uniform Scene { layout(row_major) mat4 view; mat3 turn; Particle sun; } scene;
layout(std430, binding = 1) buffer Particles { Particle all[]; };
layout(binding = 2, rgba32f) uniform image2D picture;
layout(binding = 3) uniform sampler2D pattern;
const float WEIGHTS[3] = float[](0.25, 0.5, 0.25);
struct Body { vec3 position; float mass; };
const Body ORIGIN = Body(vec3(0, 1, 2), 1.0);
float scale = 2.0;

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    Particle p = all[id.x];
    Body centre = ORIGIN;
    if (id.y == 0) centre = Body(p.position, p.mass);
    vec3 pull = normalize(scene.sun.position - p.position) * WEIGHTS[id.x % 3] / max(distance(p.position, centre.position), 0.1);
    p.position = (scene.view * vec4(inverse(scene.turn) * pull * mat3(scale), 1)).zyx;
    if (any(greaterThan(abs(p.position), vec3(9))) || isnan(p.mass)) p.mass = smoothstep(0.0, 1.0, trunc(p.mass)) + atan(pull.y, pull.x);
    p.cell = clamp(p.cell + ivec2(id) >> id.x, ivec2(-4), ivec2(bitCount(id.x), findMSB(id.y)));
    p.mass += unpackUnorm4x8(packHalf2x16(pull.xy)).w + textureLod(pattern, pull.xy, 0.0).r + texelFetch(pattern, p.cell, 0).g;
    all[id.x] = p;
    imageStore(picture, ivec2(id) % imageSize(picture), mix(imageLoad(picture, p.cell), vec4(p.mass), 0.5));
}
