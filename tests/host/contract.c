/* Each plugin hands the core the module of docs/ir-contract.md.
 * RUN: rm -rf %t && %compile -O0 -c %s -o %t.o %isa=sse2 %option-dump=%t
 * RUN: FileCheck %s --input-file=%t/contract.00.input.ll --implicit-check-not=optnone \
 * RUN:   --implicit-check-not=unrelated
 */
#include <lockstep.h>

// CHECK-DAG: @counter = external {{.*}}global i32
static int counter;
// CHECK-DAG: @table = available_externally {{.*}}constant
static const int table[] = {1, 2, 3};

int unrelated(void) { return counter++; }

// CHECK-DAG: declare {{.*}}@replaceable(
__attribute__((weak)) int replaceable(int x) { return x; }

// CHECK-DAG: define internal {{.*}}@later{{[.(]}}
inline int later(int x);

// CHECK-DAG: "lockstep-lanes"="uv"
float elsewhere(__uniform const int *scale, __varying float x);

/* A definition inherits its prototype's annotations.
 * CHECK-DAG: "lockstep-entry" "lockstep-gang"="4" "lockstep-name"="entry" "lockstep-spmd"
 * CHECK-DAG: c"lockstep:uniform:index\00"
 * CHECK-DAG: c"lockstep:local:sum\00"
 */
__spmd_gang(2 + 2) float entry(__uniform int);
float entry(int index) {
    int sum = counter + table[index] + replaceable(index) + later(index);
    return ls_first(elsewhere(table, (float)sum));
}

inline int later(int x) { return x + 1; }
