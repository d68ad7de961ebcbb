/* Weak, static and inline annotated functions, and their addresses, across two files and under the
 * flags of real builds.
 * DEFINE: %{flags} =
 * DEFINE: %{cc} = %compile %isa=sse2 %{flags}
 * DEFINE: %{whole} = %{cc} %s %S/library.c -o %t/program && %t/program | FileCheck %s
 * DEFINE: %{archive} = %{cc} -c %S/library.c -o %t/library.o && rm -f %t/library.a && \
 * DEFINE:   llvm-ar rcs %t/library.a %t/library.o && \
 * DEFINE:   %{cc} %lto_linker %s %t/library.a -o %t/program && %t/program | FileCheck %s
 * RUN: rm -rf %t && mkdir %t && cd %t
 *
 * REDEFINE: %{flags} = -O0 -std=c11 -pipe --coverage
 * RUN: %{whole}
 * REDEFINE: %{flags} = -O1 -std=c17 -g -fPIC -fsanitize=address,undefined
 * RUN: %{whole}
 * REDEFINE: %{flags} = -Os -std=c2x -g -save-temps=obj -masm=intel -ffunction-sections \
 * REDEFINE:   -Wl,--gc-sections
 * RUN: %{whole}
 * REDEFINE: %{flags} = -O3 -g -gsplit-dwarf -fstack-protector-strong -fstack-clash-protection \
 * REDEFINE:   -D_FORTIFY_SOURCE=2 -Wformat -Werror=format-security -fcf-protection \
 * REDEFINE:   -Wl,-z,relro,-z,now
 * RUN: %{whole}
 * REDEFINE: %{flags} = -O2 -g -flto
 * RUN: %{archive}
 * REDEFINE: %{flags} = -O2 -flto=thin
 * RUN: %if clang %{ %{archive} %}
 *
 * A library exports its own names, and none of Lockstep's.
 * REDEFINE: %{flags} = -O2 -fPIC -fvisibility=hidden
 * RUN: %{cc} -shared %S/library.c -o %t/library.so
 * RUN: nm -D %t/library.so | not grep lockstep
 * RUN: %{cc} %s %t/library.so -o %t/program && %t/program | FileCheck %s
 *
 * Assembly, preprocessed source and a precompiled header are steps like any other.
 * REDEFINE: %{flags} = -O2 -g
 * RUN: %{cc} -S -MD %S/library.c -o library.s && grep lockstep/loops.h library.d
 * RUN: %{cc} -E %s -o program.i
 * RUN: %{cc} program.i library.s -o program && ./program | FileCheck %s
 * RUN: cp %S/library.h first.h && %{cc} -c first.h -o first.h.gch
 * RUN: %{cc} -Werror -Winvalid-pch -include first.h %s library.s -o program
 * RUN: ./program | FileCheck %s
 *
 * The same source gives the same bytes in any folder.
 * RUN: mkdir a bb && cp %S/library.* a && cp %S/library.* bb
 * RUN: cd %t/a && %compile -O2 -g -ffile-prefix-map=%t/a=. -c library.c
 * RUN: cd %t/bb && %compile -O2 -g -ffile-prefix-map=%t/bb=. -c library.c
 * RUN: cmp %t/a/library.o %t/bb/library.o
 */
#include "library.h"
#include <stdio.h>

__spmd int weight(int x) { return 3 * x; }

__spmd static int own(int n) { return -n; }

int main(void) {
    // CHECK: 135 45 285 -10 55
    printf("%d %d %d %d %d\n", weighted_sum(10), triangle(10), squares(10), own(10),
           library_own()(10));
    int (*volatile of_inline)(int) = triangle, (*volatile of_static)(int) = own;
    // CHECK: 1 0 6 -4
    printf("%d %d %d %d\n", library_triangle() == of_inline, library_own() == of_static,
           of_inline(4), of_static(4));
    return 0;
}
