/* With -fsemantic-interposition, SPMD code calls the definition that the dynamic linker picks.
 * RUN: %compile -O2 -fPIC -fsemantic-interposition -shared -DLIBRARY %s -o %t.so
 * RUN: %cc -rdynamic %s %t.so -o %t && %t | FileCheck %s
 * CHECK: 21
 */
int hook(void);
int use_hook(void);

#ifdef LIBRARY
#include <lockstep.h>

int hook(void) { return 10; }
__spmd int use_hook(void) { return hook() + 1; }
#else
#include <stdio.h>

int hook(void) { return 20; }

int main(void) {
    printf("%d\n", use_hook());
    return 0;
}
#endif
