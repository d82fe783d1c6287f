import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numba
import psutil
import pytest

from rl_robot import UserError
from rl_robot.experiments.studies import runner, workers
from rl_robot.experiments.studies.runner import Pool, run_jobs
from support.jobs import (
    calls,
    compilations,
    die,
    draw,
    eventually,
    noted,
    process_id,
    racing_compilations,
)

HERE, TWO, STUDY = Pool(1), Pool(2), Path("study")
JOURNAL = STUDY / "jobs.jsonl"


def numbered(count, **further):
    return [{"number": number, **further} for number in range(count)]


def squares(count):
    return [number**2 for number in range(count)]


def kept():
    return JOURNAL.read_bytes().count(b"\n") - 1 if JOURNAL.exists() else 0


def test_results_depend_on_neither_the_workers_nor_a_resume():
    jobs = [{"seed": seed} for seed in (*range(1500), 7)]
    alone = run_jobs(draw, jobs, None, HERE)
    assert [result["seed"] for result in alone] == [job["seed"] for job in jobs]
    assert run_jobs(draw, jobs, STUDY, TWO) == alone
    assert run_jobs(draw, jobs, STUDY, TWO, resume=True) == alone
    assert kept() == 1500


def test_a_users_error_in_a_worker_is_that_error():
    with pytest.raises(UserError, match=r"^no seed -1$"):
        run_jobs(draw, [{"seed": 1}, {"seed": -1}], None, TWO)


def test_each_job_runs_once_though_batches_are_handed_back():
    jobs = numbered(200) + numbered(6, seconds=0.11) + numbered(100, seconds=0)
    assert os.getpid() not in run_jobs(process_id, jobs, STUDY, TWO)
    assert kept() == len(jobs)


def test_workers_start_unasked_only_if_enough_work_is_left(monkeypatch):
    monkeypatch.setattr(runner, "cores", lambda: 2)
    monkeypatch.setattr(runner, "_TRIAL_SECONDS", 1e6)
    assert set(run_jobs(process_id, numbered(10), None, Pool())) == {os.getpid()}
    monkeypatch.setattr(runner, "_TRIAL_SECONDS", 0.05)
    monkeypatch.setattr(runner, "_WORTH_WORKERS", 0.1)
    assert run_jobs(process_id, numbered(10, seconds=0.05), None, Pool())[-1] != os.getpid()


def test_a_resume_runs_only_what_is_missing_or_cut_short(capsys):
    run_jobs(noted, numbered(3), STUDY, HERE)
    JOURNAL.write_bytes(JOURNAL.read_bytes()[:-3])
    for _ in range(2):
        assert run_jobs(noted, numbered(5), STUDY, HERE, resume=True, progress=True) == squares(5)
    assert [number for number, _ in calls()] == [0, 1, 2, 2, 3, 4]
    shown = capsys.readouterr()
    assert "2/5" in shown.err and "5/5" in shown.err and not shown.out


def test_a_study_is_never_overwritten_or_mistaken_for_another():
    run_jobs(noted, numbered(2), STUDY, HERE)
    before = JOURNAL.read_bytes()
    with pytest.raises(UserError, match="never overwritten"):
        run_jobs(noted, numbered(2), STUDY, HERE)
    with pytest.raises(UserError, match=r"another kind of study, made by support\.jobs:noted"):
        run_jobs(process_id, numbered(2), STUDY, HERE, resume=True)
    with pytest.raises(UserError, match="holds no study"):
        run_jobs(noted, numbered(2), Path("calls"), HERE, resume=True)
    assert JOURNAL.read_bytes() == before
    JOURNAL.write_bytes(before.replace(b'"result":0', b"?"))
    with pytest.raises(UserError, match="line 2, is damaged"):
        run_jobs(noted, numbered(2), STUDY, HERE, resume=True)


@contextmanager
def study_in_a_process(jobs, pool):
    code = (
        "from rl_robot.experiments.studies.runner import *; from support.jobs import noted\n"
        f"run_jobs(noted, {jobs}, Path('study'), {pool})"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.Popen([sys.executable, "-c", code], env=environment)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_study_leaves_no_worker_and_resumes():
    jobs = numbered(8, held_from=3)
    with study_in_a_process(jobs, TWO) as process:
        eventually(lambda: kept() == 3 and len(calls(least=3)) == 2)
        with pytest.raises(UserError, match="another process is using"):
            run_jobs(noted, jobs, STUDY, HERE, resume=True)
        busy = [psutil.Process(worker) for _, worker in calls(least=3)]
        process.kill()
        eventually(lambda: all(map(has_ended, busy)), timeout=100)
    Path("go").touch()
    assert run_jobs(noted, numbered(10, held_from=3), STUDY, HERE, resume=True) == squares(10)
    assert [number for number, caller in calls() if caller == os.getpid()] == list(range(3, 10))


@pytest.mark.slow
@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_workers_fill_an_empty_numba_cache_in_turn(tmp_path):
    jobs = numbered(2, cache=tmp_path / "cache")
    assert run_jobs(racing_compilations, jobs, None, TWO) == [3, 3]
    assert compilations("bhilfd", tmp_path / "cache") == 0


@pytest.mark.slow
def test_a_dead_worker_is_reported():
    with pytest.raises(ChildProcessError, match="a worker died"):
        run_jobs(die, numbered(2), None, TWO)


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"rl_robot\[dask\]"):
        run_jobs(noted, numbered(1), STUDY, Pool(scheduler="127.0.0.1:port"))
    assert run_jobs(noted, numbered(1), STUDY, HERE) == [0]


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UserError, match=f"no Dask scheduler answers at {address}"):
            run_jobs(noted, numbered(1), None, Pool(scheduler=address))


@pytest.mark.slow
def test_a_cluster_survives_a_killed_worker(monkeypatch, tmp_path):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 100)  # The machine may be busy.
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=tmp_path,
        dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
    )  # fmt: skip
    with cluster, ThreadPoolExecutor() as background:
        pool = Pool(scheduler=cluster.scheduler_address)
        study = background.submit(run_jobs, noted, numbered(40, held_from=10), STUDY, pool)
        try:
            number, victim = eventually(lambda: calls(least=10))[0]
            os.kill(victim, signal.SIGKILL)
        finally:
            Path("go").touch()
        assert study.result(timeout=200) == squares(40)
        assert kept() == 40
        assert {caller for each, caller in calls() if each == number} > {victim}
        jobs = [{"seed": seed} for seed in range(50)]
        assert run_jobs(draw, jobs, None, pool) == run_jobs(draw, jobs, None, HERE)
        with pytest.raises(UserError, match=r"^no seed -1$"):
            run_jobs(draw, [{"seed": -1}], None, pool)
