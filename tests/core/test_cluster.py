"""A real Dask cluster on loopback, started as the manual says."""

import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

import farkle_sim as fs

GAME = fs.Farkle()
PATIENCE = 120


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    GAME.simulate(turns=10)  # so that the workers find the kernels compiled
    folder = tmp_path_factory.mktemp("dask")

    def dask(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "found.json"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    scheduler = dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
    workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with Client(scheduler_file=folder / "found.json", set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
            yield client, workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def test_a_simulation_is_identical_on_a_cluster(cluster, cli):
    command = "simulate", "--turns", "3e6", "--seed", 5
    assert cli.json(*command, "--scheduler", cluster[0].scheduler.address) == cli.json(*command)
    assert all(cluster[0].run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_users_function_goes_to_any_executor(cluster):
    def cautious(state):
        return state.keeps[0].bank()

    local = GAME.simulate(cautious, 300, seed=1, pure=False).to_dict()
    with ThreadPoolExecutor(2) as threads:
        for where in (threads, cluster[0].get_executor(pure=False)):
            with fs.running_on(where):
                assert GAME.simulate(cautious, 300, seed=1, pure=False).to_dict() == local


def test_a_sweep_is_identical_though_a_worker_is_killed_midway(cluster, tmp_path):
    client, workers = cluster
    vary, how = {"turn.minimum": "0:1950:50"}, {"simulate": True, "games": 1e6, "seed": 2}
    journal, done_then = tmp_path / "sweep.jsonl", []

    def kill():
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not done_then:
            time.sleep(0.005)
            if journal.exists() and (lines := journal.read_text().count("\n")) > 4:
                workers[0].kill()
                done_then.append(lines - 1)

    threading.Thread(target=kill, daemon=True).start()
    with fs.running_on(client.scheduler.address):
        far = fs.sweep(GAME, vary, folder=tmp_path, **how)
    assert done_then[0] < 40 and len(client.nthreads()) == 1
    assert far.rows == fs.sweep(GAME, vary, **how).rows
    points = [json.loads(line)["point"] for line in journal.read_text().splitlines()[1:]]
    assert sorted(points) == list(range(40))


def test_an_unreachable_scheduler_gets_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("farkle_sim.core.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*ours.getsockname())
        message = cli.error("simulate", "--scheduler", address)
    assert "cannot reach a Dask scheduler" in message and address in message
