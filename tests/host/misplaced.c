/* An annotation where it means nothing is an error.
 * RUN: not %compile -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
 */
#include <lockstep.h>

// CHECK: misplaced.c:[[@LINE+1]]:{{[0-9]+}}: error: '__spmd' applies only to a function
__spmd int variable;

// CHECK: misplaced.c:[[@LINE+1]]:{{[0-9]+}}: error: '__varying' applies only to a local variable
__varying int global;

struct pair {
    // CHECK: misplaced.c:[[@LINE+1]]:{{[0-9]+}}: error: '__uniform' applies only to a local
    __uniform int member;
};

// CHECK: misplaced.c:[[@LINE+1]]:{{[0-9]+}}: error: '__spmd_gang' takes an integer constant
__spmd_gang(variable) void sized(void);

// CHECK: misplaced.c:[[@LINE+1]]:{{[0-9]+}}: error: unknown 'lockstep' attribute
__attribute__((lockstep("fast"))) void unknown(void);
