struct matrix {
    float m[4][4];
};

export void poses(uniform int n, const uniform matrix a[], const uniform matrix b[],
                  uniform matrix out[]) {
    foreach (i = 0 ... n) {
        matrix left = a[i], right = b[i];
        for (uniform int row = 0; row < 4; row++)
            for (uniform int column = 0; column < 4; column++) {
                float sum = 0;
                for (uniform int k = 0; k < 4; k++) sum += left.m[row][k] * right.m[k][column];
                out[i].m[row][column] = sum;
            }
    }
}
