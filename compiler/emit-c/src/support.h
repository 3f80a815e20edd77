// ==== What the program's code is written with ====

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// C leaves these two to the compiler.
_Static_assert((int8_t)UINT8_MAX == -1, "a conversion to a signed type must wrap");
_Static_assert(-2 >> 1 == -1, "a shift to the right must keep the sign");

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define TRI_INLINE inline __attribute__((always_inline))
#else
#define TRI_INLINE inline
#endif

#ifdef __GNUC__
#define TRI_NOINLINE __attribute__((noinline))
#define TRI_LIKELY(condition) __builtin_expect(condition, 1)
#define TRI_UNLIKELY(condition) __builtin_expect(condition, 0)
#define TRI_UNREACHABLE() __builtin_unreachable()
#define TRI_ALIGNED(address, type) __builtin_assume_aligned(address, _Alignof(type))
#else
#define TRI_NOINLINE
#define TRI_LIKELY(condition) (condition)
#define TRI_UNLIKELY(condition) (condition)
#define TRI_UNREACHABLE() abort()
#define TRI_ALIGNED(address, type) (address)
#endif

// A function that the program declares as `extern "C"` has a name of its own here, since a header
// may declare the same function with other types.
#define TRI_QUOTE(text) #text
#define TRI_EXPAND_AND_QUOTE(text) TRI_QUOTE(text)
#ifdef __USER_LABEL_PREFIX__
#define TRI_SYMBOL(name) __asm__(TRI_EXPAND_AND_QUOTE(__USER_LABEL_PREFIX__) name)
#else
#define TRI_SYMBOL(name) __asm__(name)
#endif

// Any function. It is converted back to its own type before a call.
typedef void (*TriCode)(void);

// A pointer has 8 bytes to itself on every target.
typedef struct {
    _Alignas(8) void *pointer;
} TriPointerSlot;

// A function as a value, when it captures nothing.
typedef struct {
    int64_t count;
    TriCode code;
} TriBareClosure;

#define TRI_ARRAY(address) ((TriArray *)(address))

// Defines a string or an array of bytes that is part of the executable.
#define TRI_BYTES(name, length, ...)                                                               \
    static const struct {                                                                          \
        TriArray array;                                                                            \
        char bytes[length + 1];                                                                    \
    } name = {{0, length, {length}, {(char *)name.bytes}}, __VA_ARGS__}

// The memory of an enum or of a freed block changes type. So values are read and written as bytes,
// which compilers turn into plain moves.
#define TRI_ACCESSORS(name, type)                                                                  \
    static inline type load_##name(const void *base, int64_t offset) {                             \
        type value;                                                                                \
        memcpy(&value, TRI_ALIGNED((const char *)base + offset, type), sizeof value);              \
        return value;                                                                              \
    }                                                                                              \
    static inline void store_##name(void *base, int64_t offset, type value) {                      \
        memcpy(TRI_ALIGNED((char *)base + offset, type), &value, sizeof value);                    \
    }

TRI_ACCESSORS(bool, bool)
TRI_ACCESSORS(f64, double)
TRI_ACCESSORS(pointer, void *)
TRI_ACCESSORS(code, TriCode)

static inline void *address_at(void *base, int64_t offset) { return (char *)base + offset; }

#ifdef __GNUC__
#define TRI_ADD_OVERFLOWS(name, min, max) __builtin_add_overflow(a, b, result)
#define TRI_SUB_OVERFLOWS(name, min, max) __builtin_sub_overflow(a, b, result)
#define TRI_MUL_OVERFLOWS(name, min, max) __builtin_mul_overflow(a, b, result)
#else
#define TRI_ADD_OVERFLOWS(name, min, max)                                                          \
    (*result = wrapping_add_##name(a, b), b > 0 ? a > max - b : a < min - b)
#define TRI_SUB_OVERFLOWS(name, min, max)                                                          \
    (*result = wrapping_sub_##name(a, b), b > 0 ? a < min + b : a > max + b)
#define TRI_MUL_OVERFLOWS(name, min, max)                                                          \
    (*result = wrapping_mul_##name(a, b),                                                          \
     a != 0 && ((min < 0 && a < 0 && b == min) || *result / a != b))
#endif

// `wide` is an unsigned type that is not promoted to `int`, in which nothing overflows.
#define TRI_INTEGER(name, type, wide, min, max)                                                    \
    TRI_ACCESSORS(name, type)                                                                      \
    static inline type wrapping_add_##name(type a, type b) { return (type)((wide)a + (wide)b); }   \
    static inline type wrapping_sub_##name(type a, type b) { return (type)((wide)a - (wide)b); }   \
    static inline type wrapping_mul_##name(type a, type b) { return (type)((wide)a * (wide)b); }   \
    static inline type shift_left_##name(type a, type b) { return (type)((wide)a << b); }          \
    static inline type shift_right_##name(type a, type b) { return (type)(a >> b); }               \
    static inline bool add_overflows_##name(type a, type b, type *result) {                        \
        return TRI_ADD_OVERFLOWS(name, min, max);                                                  \
    }                                                                                              \
    static inline bool sub_overflows_##name(type a, type b, type *result) {                        \
        return TRI_SUB_OVERFLOWS(name, min, max);                                                  \
    }                                                                                              \
    static inline bool mul_overflows_##name(type a, type b, type *result) {                        \
        return TRI_MUL_OVERFLOWS(name, min, max);                                                  \
    }                                                                                              \
    static inline type saturate_##name(double a) {                                                 \
        return a != a ? 0 : a <= (double)min ? min : a >= (double)max ? max : (type)a;             \
    }

TRI_INTEGER(i8, int8_t, unsigned, INT8_MIN, INT8_MAX)
TRI_INTEGER(i16, int16_t, unsigned, INT16_MIN, INT16_MAX)
TRI_INTEGER(i32, int32_t, uint32_t, INT32_MIN, INT32_MAX)
TRI_INTEGER(i64, int64_t, uint64_t, INT64_MIN, INT64_MAX)
TRI_INTEGER(u8, uint8_t, unsigned, 0, UINT8_MAX)
TRI_INTEGER(u16, uint16_t, unsigned, 0, UINT16_MAX)
TRI_INTEGER(u32, uint32_t, uint32_t, 0, UINT32_MAX)
TRI_INTEGER(u64, uint64_t, uint64_t, 0, UINT64_MAX)

// Every block starts with the number of its holders.
static inline int64_t load_count(const void *block) { return load_i64(block, 0); }

static inline void store_count(void *block, int64_t count) { store_i64(block, 0, count); }

static inline uint64_t multiply_high(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 Product;
    return (uint64_t)((Product)a * b >> 64);
#else
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
#endif
}

static inline uint64_t float_to_bits(double value) { return load_u64(&value, 0); }

static inline double float_from_bits(uint64_t bits) { return load_f64(&bits, 0); }
