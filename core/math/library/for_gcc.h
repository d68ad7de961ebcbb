/* Clang's built-ins that the library uses, for a build with GCC alone. There the GCC adapter writes
 * the IR, so a symbol's name is enough to reach one of LLVM's intrinsics. */
#ifndef LOCKSTEP_MATH_FOR_GCC_H
#define LOCKSTEP_MATH_FOR_GCC_H

#if IS_FLOAT
typedef float real;
#define INTRINSIC(name, parameters) real llvm_##name parameters __asm__("llvm." #name ".f32")
#else
typedef double real;
#define INTRINSIC(name, parameters) real llvm_##name parameters __asm__("llvm." #name ".f64")
#endif

INTRINSIC(ceil, (real));
INTRINSIC(copysign, (real, real));
INTRINSIC(fabs, (real));
INTRINSIC(floor, (real));
INTRINSIC(fma, (real, real, real));
INTRINSIC(fmuladd, (real, real, real));
INTRINSIC(rint, (real));
INTRINSIC(roundeven, (real));
INTRINSIC(sqrt, (real));
INTRINSIC(trunc, (real));

#define __builtin_elementwise_abs llvm_fabs
#define __builtin_elementwise_ceil llvm_ceil
#define __builtin_elementwise_copysign llvm_copysign
#define __builtin_elementwise_floor llvm_floor
#define __builtin_elementwise_fma llvm_fma
#define __builtin_elementwise_rint llvm_rint
#define __builtin_elementwise_roundeven llvm_roundeven
#define __builtin_elementwise_sqrt llvm_sqrt
#define __builtin_elementwise_trunc llvm_trunc
#define __builtin_elementwise_max(a, b) ((a) > (b) ? (a) : (b))
#define __builtin_elementwise_min(a, b) ((a) < (b) ? (a) : (b))
#define __builtin_bit_cast(type, x)                                                                \
    ((union {                                                                                      \
         __typeof__(x) from;                                                                       \
         type to;                                                                                  \
     }){x}                                                                                         \
         .to)

#endif
