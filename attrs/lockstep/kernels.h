/* Kernels: what they may ask of their place in the grid, and how they are launched. */
#ifndef LOCKSTEP_KERNELS_H
#define LOCKSTEP_KERNELS_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LS_MAX_GROUP 1024

typedef struct ls_grid {
    /* Work-items in x, y and z; each is rounded up to whole groups. */
    long long items[3];
    /* The size of a group; the runtime picks where it is 0. */
    long long group[3];
    /* The size of ls_dynamic_shared(). */
    size_t shared_bytes;
    /* Null for the device's own stream. */
    ls_stream *stream;
} ls_grid;

static inline ls_grid ls_grid3(long long nx, long long ny, long long nz, long long gx, long long gy,
                               long long gz) {
    ls_grid ls_grid_ = {{nx, ny, nz}, {gx, gy, gz}, 0, NULL};
    return ls_grid_;
}
static inline ls_grid ls_grid2(long long nx, long long ny, long long gx, long long gy) {
    return ls_grid3(nx, ny, 1, gx, gy, 1);
}
static inline ls_grid ls_grid1(long long nx, long long gx) { return ls_grid2(nx, 1, gx, 1); }

/* Room for the runtime's record of a launch, which the kernel's entry finds through its thread. */
typedef struct ls_launch_room_ {
    long long private_[32];
} ls_launch_room_;

LS_API_ void ls_begin_launch_(ls_launch_room_ *room, ls_device *device, const ls_grid *grid);
LS_API_ ls_status ls_end_launch_(ls_launch_room_ *room);

/* For kernels that are built without the plugin, and run one work-item after another. */
enum ls_position_ { LS_GLOBAL_ID_, LS_LOCAL_ID_, LS_GROUP_ID_, LS_LOCAL_SIZE_, LS_GROUP_COUNT_ };
LS_API_ int ls_next_work_item_(ls_launch_room_ *room);
LS_API_ int ls_ask_position_(enum ls_position_ position, int dimension);
LS_API_ void *ls_ask_dynamic_shared_(void);
LS_API_ void ls_refuse_barrier_(void);
/* Weak, because a program with lanes but no kernels does not link the runtime. */
LS_API_ void ls_refuse_lanes_(void) __attribute__((weak));

#ifdef __LOCKSTEP__

int __lockstep_global_id(int dimension);
int __lockstep_local_id(int dimension);
int __lockstep_group_id(int dimension);
int __lockstep_local_size(int dimension);
int __lockstep_group_count(int dimension);
void __lockstep_barrier(void);
void *__lockstep_dynamic_shared(void);

#define __kernel __attribute__((lockstep("kernel")))
#define __groupshared __attribute__((lockstep("groupshared")))
#define LS_POSITION_(marker, position, d) __lockstep_##marker(d)
#define ls_barrier() __lockstep_barrier()
#define ls_dynamic_shared() __lockstep_dynamic_shared()
#define LS_FOR_THE_GRID_(room)

#else

#define __kernel
#define __groupshared static __thread
#define LS_POSITION_(marker, position, d) LS_ONLY_IN_C_(ls_ask_position_(position, d))
#define ls_barrier() LS_ONLY_IN_C_(ls_refuse_barrier_())
#define ls_dynamic_shared() ls_ask_dynamic_shared_()
#define LS_FOR_THE_GRID_(room) while (ls_next_work_item_(room))
#define LS_OBSERVE_LANES_() LS_ONLY_IN_C_(ls_refuse_lanes_ ? ls_refuse_lanes_() : (void)0)

#endif

#define ls_global_id(d) LS_POSITION_(global_id, LS_GLOBAL_ID_, d)
#define ls_local_id(d) LS_POSITION_(local_id, LS_LOCAL_ID_, d)
#define ls_group_id(d) LS_POSITION_(group_id, LS_GROUP_ID_, d)
#define ls_local_size(d) LS_POSITION_(local_size, LS_LOCAL_SIZE_, d)
#define ls_group_count(d) LS_POSITION_(group_count, LS_GROUP_COUNT_, d)
#define ls_global_size(d) LS_NUMBERED_(LS_GLOBAL_SIZE_, d)
#define LS_GLOBAL_SIZE_(n, d)                                                                      \
    __extension__({                                                                                \
        int ls_dimension_##n = (d);                                                                \
        ls_group_count(ls_dimension_##n) * ls_local_size(ls_dimension_##n);                        \
    })

#define ls_launch(device, grid, ...) LS_NUMBERED_(LS_LAUNCH_, device, grid, __VA_ARGS__)
#define LS_LAUNCH_(n, device, grid, ...)                                                           \
    __extension__({                                                                                \
        ls_launch_room_ ls_room_##n;                                                               \
        ls_grid ls_grid_##n = (grid);                                                              \
        ls_begin_launch_(&ls_room_##n, device, &ls_grid_##n);                                      \
        LS_FOR_THE_GRID_(&ls_room_##n) __VA_ARGS__;                                                \
        ls_end_launch_(&ls_room_##n);                                                              \
    })

#ifdef __cplusplus
}
#endif

#endif
