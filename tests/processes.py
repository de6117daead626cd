"""graphrec as a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from graphrec.synthetic import generate, plain_objects

COMMAND = [sys.executable, "-m", "graphrec"]
ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parents[1]), "COLUMNS": "120"}


def start(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen(
        [*COMMAND, *map(str, words)], env=os.environ | ENVIRONMENT | options.pop("env", {}), **options
    )


def run(*words, fails=False, input=None, **options):
    """No command may end in a traceback."""
    with start(*words, stdin=subprocess.PIPE, **options) as process:
        out, err = process.communicate(input, timeout=600)
    assert "Traceback" not in err, err
    assert bool(process.returncode) == fails, err
    return subprocess.CompletedProcess(words, process.returncode, out, err)


def synthetic_file(path, posts, seed=0, prefix=""):
    objects = (each for batch in generate(posts, seed=seed) for each in plain_objects(batch))
    ids = ("id", "repost_of", "quote_of", "reply_to")
    lines = (
        json.dumps({name: prefix + value if name in ids else value for name, value in each.items()}) for each in objects
    )
    path.write_text("\n".join(lines) + "\n")
    return path
