export void particles(uniform int n, uniform float input[], uniform float dt, uniform float out[]) {
    uniform int whole = n & ~(programCount - 1);
    for (uniform int i = 0; i < n; i += programCount) {
        float x, y, vx, vy;
        int at = 4 * min(i + programIndex, n - 1);
        if (i < whole) aos_to_soa4(&input[4 * i], &x, &y, &vx, &vy);
        else x = input[at], y = input[at + 1], vx = input[at + 2], vy = input[at + 3];
        vy -= 9.81f * dt;
        x += vx * dt;
        y += vy * dt;
        if (y < 0) {
            y = -y;
            vy *= -0.8f;
        }
        if (x < 0 || x > 1) vx = -vx;
        if (i < whole) soa_to_aos4(x, y, vx, vy, &out[4 * i]);
        else out[at] = x, out[at + 1] = y, out[at + 2] = vx, out[at + 3] = vy;
    }
}
