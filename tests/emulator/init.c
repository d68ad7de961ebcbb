/* The only process of the emulated machine. It takes requests from the disk, whose image the host
 * writes, and puts the replies there. It drives the disk itself, so the kernel needs no modules.
 *
 * Sector 0 is a `struct header`, and the message follows. A request is a list of records: a kind,
 * a text with its zero, and for a file its size and bytes. A reply is stdout and then stderr. */
#include <err.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/io.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECTOR = 512, MOST_SECTORS = 128, MESSAGE_BYTES = 63 << 20, MOST_WORDS = 256 };
enum { ATA_DATA = 0x1F0, ATA_COUNT = 0x1F2, ATA_ADDRESS, ATA_COMMAND = 0x1F7 };
enum { ATA_READ = 0x20, ATA_WRITE = 0x30, ATA_BUSY = 0x80, ATA_BY_NUMBER = 0xE0 };
enum { HOSTS_TURN = 1, GUESTS_TURN = 2 };

struct header {
    uint32_t turn, bytes, stdout_bytes, status, limit_s;
    char unused[SECTOR - 20];
};

/* The fence is for insw and outsw, which do not tell the compiler that they touch memory. */
static void wait_for_disk(void) {
    while (inb(ATA_COMMAND) & ATA_BUSY) continue;
    atomic_signal_fence(memory_order_seq_cst);
}

static void transfer(int command, uint32_t first, void *data, uint32_t bytes) {
    uint32_t sectors = (bytes + SECTOR - 1) / SECTOR;
    for (uint32_t i = 0; i < sectors; i++) {
        if (i % MOST_SECTORS == 0) {
            uint32_t address = (first + i) | (uint32_t)ATA_BY_NUMBER << 24;
            outb(sectors - i < MOST_SECTORS ? sectors - i : MOST_SECTORS, ATA_COUNT);
            for (int k = 0; k < 4; k++) outb(address >> 8 * k, ATA_ADDRESS + k);
            outb(command, ATA_COMMAND);
            wait_for_disk();
        }
        if (command == ATA_READ)
            insw(ATA_DATA, (char *)data + i * SECTOR, SECTOR / 2);
        else
            outsw(ATA_DATA, (char *)data + i * SECTOR, SECTOR / 2);
        wait_for_disk();
    }
}

static int create(const char *path) {
    unlink(path);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0755);
    if (file < 0) err(1, "%s", path);
    return file;
}

static char *unpack_file(const char *path, char *record) {
    uint32_t size;
    memcpy(&size, record, sizeof size);
    int file = create(path);
    if (write(file, record + sizeof size, size) != size) err(1, "%s", path);
    close(file);
    return record + sizeof size + size;
}

static void unpack(char *record, const char *end, char **arguments, char **environment) {
    for (int words = 1; record < end; words++) {
        if (words == MOST_WORDS) errx(1, "too many records");
        char kind = *record, *text = record + 1;
        record = text + strlen(text) + 1;
        if (kind == 'F') record = unpack_file(text, record);
        if (kind == 'A') *arguments++ = text;
        if (kind == 'E') *environment++ = text;
    }
}

static uint32_t collect(int file, char *into) {
    ssize_t bytes = pread(file, into, MESSAGE_BYTES / 2, 0);
    if (bytes < 0) err(1, "output");
    close(file);
    return bytes;
}

static void serve(struct header *header, char *message) {
    char *arguments[MOST_WORDS] = {0}, *environment[MOST_WORDS] = {0};
    unpack(message, message + header->bytes, arguments, environment);
    int out = create("/stdout"), error = create("/stderr"), status;
    pid_t child = fork();
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(error, STDERR_FILENO);
        alarm(header->limit_s);
        execve(arguments[0], arguments, environment);
        err(127, "exec");
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) err(1, "child");
    header->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    header->stdout_bytes = collect(out, message);
    header->bytes = header->stdout_bytes + collect(error, message + header->stdout_bytes);
}

int main(void) {
    static char message[MESSAGE_BYTES];
    if (mkdir("/lib64", 0755) || mkdir("/proc", 0755) || mount("proc", "/proc", "proc", 0, NULL) ||
        ioperm(ATA_DATA, 8, 1))
        err(1, "set-up");
    for (struct header header = {0};; serve(&header, message)) {
        header.turn = HOSTS_TURN;
        transfer(ATA_WRITE, 1, message, header.bytes);
        transfer(ATA_WRITE, 0, &header, SECTOR);
        while (header.turn != GUESTS_TURN) transfer(ATA_READ, 0, &header, SECTOR);
        transfer(ATA_READ, 1, message, header.bytes);
    }
}
