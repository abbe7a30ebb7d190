import operator

import pytest

from farkle_sim.core.jit.streams import stream
from farkle_sim.core.runtime.batch import run_batch


@pytest.mark.parametrize("workers", [1, 4])
def test_chunks_are_seeded_by_number_and_merged_in_order(workers):
    def play(rng, count):
        return [(rng.tolist(), count)]

    chunks = run_batch(play, operator.add, samples=205, chunk=10, seed=3, workers=workers)
    assert chunks == [(stream(3, n).tolist(), 10 if n < 20 else 5) for n in range(21)]


@pytest.mark.parametrize("workers", [1, 3])
def test_an_interrupt_leaves_the_rest_unplayed(workers):
    played = []

    def interrupt(total, more):
        raise KeyboardInterrupt

    def play(rng, count):
        played.append(count)
        return count

    with pytest.raises(KeyboardInterrupt):
        run_batch(play, interrupt, samples=10**12, chunk=1, seed=1, workers=workers)
    assert len(played) < 20
