/* The C library's double functions, as estimates of the true values at floats. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

/* The operands are consecutive floats. */
typedef void estimator(int count, const float *x, double *results);

/* Null if there is none. */
estimator *find_estimator(const char *name);

#endif
