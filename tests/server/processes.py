"""Real server processes, each on a free loopback port."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
TOKEN = "a-token-for-the-tests"
PATIENCE = 240  # the first start compiles the kernel


def eventually(check, seconds=30):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


class Server:
    """`graphrec ARGUMENTS --port 0`. `http` is a client for it that carries the token, if there is one."""

    def __init__(self, log, *arguments, token=None, env=None, program=("-m", "graphrec")):
        self._log = log
        inherited = {name: value for name, value in os.environ.items() if name != "GRAPHREC_TOKEN"}
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, *program, *map(str, arguments), "--port", "0"],
                cwd=ROOT,
                env=inherited | ({"GRAPHREC_TOKEN": token} if token else {}) | (env or {}),
                stdout=output,
                stderr=output,
            )
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=PATIENCE, trust_env=False
        )
        try:
            self.url = self.http.base_url = eventually(self._address, PATIENCE)
            self.http.get("/health").raise_for_status()
        except BaseException:
            self.kill()
            raise

    def _address(self):
        assert self.process.poll() is None, self.log
        return (found := re.search(r"Serving at (http://\S+)/ ", self.log)) and found[1]

    @property
    def log(self):
        return self._log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.http.close()

    def stop(self):
        """As Ctrl-C or a service manager would. Returns the exit code."""
        self.http.close()
        self.process.terminate()
        return self.process.wait(60)

    def get(self, path, **params):
        """The JSON of an answer that must be a success."""
        return _succeeded(self.http.get(path, params=params))

    def post(self, records):
        return _succeeded(self.http.post("/posts", json=records))

    def delete(self, path):
        return _succeeded(self.http.delete(path))

    def items(self, user, **params):
        return [pick["item"] for pick in self.get("/recommend", user=user, **params)["picks"]]

    def metric(self, name):
        return float(re.search(rf"^{re.escape(name)} (.+)", self.http.get("/metrics").text, re.MULTILINE)[1])


def _succeeded(response):
    assert response.status_code == 200, response.text
    return response.json()
