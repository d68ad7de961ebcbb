/* Heat spreads through a plate whose left edge is held hot and whose other edges are held cold.
 * Each MPI rank has a band of rows on a device of its own, and trades edge rows with its
 * neighbours.
 *
 *     lockstep mpicc -O2 -ffp-contract=off heat_mpi.c -o heat_mpi
 *     mpirun -n 2 ./heat_mpi plate.pgm
 *
 * Without contraction, the result has the same bits for any ranks and any mix of devices. */
#include <inttypes.h>
#include <lockstep.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 200, HEIGHT = 151, STEPS = 1000 };

typedef float row[WIDTH];

/* Rows 1 to `rows` are this rank's. The two around them are copies of its neighbours'. */
struct band {
    ls_device *device;
    int rows, above, below;
    row *now, *next;
};

__kernel static void diffuse(int rows, row *now, row *next) {
    int x = ls_global_id(0), y = ls_global_id(1) + 1;
    if (x >= WIDTH || y > rows) return;
    if (x == 0 || x == WIDTH - 1) {
        next[y][x] = x == 0;
        return;
    }
    float around = now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1];
    next[y][x] = 0.2f * (now[y][x] + around);
}

static void require(bool works, const char *otherwise) {
    if (works) return;
    fprintf(stderr, "heat_mpi: %s\n", otherwise);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(ls_status status) { require(status == LS_OK, ls_last_error()); }

/* The nth rank on a machine takes its nth GPU, or else the CPU. */
static ls_device *open_own_device(void) {
    MPI_Comm machine;
    int place;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);

    char name[32];
    snprintf(name, sizeof name, "cuda:%d", place);
    ls_device *device = ls_device_open(name);
    if (!device) device = ls_device_open("cpu");
    require(device, ls_last_error());
    return device;
}

static row *cold_rows(ls_device *device, int count) {
    row *rows = ls_alloc(device, count * sizeof *rows);
    if (!rows) check(LS_ERROR_MEMORY);
    check(ls_fill(device, rows, 0, count * sizeof *rows));
    return rows;
}

/* Nothing comes from beyond the plate, so the rows there stay cold. */
static void pass_row(const struct band *band, int sent, int to, int received, int from) {
    row out, in = {0};
    check(ls_copy(band->device, out, band->now[sent], sizeof out));
    MPI_Sendrecv(out, WIDTH, MPI_FLOAT, to, 0, in, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(ls_copy(band->device, band->now[received], in, sizeof in));
}

static void take_step(struct band *band) {
    pass_row(band, 1, band->above, band->rows + 1, band->below);
    pass_row(band, band->rows, band->below, 0, band->above);
    check(ls_launch(band->device, ls_grid2(WIDTH, band->rows, 0, 0),
                    diffuse(band->rows, band->now, band->next)));
    row *old = band->now;
    band->now = band->next;
    band->next = old;
}

static void write_result(const char *path, row *plate) {
    FILE *file = fopen(path, "wb");
    require(file, "cannot open the picture");
    fprintf(file, "P5 %d %d 255\n", WIDTH, HEIGHT);
    double heat = 0;
    uint64_t hash = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            uint32_t bits;
            memcpy(&bits, &plate[y][x], sizeof bits);
            hash = hash * 1000003 + bits;
            heat += plate[y][x];
            fputc((int)(255 * plate[y][x]), file);
        }
    require(!ferror(file) && fclose(file) == 0, "cannot write the picture");
    printf("heat %.3f, bits %016" PRIx64 "\n", heat, hash);
}

int main(int argc, char **argv) {
    int rank, ranks, threading;
    /* The CPU device has threads, but only this one calls MPI. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc == 2, "name the picture to write");
    require(ranks <= HEIGHT, "there are more ranks than rows");

    int first = rank * HEIGHT / ranks;
    struct band band = {.device = open_own_device(),
                        .rows = (rank + 1) * HEIGHT / ranks - first,
                        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
    band.now = cold_rows(band.device, band.rows + 2);
    band.next = cold_rows(band.device, band.rows + 2);
    fprintf(stderr, "rank %d: %d rows on %s\n", rank, band.rows, ls_device_name(band.device));
    for (int step = 0; step < STEPS; step++) take_step(&band);

    /* The others' rows are zero here, so a sum puts the plate together. */
    static row own[HEIGHT], plate[HEIGHT];
    check(ls_copy(band.device, own[first], band.now[1], band.rows * sizeof(row)));
    MPI_Reduce(own, plate, WIDTH * HEIGHT, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) write_result(argv[1], plate);

    check(ls_free(band.device, band.now));
    check(ls_free(band.device, band.next));
    check(ls_device_close(band.device));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
