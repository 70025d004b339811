/* Sums of products of 16-bit integers, in the instructions that this build is for.
 *
 * `Pairs` holds LANES pairs of integers, and `Sums` a 32-bit sum for each pair.
 */
#pragma once

#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>

#if defined(__AVX512BW__)
#define LANES 16
#define X86(name) _mm512_##name
#define X86_WHOLE(name) _mm512_##name##_si512
typedef __m512i Pairs;
#elif defined(__AVX2__)
#define LANES 8
#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##_si256
typedef __m256i Pairs;
#else
#define LANES 4
#define X86(name) _mm_##name
#define X86_WHOLE(name) _mm_##name##_si128
typedef __m128i Pairs;
#endif

typedef Pairs Sums;

static inline Pairs load_pairs(const int16_t *at) { return X86_WHOLE(loadu)((const Pairs *)at); }
static inline Pairs repeat_pair(int32_t pair) { return X86(set1_epi32)(pair); }
static inline Sums no_sums(void) { return X86_WHOLE(setzero)(); }
static inline void store_sums(int32_t *at, Sums sums) { X86_WHOLE(storeu)((Sums *)at, sums); }

static inline Sums add_products(Sums sums, Pairs a, Pairs b) {
    return X86(add_epi32)(sums, X86(madd_epi16)(a, b));
}

#else
#include <arm_neon.h>

#define LANES 4
typedef int16x8_t Pairs;
typedef struct {
    int32x4_t low, high; /* a pair's two products stay apart until they are stored */
} Sums;

static inline Pairs load_pairs(const int16_t *at) { return vld1q_s16(at); }
static inline Pairs repeat_pair(int32_t pair) { return vreinterpretq_s16_s32(vdupq_n_s32(pair)); }
static inline Sums no_sums(void) { return (Sums){vdupq_n_s32(0), vdupq_n_s32(0)}; }
static inline void store_sums(int32_t *at, Sums s) { vst1q_s32(at, vpaddq_s32(s.low, s.high)); }

static inline Sums add_products(Sums sums, Pairs a, Pairs b) {
    sums.low = vmlal_s16(sums.low, vget_low_s16(a), vget_low_s16(b));
    sums.high = vmlal_high_s16(sums.high, a, b);
    return sums;
}
#endif
