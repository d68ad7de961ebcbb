#ifndef SHAPES_H
#define SHAPES_H

typedef struct point {
    float x, y;
} point;

#endif
