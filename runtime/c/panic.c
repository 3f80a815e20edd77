// Panics. Their words are those of `Fault` in the checker, which the interpreter uses.

#include "internal.h"
#include "task_hooks.h"

#include <string.h>

// Endless recursion would give millions of lines.
enum { MAX_FRAMES_SHOWN = 50 };

TRI_PER_THREAD const TriFrame *tri_backtrace;

static void report_place(const char *file, int64_t line, int64_t column) {
    tri_report_text(" at ");
    tri_report_text(file);
    tri_report_text(":");
    tri_report_number(line);
    tri_report_text(":");
    tri_report_number(column);
}

static void report_backtrace(void) {
    const TriFrame *frame = tri_backtrace;
    if (frame == NULL) {
        tri_report_text("  no backtrace: no function of a debug build is running\n");
    }
    for (int shown = 0; frame != NULL && shown < MAX_FRAMES_SHOWN; shown++) {
        tri_report_text("  in ");
        tri_report_text(frame->function);
        frame = frame->caller;
        if (frame != NULL) {
            const char *file = frame->function + strlen(frame->function) + 1;
            tri_report_text(", called");
            report_place(file, frame->position >> 32, frame->position & 0xffffffff);
        }
        tri_report_text("\n");
    }
    if (frame != NULL) {
        tri_report_text("  ...\n");
    }
}

static _Noreturn void end(void) {
    tri_report_text("\n");
    const char *wanted = tri_system_variable("TRI_BACKTRACE");
    if (wanted != NULL && strcmp(wanted, "1") == 0) {
        report_backtrace();
    }
    tri_end(TRI_EXIT_PANIC);
}

void tri_report_site(TriSite site) {
    const TriAnchor *anchor = tri_anchors;
    while (anchor->id != (int64_t)((uint64_t)site >> 32)) {
        anchor++;
    }
    const char *file = tri_file_names;
    for (int64_t before = anchor->file; before > 0; before--) {
        file += strlen(file) + 1;
    }
    report_place(file, anchor->line + ((site >> 16) & 0xffff), anchor->column + (site & 0xffff));
}

static _Noreturn void end_at(TriSite site) {
    tri_report_site(site);
    end();
}

static void begin(const char *message) {
    tri_report_text("panic: ");
    tri_report_text(message);
}

static _Noreturn void end_with_length(int64_t length, TriSite site) {
    tri_report_text(" but the length is ");
    tri_report_number(length);
    end_at(site);
}

void tri_panic(const TriArray *message, TriSite site) {
    begin("");
    tri_os_print_error(message);
    end_at(site);
}

void tri_panic_overflow(TriSite site) {
    begin("integer overflow");
    end_at(site);
}

void tri_panic_division(TriSite site) {
    begin("division by zero");
    end_at(site);
}

void tri_panic_shift(TriSite site) {
    begin("shift overflow: the amount is out of range");
    end_at(site);
}

void tri_panic_index(int64_t index, int64_t length, TriSite site) {
    begin("index out of range: the index is ");
    tri_report_number(index);
    end_with_length(length, site);
}

void tri_panic_range(int64_t from, int64_t to, int64_t length, TriSite site) {
    begin("slice out of range: the range is ");
    tri_report_number(from);
    tri_report_text("..");
    tri_report_number(to);
    end_with_length(length, site);
}

void tri_panic_length(int64_t length, TriSite site) {
    begin("negative length: ");
    tri_report_number(length);
    end_at(site);
}

void tri_panic_nowhere(const char *message) {
    begin(message);
    end();
}

void tri_panic_stack(void) { tri_panic_nowhere("stack overflow"); }

void tri_panic_memory(void) { tri_panic_nowhere("out of memory"); }
