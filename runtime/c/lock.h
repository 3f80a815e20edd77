// Locks. In a program without tasks they cost nothing.

#ifndef TRI_LOCK_H
#define TRI_LOCK_H

#include "machine.h"

#if !defined(TRI_TASKS) || !TRI_HAS_THREADS

#define TRI_ATOMIC
#define TRI_UNLOCKED 0
typedef char TriMutex;
static inline void tri_mutex_lock(TriMutex *mutex) { (void)mutex; }
static inline void tri_mutex_unlock(TriMutex *mutex) { (void)mutex; }

#else

#define TRI_ATOMIC _Atomic

#ifdef _WIN32

#include <windows.h>

#define TRI_UNLOCKED SRWLOCK_INIT
typedef SRWLOCK TriMutex;
static inline void tri_mutex_lock(TriMutex *mutex) { AcquireSRWLockExclusive(mutex); }
static inline void tri_mutex_unlock(TriMutex *mutex) { ReleaseSRWLockExclusive(mutex); }

#else

#include <pthread.h>

#define TRI_UNLOCKED PTHREAD_MUTEX_INITIALIZER
typedef pthread_mutex_t TriMutex;
static inline void tri_mutex_lock(TriMutex *mutex) { pthread_mutex_lock(mutex); }
static inline void tri_mutex_unlock(TriMutex *mutex) { pthread_mutex_unlock(mutex); }

#endif
#endif
#endif
