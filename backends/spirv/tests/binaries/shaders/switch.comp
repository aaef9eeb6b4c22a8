#version 450
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Data { uint values[64]; };

uint classify(uint x, inout uint calls) {
    calls++;
    switch (x) {
    case 0: return 7;
    case 1: x += 2;
    case 2: case 3: x *= 3; break;
    default: if (x > 50) return x - 1;
    case 9: x += 1;
    }
    return x;
}

void main() {
    uint total = 0, calls = 0;
    for (uint i = 0; i < 64; i++) {
        switch (int(values[i]) - 2) {
        case -1: continue;
        case 4:
            if (total > 9) { if (calls > 2) { total--; continue; } total++; break; }
            total += classify(i, calls);
            break;
        case 5:
            for (uint k = 0; k < i; k++) { if (values[k] == 0) break; total += k; }
        default:
            if (total == 77) return;
            total += classify(total, calls);
        }
        values[i] = total;
    }
    if (total > 3) { values[0] = 1; return; } else { values[1] = calls; return; }
}
