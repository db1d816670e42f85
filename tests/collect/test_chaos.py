"""The first seed for each kind of system. `python -m benchmarks.faulty_runs` runs many."""

import pytest

from tests.collect.chaos import KINDS, check_seed, cluster_in_threads


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "dask"])
def test_faults_and_kills(kind, tmp_path):
    assert check_seed(kind, 0, tmp_path).kills


def test_faults_and_kills_on_a_cluster(tmp_path):
    with cluster_in_threads() as cluster:
        assert check_seed("dask", 0, tmp_path, cluster.scheduler_address).kills
