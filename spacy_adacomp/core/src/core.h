/* What the kernels share. `core/library.py` declares the same structures and functions.
 *
 * Every array is contiguous. A row's result never depends on the other rows of a call.
 * A kernel returns 0, or NO_MEMORY.
 */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define KERNEL __declspec(dllexport) int
#else
#define KERNEL __attribute__((visibility("default"))) int
#endif

#define NO_MEMORY 1
/* The most rows that are gathered for one product. */
#define BLOCK 32

typedef int64_t Int;

/* y = W x + b, with each row of W rounded to 16 bits. See linear.c. */
typedef struct {
    Int inputs, outputs;
    const int16_t *weights; /* (panels, pairs of inputs, a panel's outputs, 2) */
    const float *scales;    /* (panels, a panel's outputs), and so is `bias` */
    const float *bias;
} Linear;

/* (rows, inputs) to (rows, outputs). It takes no memory, and so cannot fail. */
KERNEL linear(const Linear *layer, const float *inputs, Int rows, float *outputs);

static inline Int smaller(Int a, Int b) { return a < b ? a : b; }

static inline float *new_floats(Int count) { return malloc((size_t)count * sizeof(float)); }

/* Returns the place after the copy. */
static inline float *append(float *place, const float *values, Int count) {
    memcpy(place, values, (size_t)count * sizeof(float));
    return place + count;
}

static inline void add_share(float *restrict sum, const float *restrict row, float share, Int n) {
    for (Int k = 0; k < n; k++) sum[k] += share * row[k];
}

/* Adding this rounds a small float to an integer, which is then in the low bits. */
#define ROUNDER 12582912.0f

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float clamp(float x, float limit) {
    x = x < -limit ? -limit : x;
    return x > limit ? limit : x;
}

/* e^x = 2^n e^r, with a Taylor series for the small r. Unlike `expf`, a compiler vectorises it. */
static inline float exponential(float x) {
    x = clamp(x, 60.0f);
    float rounded = x * 1.44269504f + ROUNDER;
    float r = x - (rounded - ROUNDER) * 0.693147181f;
    float series = 1 + r * (1 + r * (0.5f + r * (1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f)))));
    uint32_t bits = (bits_of(rounded) + 127) << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return series * power;
}

static inline float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

static inline float squash(float x) { return 2 * sigmoid(2 * x) - 1; } /* tanh */

static inline void softmax(float *scores, Int count) {
    float highest = -INFINITY, total = 0;
    for (Int i = 0; i < count; i++) highest = scores[i] > highest ? scores[i] : highest;
    for (Int i = 0; i < count; i++) scores[i] = exponential(scores[i] - highest);
    for (Int i = 0; i < count; i++) total += scores[i];
    for (Int i = 0; i < count; i++) scores[i] /= total;
}

/* In 16 running sums, whose order is the same with vectors of any length. */
static inline float dot(const float *restrict a, const float *restrict b, Int count) {
    float sums[16] = {0};
    Int i = 0;
    for (; i + 16 <= count; i += 16)
        for (int lane = 0; lane < 16; lane++) sums[lane] += a[i + lane] * b[i + lane];
    for (int lane = 0; lane < 8; lane++) sums[lane] += sums[lane + 8];
    for (int lane = 0; lane < 4; lane++) sums[lane] += sums[lane + 4];
    float total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < count; i++) total += a[i] * b[i];
    return total;
}

/* Dong et al. (2014), equations 6 and 8. `results` has each function's, and then its score.
 * The mixed result replaces the first function's, and the shares replace the scores. */
static inline void mix_pool(float *results, Int size, Int width) {
    float *shares = results + size * width;
    softmax(shares, size);
    float first = shares[0];
    for (Int i = 0; i < width; i++) results[i] *= first;
    for (Int i = 1; i < size; i++) add_share(results, results + i * width, shares[i], width);
}

/* Binary trees whose nodes are numbered by height, as in `trees/forest.py`. */
typedef struct {
    Int n_levels;
    const Int *level_sizes, *starts, *ends, *trees;
    const Int *children; /* (phrases, 2) */
} Forest;
