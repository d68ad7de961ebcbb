; Variables and host functions exist once, however many ISAs there are, and an entry's users in the
; module go through its dispatcher.
; RUN: lockstep-opt --only=optimise -p isa=sse2,avx2,avx512 %s | FileCheck %s \
; RUN:   --implicit-check-not=@state. --implicit-check-not=@start.

; CHECK-DAG: @state = internal {{.*}}global i32 0
; CHECK-DAG: @descriptor = internal constant ptr @runner
; CHECK-DAG: @llvm.global_ctors = appending global [1 x
; CHECK-DAG: define internal void @runner.sse2()
; CHECK-DAG: define internal void @runner.avx2()
; CHECK-DAG: define internal void @runner.avx512()
; CHECK-DAG: define internal void @runner()
; CHECK-DAG: define internal void @start()

; In assembly, only entries keep names that the host compiler could use too.
; RUN: lockstep-opt --only=optimise -S %s | FileCheck %s --check-prefix=NAMES
; NAMES: {{^}}runner:
; NAMES: {{^}}lockstep.start:

; RUN: not lockstep-opt --until=nothing %s 2>&1 | FileCheck %s --check-prefix=PASS
; PASS: error: no pass is named 'nothing'
; RUN: echo nonsense | not lockstep-opt - 2>&1 | FileCheck %s --check-prefix=PARSE
; PARSE: error: internal error: cannot read the IR

@state = internal global i32 0
@descriptor = internal constant ptr @runner
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]

declare void @announce(ptr)

define internal void @runner() "lockstep-entry" {
  %old = atomicrmw add ptr @state, i32 1 monotonic
  ret void
}

define internal void @start() {
  call void @announce(ptr @descriptor)
  ret void
}
