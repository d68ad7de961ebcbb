; Which calls the math pass rewrites, and to what.
; RUN: lockstep-opt --only=math -p isa=avx2 %s | FileCheck %s --implicit-check-not=lockstep_math_tan

declare float @expf(float)
declare float @sqrtf(float)
declare double @pow(double, double)
declare double @lgamma(double)
declare double @j0(double)
declare i32 @round(double)
@signgam = external global i32

define float @tanf(float %x) {
  ret float %x
}

; The library's roundings must stay as they are, but an instruction obeys the user's flags.
; CHECK-LABEL: define float @flags(
; CHECK: call float @lockstep_math_expf(
; CHECK: call fast float @llvm.sqrt.f32(
define float @flags(float %x) {
  %a = call fast float @expf(float %x)
  %b = call fast float @sqrtf(float %a)
  ret float %b
}

; CHECK-LABEL: define double @other_spellings(
; CHECK: call double @lockstep_math_sin(
; CHECK: call double @lockstep_math_fmod(
; CHECK: call void @lockstep_math_sincos(
; CHECK: call double @lockstep_math_frexp(
; CHECK: fmul double
; CHECK-NEXT: ret double
define double @other_spellings(double %x) {
  %a = call double @llvm.sin.f64(double %x)
  %b = frem double %a, %x
  %both = call { double, double } @llvm.sincos.f64(double %b)
  %c = extractvalue { double, double } %both, 1
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %c)
  %d = extractvalue { double, i32 } %parts, 0
  %e = call double @pow(double %d, double 2.0)
  ret double %e
}

; CHECK-LABEL: define i32 @left_alone(
; CHECK: call float @tanf(
; CHECK: call double @lgamma(
; CHECK: call double @j0(
; CHECK: call i32 @round(
define i32 @left_alone(float %x) {
  %own = call float @tanf(float %x)
  %wide = fpext float %own to double
  %sets_sign = call double @lgamma(double %wide)
  %bessel = call double @j0(double %sets_sign)
  %other_type = call i32 @round(double %bessel)
  ret i32 %other_type
}

; CHECK: define internal {{.*}}@lockstep_math_expf(
