/* A bad option is an error that lists the good ones, even in a file with no annotation.
 * RUN: not %compile -c %s -o %t.o %option-colour=red 2>&1 | FileCheck %s --check-prefix=KEY
 * KEY: error: Lockstep has no option 'colour'; its options are isa, gang, gpu,
 *
 * RUN: not %compile -c %s -o %t.o %isa=avx2,mmx 2>&1 | FileCheck %s --check-prefix=ISA
 * RUN: not %compile -c %s -o %t.o %isa=avx2, 2>&1 | FileCheck %s --check-prefix=ISA
 * RUN: not %compile -c %s -o %t.o %isa 2>&1 | FileCheck %s --check-prefix=ISA
 * ISA: error: Lockstep's option 'isa' takes a comma list of sse2, sse4, avx2, avx512, neon and host
 *
 * RUN: not %compile -c %s -o %t.o %option-gang=0 2>&1 | FileCheck %s --check-prefix=GANG
 * RUN: not %compile -c %s -o %t.o %option-gang=12 2>&1 | FileCheck %s --check-prefix=GANG
 * RUN: not %compile -c %s -o %t.o %option-gang=128 2>&1 | FileCheck %s --check-prefix=GANG
 * RUN: not %compile -c %s -o %t.o %option-gang=8x 2>&1 | FileCheck %s --check-prefix=GANG
 * GANG: error: Lockstep's option 'gang' takes 1, 2, 4, 8, 16, 32 or 64, not '{{[0-9x]+}}'
 *
 * RUN: not %compile -c %s -o %t.o %option-gpu=sm_90,none 2>&1 | FileCheck %s --check-prefix=GPU
 * GPU: error: Lockstep's option 'gpu' takes
 *
 * RUN: not %compile -DSPMD -c %s -o %t.o %isa=neon 2>&1 | FileCheck %s --check-prefix=NEON
 * NEON: error: isa=neon does not suit the target, x86_64
 *
 * The folder is made, and holds the IR after each pass, for each ISA.
 * RUN: rm -rf %t.dump && %compile -DSPMD -c %s -o %t.o %isa=sse4,avx2 "%option-dump=%t.dump/a b"
 * RUN: ls "%t.dump/a b" | FileCheck %s --check-prefix=DUMP --implicit-check-not=sse2
 * DUMP: options.00.input.ll
 * DUMP: options.99.output.ll
 * DUMP: options.avx2.{{[0-9]+}}.optimise.ll
 * DUMP: options.sse4.{{[0-9]+}}.optimise.ll
 *
 * RUN: rm -f %t.o && not %compile -DSPMD -c %s -o %t.o %option-dump=%s/below 2>&1 \
 * RUN:   | FileCheck %s --check-prefix=UNWRITABLE --implicit-check-not=error:
 * RUN: not test -e %t.o
 * UNWRITABLE: error: cannot write '{{.*}}/below/options.00.input.ll': Not a directory
 */
#include <lockstep.h>

#ifdef SPMD
__spmd int next(int x);
#endif

int next(int x) { return x + 1; }
