import functools
import os
import subprocess
import sys
import time

import psutil
import pytest

import farkle_sim as fs
from farkle_sim.core.errors import ClusterError
from farkle_sim.core.jit.notice import COMPILING
from farkle_sim.core.runtime import processes
from farkle_sim.core.runtime.batch import as_they_finish
from farkle_sim.core.runtime.processes import on_processes, side_by_side


def test_each_job_has_a_process_of_its_own():
    found = dict(side_by_side([(name, os.getpid) for name in "abc"], at_once=2))
    assert sorted(found) == list("abc") and len({os.getpid(), *found.values()}) == 4
    assert not any(map(psutil.pid_exists, found.values()))


def test_an_error_in_one_job_comes_back_and_ends_the_others():
    jobs = [("slow", functools.partial(time.sleep, 600)), ("bad", lambda: fs.Farkle("nonsense"))]
    with pytest.raises(fs.InputError, match="nonsense"):
        list(side_by_side(jobs, at_once=2))


def test_a_killed_worker_is_explained():
    with pytest.raises(ClusterError, match="killed"):
        list(side_by_side([("doomed", functools.partial(os._exit, 9))], at_once=2))


def test_this_process_and_the_others_share_the_work():
    def job(_):
        time.sleep(0.2)
        return os.getpid()

    with on_processes(2, seconds=100):
        workers = {pid for _, pid in as_they_finish(job, range(4), 2)}
    assert len(workers) == 2 and os.getpid() in workers


def test_processes_do_not_change_a_result(monkeypatch):
    monkeypatch.setattr(processes, "WORTH_PROCESSES_SECONDS", 0)

    def results(workers):
        runs = fs.Combat().run("random", 600, trials=600, seed=1, workers=workers)
        swept = fs.sweep(
            "farkle",
            {"turn.minimum": "0:500:100"},
            simulate=True,
            games=999,
            seed=1,
            workers=workers,
        )
        return runs.to_dict(), swept.to_dict()

    assert results(2) == results(1)


SCRIPT = """
import os, time
from farkle_sim.core.jit.notice import COMPILING_NOTICE
from farkle_sim.core.runtime.processes import side_by_side

def job():
    from farkle_sim.core.jit.notice import COMPILING_NOTICE
    COMPILING_NOTICE.give()
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep({seconds})

print("started", flush=True)
list(side_by_side([(1, job), (2, job), (3, job)], at_once=2))
COMPILING_NOTICE.give()
"""


def test_a_script_needs_no_main_guard_and_hears_of_compiling_once(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT.format(seconds=0))
    done = subprocess.run([sys.executable, tmp_path / "mine.py"], capture_output=True, text=True)
    assert done.stdout.count("started") == 1 and done.stderr == COMPILING + "\n"


def test_workers_do_not_outlive_a_killed_command():
    command = [sys.executable, "-c", SCRIPT.format(seconds=600)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        _, *pids = (parent.stdout.readline() for _ in range(3))
        workers = [psutil.Process(int(pid)) for pid in pids]
        parent.kill()
        parent.stdout.read()  # which ends once no process holds the pipe
    _, left = psutil.wait_procs(workers, timeout=5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
