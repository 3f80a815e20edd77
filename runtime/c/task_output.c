// What tasks print, which is held until it is their turn.

#include "tasks.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_OUTPUT_PIECE = 128, MAX_OUTPUT_PIECE = 64 * 1024 };

typedef struct TriOutputPiece {
    struct TriOutputPiece *next;
    int file;
    size_t size;
    size_t capacity;
    char bytes[];
} TriOutputPiece;

TRI_PER_THREAD TriOutput *tri_output;

void tri_leave_task(void) { tri_output = NULL; }

bool tri_is_output_held(void) {
    if (tri_output == NULL) {
        return false;
    }
    tri_lock_tasks();
    bool is_held = !tri_output->is_direct;
    tri_unlock_tasks();
    return is_held;
}

static void append_pieces(TriOutput *output, TriOutputPiece *first, TriOutputPiece *last) {
    *(output->first == NULL ? &output->first : &output->last->next) = first;
    output->last = last;
}

static void hold_bytes(TriOutput *output, int file, const char *bytes, size_t size) {
    TriOutputPiece *piece = output->last;
    bool is_continued = piece != NULL && piece->file == file;
    if (!is_continued || piece->capacity - piece->size < size) {
        size_t room = is_continued ? 2 * piece->capacity : MIN_OUTPUT_PIECE;
        room = room < MAX_OUTPUT_PIECE ? room : MAX_OUTPUT_PIECE;
        room = room > size ? room : size;
        piece = tri_shared_allocate(sizeof(TriOutputPiece) + room);
        piece->file = file;
        piece->capacity = room;
        append_pieces(output, piece, piece);
    }
    memcpy(piece->bytes + piece->size, bytes, size);
    piece->size += size;
}

bool tri_hold_output(int file, const char *bytes, size_t size) {
    if (tri_output == NULL) {
        return false;
    }
    tri_lock_tasks();
    bool is_held = !tri_output->is_direct;
    if (is_held) {
        hold_bytes(tri_output, file, bytes, size);
    }
    tri_unlock_tasks();
    return is_held;
}

static void write_pieces(TriOutput *output) {
    while (output->first != NULL) {
        TriOutputPiece *piece = output->first;
        output->first = piece->next;
        tri_write_held(piece->file, piece->bytes, piece->size);
        free(piece);
    }
    output->last = NULL;
}

void tri_make_direct(TriOutput *output) {
    output->is_direct = true;
    if (output->first != NULL) {
        write_pieces(output);
        // The task may be in a wait already, before which it would have flushed.
        tri_flush_held();
    }
}

void tri_adopt_output(TriOutput *output) {
    TriOutput *own = &tri_running_task->output;
    if (own->is_direct) {
        write_pieces(output);
    } else if (output->first != NULL) {
        append_pieces(own, output->first, output->last);
    }
}
