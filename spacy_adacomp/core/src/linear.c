/* Matrix products in 16-bit integers.
 *
 * Each row of inputs is scaled to the norm INPUT_NORM, and each row of weights to at most twice
 * that. By the Cauchy-Schwarz inequality, no sum then leaves 32 bits. The sums are exact, so they
 * are the same in any batch and on any processor.
 */
#include "core.h"
#include "vectors.h"

#define INPUT_NORM 32000.0f
/* A tile of sums stays in registers: ROWS rows of one panel of outputs. */
#define ROWS 4
#define VECTORS 3
#define PANEL (VECTORS * LANES)
/* The rounded inputs that are on the stack at once. */
#define ROOM 16384

#ifdef _MSC_VER
#define ALWAYS_INLINE __forceinline
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#endif

KERNEL panel_width(void) { return PANEL; }

KERNEL most_inputs(void) { return ROOM; }

/* Returns the size of a unit. */
static float round_row(const float *restrict row, Int width, int16_t *restrict rounded) {
    float unit = sqrtf(dot(row, row, width) + 1e-20f) / INPUT_NORM, factor = 1 / unit;
    for (Int i = 0; i < width; i++) rounded[i] = (int16_t)bits_of(row[i] * factor + ROUNDER);
    if (width % 2) rounded[width] = 0;
    return unit;
}

/* With a constant for `rows`, the two inner loops unroll. */
static ALWAYS_INLINE void multiply_tile(
    int rows, const int16_t *inputs, Int stride, const int16_t *weights, int32_t *tile
) {
    Sums sums[ROWS][VECTORS];
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) sums[row][v] = no_sums();
    for (Int i = 0; i < stride; i += 2, weights += 2 * PANEL) {
        for (int row = 0; row < rows; row++) {
            int32_t pair;
            memcpy(&pair, inputs + row * stride + i, sizeof pair);
            Pairs input = repeat_pair(pair);
            for (int v = 0; v < VECTORS; v++)
                sums[row][v] =
                    add_products(sums[row][v], input, load_pairs(weights + 2 * LANES * v));
        }
    }
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) store_sums(tile + row * PANEL + v * LANES, sums[row][v]);
}

static void multiply(
    Int rows, const int16_t *inputs, Int stride, const int16_t *weights, int32_t *tile
) {
    switch (rows) {
        case 1: multiply_tile(1, inputs, stride, weights, tile); break;
        case 2: multiply_tile(2, inputs, stride, weights, tile); break;
        case 3: multiply_tile(3, inputs, stride, weights, tile); break;
        default: multiply_tile(ROWS, inputs, stride, weights, tile);
    }
}

static void scale_back(
    const int32_t *restrict sums, float unit, const Linear *layer, Int first, float *restrict row
) {
    const float *scales = layer->scales + first, *bias = layer->bias + first;
    float results[PANEL];
    for (int i = 0; i < PANEL; i++) results[i] = (float)sums[i] * unit * scales[i] + bias[i];
    if (first + PANEL <= layer->outputs) append(row + first, results, PANEL);
    else append(row + first, results, layer->outputs - first);
}

KERNEL linear(const Linear *layer, const float *inputs, Int rows, float *outputs) {
    Int stride = layer->inputs + layer->inputs % 2, block = smaller(BLOCK, ROOM / stride);
    int16_t rounded[ROOM];
    int32_t sums[BLOCK * PANEL];
    float units[BLOCK];
    for (Int done = 0; done < rows; done += block) {
        Int count = smaller(block, rows - done);
        for (Int row = 0; row < count; row++) {
            const float *input = inputs + (done + row) * layer->inputs;
            units[row] = round_row(input, layer->inputs, rounded + row * stride);
        }
        for (Int first = 0; first < layer->outputs; first += PANEL) {
            const int16_t *weights = layer->weights + first * stride;
            for (Int row = 0; row < count; row += ROWS)
                multiply(count - row, rounded + row * stride, stride, weights, sums + row * PANEL);
            for (Int row = 0; row < count; row++) {
                float *output = outputs + (done + row) * layer->outputs;
                scale_back(sums + row * PANEL, units[row], layer, first, output);
            }
        }
    }
    return 0;
}
