"""What the tests of the command line share."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("TIDEMARK_BINARY", ROOT / "build/tidemark")).resolve())


class ProgramTest(unittest.TestCase):
    """Runs the program in an empty directory."""

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def call(self, arguments: str, *statuses: int) -> subprocess.CompletedProcess[str]:
        command = [PROGRAM, *shlex.split(arguments)]
        done = subprocess.run(command, cwd=self.home, capture_output=True, text=True, check=False)
        self.assertIn(done.returncode, statuses, done.stdout + done.stderr)
        return done

    def result(self, arguments: str, *statuses: int) -> Any:
        return json.loads(self.call(f"{arguments} --json", *statuses).stdout)

    def broken_by(self, trace: str) -> list[str]:
        result = self.result(f"replay {shlex.quote(trace)}", 0, 1)
        return [violation["property"] for violation in result["violations"]]
