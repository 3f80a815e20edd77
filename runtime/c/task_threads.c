// The threads, on POSIX and on Windows. One that has ended its job is kept for the next, with its
// heap and the constants that it has computed.

#include "tasks.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <unistd.h>
#endif

enum { MAX_MAP_THREADS = 256, MIN_THREAD_STACK = 1 << 20 };

struct TriThread {
#ifdef _WIN32
    CONDITION_VARIABLE signal;
#else
    pthread_cond_t signal;
#endif
    size_t stack_size;
    void (*job)(void *);
    void *argument;
    TriThread *next_idle;
};

static TRI_PER_THREAD TriThread *this_thread;
static TriThread *idle_threads;
static int64_t thread_limit;

static void serve_jobs(TriThread *thread);

#ifdef _WIN32

static SRWLOCK task_lock = SRWLOCK_INIT;

void tri_lock_tasks(void) { AcquireSRWLockExclusive(&task_lock); }

void tri_unlock_tasks(void) { ReleaseSRWLockExclusive(&task_lock); }

void tri_sleep_thread(void) {
    SleepConditionVariableSRW(&this_thread->signal, &task_lock, INFINITE, 0);
}

void tri_wake_thread(TriThread *thread) { WakeConditionVariable(&thread->signal); }

static void prepare_signal(TriThread *thread) { InitializeConditionVariable(&thread->signal); }

static DWORD WINAPI enter_thread(void *thread) {
    serve_jobs(thread);
    return 0;
}

static bool create_thread(TriThread *thread, size_t size) {
    HANDLE created =
        CreateThread(NULL, size, enter_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return created != NULL && CloseHandle(created);
}

static int64_t count_cores(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

#else

static pthread_mutex_t task_lock = PTHREAD_MUTEX_INITIALIZER;

void tri_lock_tasks(void) { pthread_mutex_lock(&task_lock); }

void tri_unlock_tasks(void) { pthread_mutex_unlock(&task_lock); }

void tri_sleep_thread(void) { pthread_cond_wait(&this_thread->signal, &task_lock); }

void tri_wake_thread(TriThread *thread) { pthread_cond_signal(&thread->signal); }

static void prepare_signal(TriThread *thread) { pthread_cond_init(&thread->signal, NULL); }

static void *enter_thread(void *thread) {
    serve_jobs(thread);
    return NULL;
}

static bool create_thread(TriThread *thread, size_t size) {
    pthread_attr_t settings;
    pthread_t created;
    pthread_attr_init(&settings);
    bool is_created = pthread_attr_setstacksize(&settings, size) == 0 &&
                      pthread_create(&created, &settings, enter_thread, thread) == 0;
    pthread_attr_destroy(&settings);
    return is_created;
}

static int64_t count_cores(void) { return sysconf(_SC_NPROCESSORS_ONLN); }

#endif

void *tri_shared_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (memory == NULL) {
        // A panic would need the lock, and more memory to hold its message.
        static const char message[] = "panic: out of memory\n";
        tri_write_all(TRI_STDERR, message, sizeof message - 1);
        exit(TRI_EXIT_PANIC);
    }
    return memory;
}

static TriThread *new_thread(void) {
    TriThread *thread = tri_shared_allocate(sizeof(TriThread));
    prepare_signal(thread);
    return thread;
}

void tri_start_threads(void) {
    this_thread = new_thread();
    const char *wanted = tri_system_variable("TRI_THREADS");
    thread_limit = wanted != NULL ? strtol(wanted, NULL, 10) : 0;
    if (thread_limit < 1) {
        thread_limit = count_cores();
    }
}

int64_t tri_thread_limit(void) {
    return thread_limit < MAX_MAP_THREADS ? thread_limit : MAX_MAP_THREADS;
}

TriThread *tri_this_thread(void) { return this_thread; }

static void serve_jobs(TriThread *thread) {
    char here;
    tri_stack_limit = (char *)((uintptr_t)&here - thread->stack_size);
    this_thread = thread;
    tri_lock_tasks();
    for (;;) {
        while (thread->job == NULL) {
            tri_sleep_thread();
        }
        tri_unlock_tasks();
        thread->job(thread->argument);
        thread->job = NULL;
        thread->next_idle = idle_threads;
        idle_threads = thread;
    }
}

TriThread *tri_reserve_thread(void) {
    tri_lock_tasks();
    TriThread *thread = idle_threads;
    if (thread != NULL) {
        idle_threads = thread->next_idle;
    }
    tri_unlock_tasks();
    if (thread != NULL) {
        return thread;
    }

    // A stack is only address space until it is used, but 32 bits have little of that.
    const size_t usual_stack = (size_t)(sizeof(void *) == 8 ? 64 : 16) << 20;
    thread = new_thread();
    for (size_t size = usual_stack; size >= MIN_THREAD_STACK; size /= 2) {
        thread->stack_size = size;
        if (create_thread(thread, size + tri_room_below_limit())) {
            return thread;
        }
    }
    tri_panic_nowhere("the system allows no more threads");
}

void tri_start_job(TriThread *thread, void (*job)(void *), void *argument) {
    thread->job = job;
    thread->argument = argument;
    tri_wake_thread(thread);
}

void tri_stop_for_good(void) {
    for (;;) {
        tri_sleep_thread();
    }
}

void tri_call_closure(void *closure) {
    void (*code)(void *);
    memcpy(&code, (char *)closure + sizeof(int64_t), sizeof code);
    code(closure);
}

static void check_heap(void *waiter) {
    tri_leave_task();
    tri_release_constants();
    tri_fetch_nothing();
    tri_check_for_leaks();
    tri_check_freed_blocks();
    tri_lock_tasks();
    tri_wake_thread(waiter);
}

// All threads are idle by now. Each checks its own heap, one after the other.
void tri_check_threads(void) {
    tri_lock_tasks();
    TriThread *unchecked = idle_threads;
    idle_threads = NULL;
    while (unchecked != NULL) {
        TriThread *thread = unchecked;
        unchecked = thread->next_idle;
        tri_start_job(thread, check_heap, this_thread);
        while (thread->job != NULL) {
            tri_sleep_thread();
        }
    }
    tri_unlock_tasks();
}
