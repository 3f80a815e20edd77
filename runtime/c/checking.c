// The allocator under TRI_CHECK_MEMORY=1, which finds mistakes in reference counting.
//
// A freed block is filled with poison and kept out of use for a while. Retaining, releasing or
// writing it then changes the poison, and following a pointer that was read from it crashes.

#include "internal.h"
#include "task_hooks.h"

#include <stdlib.h>
#include <string.h>

#ifndef __wasm__
#include <signal.h>
#endif

enum { QUARANTINE_SIZE = TRI_IS_BARE_METAL ? 512 << 10 : 32 << 20, POISON = 0xdb };

static const uint64_t LIVE = 0x747269206c697665;
static const uint64_t FREED = 0x7472692064656164;
static const uint64_t POISONED_WORD = POISON * (UINT64_MAX / 255);

typedef struct Header {
    struct Header *next_freed;
    size_t size;
    uint64_t state;
    uint64_t block[];
} Header;

static TRI_PER_THREAD int64_t live_blocks;
static TRI_PER_THREAD Header *oldest_freed;
static TRI_PER_THREAD Header *newest_freed;
static TRI_PER_THREAD size_t quarantined_bytes;

static _Noreturn void fail(const char *mistake) {
    tri_leave_task();
    tri_report_text("memory error: ");
    tri_report_text(mistake);
    tri_report_text("\n");
    _Exit(TRI_EXIT_MEMORY_ERROR);
}

#ifndef __wasm__
static void on_crash(int signal) {
    (void)signal;
    fail("an invalid address was used, perhaps one read from a freed block");
}
#endif

void tri_start_checking(void) {
    tri_is_checking = 1;
#ifndef __wasm__
    signal(SIGSEGV, on_crash);
#endif
}

void *tri_checked_allocate(size_t size) {
    Header *header = malloc(sizeof(Header) + size);
    if (header == NULL) {
        return NULL;
    }
    *header = (Header){.size = size, .state = LIVE};
    live_blocks++;
    return header->block;
}

static void release_oldest(void) {
    Header *header = oldest_freed;
    if (header->block[0] != POISONED_WORD) {
        fail("a block was retained or released after it was freed");
    }
    for (size_t word = 1; word < header->size / 8; word++) {
        if (header->block[word] != POISONED_WORD) {
            fail("a block was written after it was freed");
        }
    }
    oldest_freed = header->next_freed;
    quarantined_bytes -= sizeof(Header) + header->size;
    free(header);
}

void tri_checked_free(void *block, size_t size) {
    Header *header = (Header *)((char *)block - offsetof(Header, block));
    if (header->state == FREED) {
        fail("a block was freed twice");
    }
    if (header->state != LIVE || header->size != size) {
        fail("what was freed is not a block of that size");
    }
    header->state = FREED;
    memset(block, POISON, size);
    live_blocks--;

    while (quarantined_bytes > QUARANTINE_SIZE) {
        release_oldest();
    }
    *(oldest_freed == NULL ? &oldest_freed : &newest_freed->next_freed) = header;
    newest_freed = header;
    quarantined_bytes += sizeof(Header) + size;
}

#ifdef TRI_TASKS
void tri_count_moved_block(int change) { live_blocks += change; }
#endif

void tri_check_freed_blocks(void) {
    while (oldest_freed != NULL) {
        release_oldest();
    }
}

void tri_check_for_leaks(void) {
    if (live_blocks != 0) {
        tri_leave_task();
        tri_report_text("memory error: blocks that were never freed: ");
        tri_report_number(live_blocks);
        tri_report_text("\n");
        _Exit(TRI_EXIT_MEMORY_ERROR);
    }
}
