"""The DyNet side of engine.py, which starts it with a Python that has `dynet38`.

Each line in is JSON for one pass over the trees. Each line out is that pass's loss.
"""

import json
import sys

import dynet_config
import numpy as np

dynet_config.set(mem=4000, autobatch=1)

import dynet as dy  # noqa: E402


class TreeLSTM:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.model = model = dy.ParameterCollection()  # its parameters do not keep it alive
        self.table = model.lookup_parameters_from_numpy(weights.pop("table"))
        self.parts = {name: model.parameters_from_numpy(w) for name, w in weights.items()}
        self.width = weights["classifier.weight"].shape[1]
        self.trainer = dy.AdagradTrainer(model, learning_rate=0.05)
        self.trainer.set_clip_threshold(-1)

    def affine(self, name: str, inputs: dy.Expression) -> dy.Expression:
        parts = self.parts
        return dy.affine_transform([parts[f"{name}.bias"], parts[f"{name}.weight"], inputs])

    def visit(self, tree: list, losses: list[dy.Expression]) -> tuple[dy.Expression, dy.Expression]:
        """A tree is [label, word] or [label, left, right]."""
        n = self.width
        if len(tree) == 2:
            columns = self.affine("word", self.table[tree[1]])
            gates = dy.logistic(columns[n:])
            c = dy.cmult(dy.tanh(columns[:n]), gates[:n])
        else:
            (h_left, c_left), (h_right, c_right) = (self.visit(t, losses) for t in tree[1:])
            columns = self.affine("phrase", dy.concatenate([h_left, h_right]))
            gates = dy.logistic(columns[: 4 * n])
            c = dy.cmult(dy.tanh(columns[4 * n :]), gates[:n])
            c += dy.cmult(c_left, gates[2 * n : 3 * n]) + dy.cmult(c_right, gates[3 * n :])
        h = dy.cmult(gates[n : 2 * n], dy.tanh(c))
        losses.append(dy.pickneglogsoftmax(self.affine("classifier", h), tree[0]))
        return h, c

    def step(self, trees: list[list], train: bool) -> float:
        dy.renew_cg()
        losses: list[dy.Expression] = []
        for tree in trees:
            self.visit(tree, losses)
        loss = dy.esum(losses)
        value = loss.value()
        if train:
            loss.backward()
            self.trainer.update()
        return value


def main(weights_file: str, trees_file: str) -> None:
    model = TreeLSTM(dict(np.load(weights_file)))
    with open(trees_file) as file:
        trees = json.load(file)
    for line in sys.stdin:
        count, size, train = json.loads(line)
        print(
            sum(model.step(trees[i : i + size], train) for i in range(0, count, size)), flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
