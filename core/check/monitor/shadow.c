#include "shadow.h"

void *granted(void *memory) {
    if (memory) return memory;
    begin_report();
    fputs("lockstep: error: check=on is out of memory; use a smaller input\n", stderr);
    end_report();
}

/* The page's slot, which has no cells if the page is absent. */
static struct page *slot_for(const struct shadow *shadow, uintptr_t start) {
    size_t slot = start / PAGE_BYTES * 0x9e3779b97f4a7c15u >> 32;
    for (;; slot++) {
        struct page *page = &shadow->pages[slot & (shadow->capacity - 1)];
        if (!page->cells || page->start == start) return page;
    }
}

static void grow(struct shadow *shadow) {
    struct shadow old = *shadow;
    shadow->capacity = old.capacity ? 2 * old.capacity : 16;
    shadow->pages = granted(calloc(shadow->capacity, sizeof *shadow->pages));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.pages[i].cells) *slot_for(shadow, old.pages[i].start) = old.pages[i];
    free(old.pages);
}

static void split_cells(struct page *page, size_t cell_bytes) {
    struct cell *cells = granted(calloc(PAGE_BYTES / cell_bytes, sizeof *cells));
    for (size_t i = 0; page->cells && i < PAGE_BYTES / cell_bytes; i++)
        cells[i] = page->cells[i * cell_bytes / page->cell_bytes];
    free(page->cells);
    page->cells = cells;
    page->cell_bytes = cell_bytes;
}

static size_t bytes_in_page(uintptr_t start, size_t bytes) {
    size_t left = PAGE_BYTES - start % PAGE_BYTES;
    return bytes < left ? bytes : left;
}

void find_cells(struct shadow *shadow, uintptr_t start, size_t bytes, struct stretch *found) {
    if (2 * shadow->count >= shadow->capacity) grow(shadow);
    size_t offset = start % PAGE_BYTES;
    struct page *page = slot_for(shadow, start - offset);
    bytes = bytes_in_page(start, bytes);
    size_t unit = (size_t)1 << __builtin_ctzl(offset | bytes);
    page->start = start - offset;
    shadow->count += !page->cells;
    if (!page->cells || unit < page->cell_bytes) split_cells(page, unit);
    int shift = __builtin_ctzl(page->cell_bytes);
    *found = (struct stretch){page->cells + (offset >> shift), bytes >> shift, bytes};
}

void clear_cells(struct shadow *shadow, uintptr_t start, size_t bytes) {
    for (uintptr_t end = start + bytes; shadow->count && start < end;
         start += bytes_in_page(start, end - start)) {
        if (!slot_for(shadow, start - start % PAGE_BYTES)->cells) continue;
        struct stretch stretch;
        find_cells(shadow, start, end - start, &stretch);
        for (size_t i = 0; i < stretch.count; i++) stretch.cells[i] = (struct cell){0};
    }
}

void free_shadow(struct shadow *shadow) {
    for (size_t i = 0; i < shadow->capacity; i++) free(shadow->pages[i].cells);
    free(shadow->pages);
}
