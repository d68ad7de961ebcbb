/* Which processors the code is compiled for.
 * DEFINE: %{targets} = rm -rf %t && %compile -O2 -c %s -o %t.o %option-dump=%t
 * DEFINE: %{check} = FileCheck %s --input-file=%t/targets.99.output.ll --check-prefix
 *
 * RUN: %{targets} && %{check}=ALL
 * ALL-DAG: "target-cpu"="x86-64"
 * ALL-DAG: "target-cpu"="x86-64-v2"
 * ALL-DAG: "target-cpu"="x86-64-v3"
 * ALL-DAG: "min-legal-vector-width"="512"{{.*}}"target-cpu"="x86-64-v4"
 *
 * RUN: %{targets} -march=haswell && %{check}=HASWELL --implicit-check-not=pick_isa
 * RUN: %{targets} -march=haswell %isa=avx2 && %{check}=HASWELL --implicit-check-not=pick_isa
 * HASWELL: "prefer-vector-width"="256"{{.*}}"target-cpu"="haswell"{{.*}}+fma
 *
 * RUN: %{targets} -mavx2 && %{check}=AVX2 --implicit-check-not=+fma --implicit-check-not=pick_isa
 * AVX2: "prefer-vector-width"="256"{{.*}}+avx2
 *
 * RUN: %{targets} -march=x86-64 && %{check}=SSE2 --implicit-check-not=pick_isa
 * RUN: %{targets} -march=haswell %isa=sse2 && %{check}=SSE2 --implicit-check-not=+avx
 * SSE2: "prefer-vector-width"="128"{{.*}}"target-cpu"="x86-64"
 */
#include <lockstep.h>

__spmd float halve(float x) { return x / 2; }
