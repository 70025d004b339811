/* One direction of one layer of `nn/encoders.py`. */
#include "core.h"

/* `gates` has the columns i, f, update and o, as PyTorch's LSTM does. */
static void step(const float *restrict gates, Int width, float *restrict h, float *restrict c) {
    const float *i = gates, *f = i + width, *update = f + width, *o = update + width;
    for (Int k = 0; k < width; k++) c[k] = sigmoid(f[k]) * c[k] + sigmoid(i[k]) * squash(update[k]);
    for (Int k = 0; k < width; k++) h[k] = sigmoid(o[k]) * squash(c[k]);
}

/* The gates are `state` of the last h, plus the row `rows[word]` of `from_words`.
 * Each word's h goes to one half of its row of `states`, which is (words, 2 * width).
 */
KERNEL lstm(
    const Linear *state, const float *from_words, const Int *rows, const Int *lengths,
    Int n_sentences, Int is_leftward, float *states
) {
    Int width = state->inputs, n_gates = state->outputs;
    float *h = new_floats(BLOCK * (2 * width + n_gates));
    if (!h) return NO_MEMORY;
    float *c = h + BLOCK * width, *gates = c + BLOCK * width;
    /* For each running sentence, its next word and how many it has left. */
    Int words[BLOCK], left[BLOCK], n_running = 0, sentence = 0, offset = 0;
    while (n_running || sentence < n_sentences) {
        while (n_running < BLOCK && sentence < n_sentences) {
            Int length = lengths[sentence++];
            words[n_running] = is_leftward ? offset + length - 1 : offset;
            left[n_running] = length;
            for (Int k = 0; k < width; k++) h[n_running * width + k] = c[n_running * width + k] = 0;
            n_running += length > 0;
            offset += length;
        }
        linear(state, h, n_running, gates);
        Int n_kept = 0;
        for (Int run = 0; run < n_running; run++) {
            float *restrict run_gates = gates + run * n_gates;
            const float *from_word = from_words + rows[words[run]] * n_gates;
            for (Int k = 0; k < n_gates; k++) run_gates[k] += from_word[k];
            step(run_gates, width, h + run * width, c + run * width);
            append(states + (2 * words[run] + is_leftward) * width, h + run * width, width);
            if (left[run] == 1) continue;
            if (n_kept < run) {
                append(h + n_kept * width, h + run * width, width);
                append(c + n_kept * width, c + run * width, width);
            }
            words[n_kept] = words[run] + (is_leftward ? -1 : 1);
            left[n_kept++] = left[run] - 1;
        }
        n_running = n_kept;
    }
    free(h);
    return 0;
}
