// A Tri program, as C11. Trimaran wrote this file, and is not needed to build it:
//
//     cc -O2 program.c -lm -pthread
//
// The program's own functions are at the end, after the line that has "The program" in it.

// Tri rounds every operation on floats by itself, to 64 bits.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
// At -O2, gcc would vectorise no loop whose length it does not know.
#pragma GCC optimize("vect-cost-model=dynamic")
#ifdef __i386__
#pragma GCC target("sse2", "fpmath=sse")
#endif
#else
#pragma STDC FP_CONTRACT OFF
#if defined(__i386__) && !defined(__SSE2__)
#error "Tri's floats need SSE2: build with -msse2"
#endif
#endif
#ifdef __FAST_MATH__
#error "Tri's floats follow IEEE 754: build without -ffast-math"
#endif

// These would be about the Tri program, whose author has had the warnings that apply to it.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif
#if defined(__GNUC__) && !defined(__clang__)
// An enum is copied whole, with the bytes that its variant leaves unset.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
// A loop that fills an impossibly long array never starts, since the allocation panics.
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#if __GNUC__ >= 12
// gcc takes a pointer that was read from a variable for the address of that variable.
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
#endif
