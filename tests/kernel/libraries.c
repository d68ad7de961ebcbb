/* Kernels in an archive and in a shared library that comes and goes reach the driver, with the
 * right image and their arguments where the PTX expects them; and they run on the CPU.
 * RUN: rm -rf %t && mkdir %t && cd %t
 * RUN: %plain -DOLD_DRIVER -fPIC -shared %S/../runtime/fake_cuda.c -Wl,-soname,libcuda.so.1 -o libcuda.so.1
 * DEFINE: %{part} = %compile -O2 %isa=sse2,sse4 -fPIC %s
 * RUN: %{part} -DPART=archived -DFACTOR=2 %option-gpu=sm_75,sm_90 -c -o part.o && ar rc part.a part.o
 * RUN: %{part} -DPART=loaded -DFACTOR=3 -shared -o first.so
 * RUN: %{part} -DPART=loaded -DFACTOR=4 -shared -o second.so
 * RUN: %{part} -DPART=loaded -DFACTOR=5 %option-gpu=none -shared -o cpu_only.so
 * RUN: %compile %s part.a libcuda.so.1 -Wl,--gc-sections,-rpath,%t -o main && env -u LOCKSTEP_DEVICE ./main
 */
#include "../runtime/expect.h"

struct odd {
    unsigned char bytes[3];
};
struct wide {
    short first;
    double rest[3];
};

typedef ls_status launcher(ls_device *device, double *out);

#ifdef PART

static __kernel void scale(char small, struct wide wide, struct odd odd, double *out, _Bool last) {
    *out = FACTOR * (small + wide.first + wide.rest[ls_local_id(0)] + odd.bytes[2] + last);
}

ls_status PART(ls_device *device, double *out) {
    return ls_launch(device, ls_grid1(1, 1),
                     scale(1, (struct wide){20, {300}}, (struct odd){{7, 8, 9}}, out, 1));
}

#else

#include "../runtime/fake_cuda.h"
#include <dlfcn.h>

launcher archived;

static void check(launcher *launch, ls_device *cpu, ls_device *gpu, int factor, int architecture) {
    double out = 0;
    EXPECT(launch(cpu, &out) == LS_OK && out == factor * 331);
    if (!architecture) {
        EXPECT_FAILS(launch(gpu, &out), LS_ERROR_KERNEL, "'scale' has no code for sm_90");
        return;
    }
    EXPECT_OK(launch(gpu, &out));
    EXPECT(fake.launch.architecture == architecture);
    /* The stand-in has checked the block's size against the PTX. It ends with these two. */
    const unsigned char *found = fake.launch.arguments + 48;
    EXPECT(memcmp(found, &(double *){&out}, sizeof(double *)) == 0 && found[8] == 1);
}

int main(void) {
    ls_device *older = ls_device_open(NULL), *cpu = ls_device_open("cpu"),
              *newer = ls_device_open("cuda:1");
    EXPECT(strcmp(ls_device_name(older), "cuda") == 0);
    check(archived, cpu, older, 2, 75);
    check(archived, cpu, newer, 2, 90);
    static const char *const files[] = {"./first.so", "./second.so", "./cpu_only.so", "./first.so"};
    for (int i = 0; i < COUNT(files); i++) {
        void *library = dlopen(files[i], RTLD_NOW);
        EXPECT(library);
        check((launcher *)dlsym(library, "loaded"), cpu, newer, 3 + i % 3, i == 2 ? 0 : 70);
        dlclose(library);
    }
    EXPECT(fake.loads == 4);
    return ls_device_close(older) || ls_device_close(newer) || ls_device_close(cpu);
}

#endif
