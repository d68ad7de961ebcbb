/* An affine map and a normalisation of each point in an array of structs. */
#include <lockstep.h>

typedef struct {
    float x, y, z;
} point;
typedef struct {
    float m[3][4];
} affine;

__spmd void transform(int n, const affine *matrix, const point *in, point *out) {
    affine t = *matrix;
    foreach (i, 0, n) {
        point p = in[i];
        float x = t.m[0][0] * p.x + t.m[0][1] * p.y + t.m[0][2] * p.z + t.m[0][3];
        float y = t.m[1][0] * p.x + t.m[1][1] * p.y + t.m[1][2] * p.z + t.m[1][3];
        float z = t.m[2][0] * p.x + t.m[2][1] * p.y + t.m[2][2] * p.z + t.m[2][3];
        float inverse = ls_rsqrt(x * x + y * y + z * z);
        out[i] = (point){x * inverse, y * inverse, z * inverse};
    }
}
