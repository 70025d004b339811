/* Scores for pairs of words in one sentence: brackets, links and opinions. */
#include "core.h"

#define IMPOSSIBLE -1e4f

typedef struct {
    Int count, longest;
    const Int *lengths;
} Sentences;

/* `SpanScorer` in `nn/scorers.py`, for the spans that end after they start.
 * `result` is (sentences, longest, longest). */
KERNEL score_spans(
    const Linear *edges, const Linear *pairing, const float *width_bias, Int n_widths,
    const Sentences *sentences, const float *words, float *result
) {
    Int width = pairing->outputs, longest = sentences->longest;
    float *ends = new_floats(longest * 4 * width);
    if (!ends) return NO_MEMORY;
    float *firsts = ends + longest * 2 * width, *paired = firsts + longest * width;
    for (Int sentence = 0; sentence < sentences->count; sentence++) {
        Int n = sentences->lengths[sentence];
        linear(edges, words, n, ends);
        for (Int k = 0; k < n * 2 * width; k++) ends[k] = ends[k] < 0 ? 0.1f * ends[k] : ends[k];
        for (Int i = 0; i < n; i++) append(firsts + i * width, ends + 2 * i * width, width);
        linear(pairing, firsts, n, paired);
        for (Int i = 0; i < n; i++) {
            for (Int j = i; j < n; j++) {
                float match = dot(paired + i * width, ends + (2 * j + 1) * width, width);
                result[i * longest + j] = match + width_bias[smaller(j - i, n_widths - 1)];
            }
        }
        words += n * edges->inputs;
        result += longest * longest;
    }
    free(ends);
    return 0;
}

/* `ExpressionHead.score_links` in `heads/expressions.py`. `distances` is (reach, width). */
KERNEL score_links(
    const Linear *ends, const Linear *kinds, const float *distances, Int reach,
    const Sentences *sentences, const float *words, float *result
) {
    Int width = kinds->inputs, n_kinds = kinds->outputs;
    float *pairs = new_floats((reach + 2 * sentences->longest) * width);
    if (!pairs) return NO_MEMORY;
    float *halves = pairs + reach * width;
    for (Int sentence = 0; sentence < sentences->count; sentence++) {
        Int n = sentences->lengths[sentence];
        linear(ends, words, n, halves);
        for (Int i = 0; i < n; i++, result += 1 + reach * n_kinds) {
            Int n_links = smaller(i, reach);
            for (Int link = 0; link < n_links; link++) {
                const float *later = halves + 2 * i * width,
                            *earlier = later - (2 * link + 1) * width;
                float *restrict pair = pairs + link * width;
                for (Int k = 0; k < width; k++) {
                    float sum = earlier[k] + later[k] + distances[link * width + k];
                    pair[k] = sum < 0 ? 0 : sum;
                }
            }
            result[0] = 0;
            linear(kinds, pairs, n_links, result + 1);
            for (Int k = n_links * n_kinds; k < reach * n_kinds; k++) result[1 + k] = IMPOSSIBLE;
        }
        words += n * ends->inputs;
    }
    free(pairs);
    return 0;
}

/* `OpinionPointer` in `nn/pointer.py`. The layer's columns are a query, a key, a score for each
 * offset and for each length, and one for being the last word. */
KERNEL point(
    const Linear *layer, Int n_offsets, Int n_lengths, const Sentences *sentences,
    const float *states, float *result
) {
    Int stride = layer->outputs, width = (stride - n_offsets - n_lengths - 1) / 2;
    float *columns = new_floats(sentences->longest * stride);
    if (!columns) return NO_MEMORY;
    for (Int sentence = 0; sentence < sentences->count; sentence++) {
        Int n = sentences->lengths[sentence];
        linear(layer, states, n, columns);
        for (Int i = 0; i < n; i++) {
            const float *query = columns + i * stride, *own = query + 2 * width;
            for (Int j = i - n_offsets / 2; j <= i + n_offsets / 2; j++, own++, result++) {
                if (j < 0 || j >= n) *result = IMPOSSIBLE;
                else
                    *result = *own + dot(query, columns + j * stride + width, width) / sqrtf(width);
            }
            for (Int j = i; j < i + n_lengths; j++, own++, result++)
                *result = j < n ? *own + columns[(j + 1) * stride - 1] : IMPOSSIBLE;
        }
        states += n * layer->inputs;
    }
    free(columns);
    return 0;
}
