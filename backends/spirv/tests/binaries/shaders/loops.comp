#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { int values[]; } data;

int steps(int n) {
    for (int count = 0; count < 100; count++) {
        if (n == 1) return count;
        n = (n & 1) == 1 ? 3 * n + 1 : n / 2;
    }
    return -1;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= data.values.length()) return;
    int sum = 0;
    for (int i = 0; i < data.values[id] && sum < 1000; i += i > 4 && sum > 2 ? steps(i) : 1) {
        if (i == 3) continue;
        if (data.values[i] > 7) {
            int doubled = data.values[i] * 2;
            if (doubled > 40) { sum += 5; break; }
            else if (doubled == 20) { sum -= doubled; continue; }
            sum += doubled;
        }
        int j = 0;
        do {
            if (data.values[j] < 0) { data.values[id] = j; return; }
            sum ^= j++;
        } while (j < i);
    }
    while (true) {
        data.values[id + 1] += sum;
        if (data.values[id + 1] > 9) { data.values[id + 1] -= 2; break; }
        sum++;
    }
    data.values[id + 1] += steps(sum);
    for (;;) { data.values[id] = sum; break; }
}
