"""Seeds that depend on where a run is, so that it has no random state to save."""

import random

import numpy as np
import torch
from thinc.api import fix_random_seed


def seed_step(seed: int, step: int) -> None:
    number = int(np.random.SeedSequence([abs(seed), step]).generate_state(1)[0])
    for fix in random.seed, np.random.seed, torch.default_generator.manual_seed:
        fix(number)
    # Without one, PyTorch would format a traceback for each kind of GPU that it has not started.
    if torch.accelerator.is_available():
        fix_random_seed(number)
