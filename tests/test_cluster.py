"""With a real Dask scheduler and workers in processes of their own, results equal the local ones."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.processes import ENVIRONMENT, run, start, synthetic_file

distributed = pytest.importorskip("distributed")


@contextmanager
def dask(*words):
    command = [
        sys.executable,
        "-m",
        "dask",
        *words,
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with subprocess.Popen(command, env=os.environ | ENVIRONMENT, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and one worker that stays."""
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", "0", "--scheduler-file", str(file)))
        client = stack.enter_context(distributed.Client(scheduler_file=str(file), timeout=120, set_as_default=False))
        stack.enter_context(dask("worker", client.scheduler.address, "--nthreads", "1", "--no-nanny"))
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "posts").mkdir()
    for number in range(12):
        synthetic_file(folder / f"posts/{number}.jsonl", 1500, seed=number, prefix=f"{number}-")
    (folder / "batch.csv").write_text(
        "user,time\n" + "".join(f"{1001 + n % 90},{1710000000 + 60 * n}\n" for n in range(8000))
    )
    run("load", "posts", cwd=folder)
    return folder


def run_and_kill_a_worker(client, *words, cwd):
    """The second worker dies while it holds a partition."""
    address = client.scheduler.address
    with (
        dask("worker", address, "--nthreads", "1", "--no-nanny", "--name", "doomed") as doomed,
        (cwd / "out").open("w") as out,
    ):
        client.wait_for_workers(2, timeout=120)
        [name] = (name for name, worker in client.scheduler_info()["workers"].items() if worker["name"] == "doomed")
        with start(*words, "--cluster", address, cwd=cwd, stdout=out) as process:
            while not client.processing([name])[name]:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.005)
            doomed.kill()
            _, errors = process.communicate(timeout=600)
    assert process.returncode == 0, errors
    return (cwd / "out").read_text()


def test_load(cluster, folder):
    run_and_kill_a_worker(cluster, "load", "posts", "--store", "other", cwd=folder)
    for words in (["stats"], ["recommend", "--user", "ana"]):
        assert run(*words, "--store", "other", cwd=folder).stdout == run(*words, cwd=folder).stdout


def test_batch(cluster, folder):
    words = ("recommend", "--batch", "batch.csv", "--top", 3)
    assert run_and_kill_a_worker(cluster, *words, cwd=folder) == run(*words, cwd=folder).stdout


def test_evaluate(cluster, folder):
    def untimed(text):
        return {
            method: {name: value for name, value in figures.items() if "latency" not in name}
            for method, figures in json.loads(text).items()
        }

    words = ("evaluate", "--method", "blend", "--method", "stg", "--format", "json")
    assert untimed(run_and_kill_a_worker(cluster, *words, cwd=folder)) == untimed(run(*words, cwd=folder).stdout)


def test_an_address_with_no_scheduler_is_named(folder):
    assert (
        "no Dask scheduler"
        in run("recommend", "--batch", "batch.csv", "--cluster", "nonsense://x", fails=True, cwd=folder).stderr
    )
