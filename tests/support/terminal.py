"""Run the command as a person does, at a terminal."""

import os
import select
import subprocess

import pytest

from support.repositories import RECUSE


def at_terminal(fork, *args, typed="", **env):
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, typed.encode())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([*RECUSE, *args], cwd=fork.root, env=os.environ | env, timeout=120, **streams)
    said = b""
    while select.select([ours], [], [], 0.05)[0]:
        said += os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
    return said.decode()
