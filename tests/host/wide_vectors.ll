; A call's convention must not depend on the ISA that is picked at run time.
; RUN: not lockstep-opt -p isa=sse2,avx2 %s 2>&1 | FileCheck %s
; RUN: lockstep-opt --only=optimise %s | FileCheck %s --check-prefix=ONE

; CHECK: error: how a vector of more than 16 bytes is passed depends on the instruction set
; ONE: call <8 x float> @outside()

declare <8 x float> @outside()

define hidden void @entry(ptr %out) "lockstep-entry" {
  %value = call <8 x float> @outside()
  store <8 x float> %value, ptr %out
  ret void
}
