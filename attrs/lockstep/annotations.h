/* Detects the plugin, and defines the annotations and what the other parts share. */
#ifndef LOCKSTEP_ANNOTATIONS_H
#define LOCKSTEP_ANNOTATIONS_H

/* An attribute, unlike a predefined macro, is still seen under -E and -save-temps. */
#ifdef __has_attribute
#if __has_attribute(lockstep)
#if defined(__cplusplus)
#define LS_REFUSES_CXX_ 1
#elif defined(__LP64__) && ((defined(__x86_64__) && defined(__SSE2__)) ||                          \
                            (defined(__AARCH64EL__) && defined(__ARM_NEON)))
#define __LOCKSTEP__ 1
#else
#pragma GCC warning "Lockstep has no vector code for this target, so SPMD code runs on one lane"
#endif
#endif
#endif

/* C++ may declare and call annotated functions. Its own loops would quietly run on one lane. */
#ifdef LS_REFUSES_CXX_
extern "C" void ls_needs_c_(void)
    __attribute__((error("Lockstep compiles only C: move this SPMD code to a C file")));
#define LS_ONLY_IN_C_(x) (ls_needs_c_(), (x))
#else
#define LS_ONLY_IN_C_(x) (x)
#endif

#ifdef __LOCKSTEP__
#define __spmd __attribute__((lockstep("spmd")))
#define __spmd_gang(lanes) __attribute__((lockstep("spmd", lanes)))
#define __uniform __attribute__((lockstep("uniform")))
#define __varying __attribute__((lockstep("varying")))
#else
#define __spmd
#define __spmd_gang(lanes)
#define __uniform
#define __varying
#endif

#ifdef LOCKSTEP_KEYWORDS
#define uniform __uniform
#define varying __varying
#endif

#define LS_MAX_GANG 64

/* A function of liblockstep. */
#define LS_API_ __attribute__((visibility("default")))

/* The type of `x` without its qualifiers. */
#define LS_TYPE_OF_(x) __typeof__(((void)0, (x)))

/* Calls `macro` with a number of its own first, so that nested uses do not shadow each other. */
#if defined(__clang_major__) && __clang_major__ >= 22
/* From this version on, -Wpedantic objects to __COUNTER__; the shadowing itself is harmless. */
#define LS_NUMBERED_(macro, ...)                                                                   \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow\"")              \
        macro(0, __VA_ARGS__) _Pragma("clang diagnostic pop")
#else
#define LS_NUMBERED_(macro, ...) LS_EXPANDED_(macro, __COUNTER__, __VA_ARGS__)
#endif
#define LS_EXPANDED_(macro, ...) macro(__VA_ARGS__)

/* A type as the core reads it (core/front/builtins.h): size, signed (0x100), floating (0x200). */
#define LS_IS_FLOATING_(x) (__builtin_classify_type(x) == 8)
#define LS_IS_SIGNED_(x) ((__typeof__(x))-1 < (__typeof__(x))1)
/* No shifts: UBSan would check them, with branches in a loop marker's block. */
#define LS_BITS_CODE_(x) ((int)sizeof(x) | (LS_IS_FLOATING_(x) ? 0x200 : 0))
#define LS_TYPE_CODE_(x) (LS_BITS_CODE_(x) | (LS_IS_SIGNED_(x) ? 0x100 : 0))

#endif
