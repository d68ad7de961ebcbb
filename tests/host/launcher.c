/* The lockstep command.
 * RUN: lockstep --version | FileCheck %s --check-prefix=VERSION
 * VERSION: lockstep {{[0-9]+\.[0-9]+\.[0-9]+$}}
 * RUN: lockstep --help | FileCheck %s --check-prefix=USAGE
 * RUN: not lockstep 2>&1 | FileCheck %s --check-prefix=USAGE
 * RUN: not lockstep --colour 2>&1 | FileCheck %s --check-prefix=USAGE
 * USAGE: usage: lockstep CC
 * RUN: not lockstep cflags 2>&1 | FileCheck %s --check-prefix=NO-CC
 * NO-CC: lockstep: error: 'cflags' takes one compiler
 * RUN: not lockstep %t.absent -c %s 2>&1 | FileCheck %s --check-prefix=ABSENT
 * ABSENT: lockstep: error: cannot run '{{.*}}.absent': No such file or directory
 *
 * Asking a compiler about itself links nothing, and no step warns of an unused flag.
 * RUN: %compile -v
 * RUN: %compile -Werror -E %s -o %t.i
 * RUN: %compile -Werror -c %s -o %t.o
 * RUN: %compile -Werror %t.o -o %t && %t | FileCheck %s --check-prefix=ALONE
 * ALONE: 42 0
 *
 * Only a program that uses the runtime needs it, and none needs LLVM.
 * RUN: readelf -d %t | FileCheck %s --check-prefix=NEEDS --implicit-check-not=NEEDED
 * NEEDS: NEEDED{{.*}}libc.so
 * RUN: %compile -DTASKS %s -o %t && %t | FileCheck %s --check-prefix=TASKS
 * RUN: ldd %t | not grep LLVM
 * RUN: %compile -DTASKS -static %s -o %t && %t | FileCheck %s --check-prefix=TASKS
 * TASKS: 42 6
 *
 * GCC's linker may have a sysroot, and then needs libgomp named. Clang has a runtime of its own.
 * RUN: lockstep libs ccache x86_64-conda-linux-gnu-cc | grep -e -lgomp
 * RUN: lockstep libs clang-22 | not grep -e -lgomp
 *
 * An installation works wherever it is moved to, through a link, and with the printed flags.
 * RUN: rm -rf %t.dir && cmake --install %build --prefix %t.dir/first > /dev/null
 * RUN: mv %t.dir/first "%t.dir/a, é" && ln -s "%t.dir/a, é/bin/lockstep" %t.dir/link
 * RUN: %t.dir/link %cc -DTASKS %s -o %t && %t | FileCheck %s --check-prefix=TASKS
 * RUN: %t.dir/link cflags %cc > %t.cflags && %t.dir/link libs %cc > %t.libs && rm %t
 * RUN: cat %t.cflags %t.libs | xargs %cc -DTASKS %s -o %t
 * RUN: %t | FileCheck %s --check-prefix=TASKS
 *
 * RUN: rm -r "%t.dir/a, é/lib/lockstep"
 * RUN: not %t.dir/link %cc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FOREIGN
 * FOREIGN: lockstep: error: this build does not support {{(gcc|clang)-[0-9]+}}
 * FOREIGN: lockstep: note: to add it, build Lockstep with
 */
#include <lockstep.h>
#include <stdio.h>

static int total;

#ifdef __LOCKSTEP__
__spmd int twice(int x) { return 2 * x; }
#else
int twice(int x);
#endif

#ifdef TASKS
static void add_index(void *context, int index, int count) {
    (void)count;
    ls_atomic_add((int *)context, index);
}
#endif

int main(void) {
#ifdef TASKS
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(&group, 4, add_index, &total);
    ls_sync(&group);
#endif
    printf("%d %d\n", twice(21), total);
    return 0;
}
