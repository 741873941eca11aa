"""A frozen copy of impl/ and of the built libraries, in which mutants are built and checked."""

import hashlib
import json
import resource
import shlex
import shutil
import subprocess
from pathlib import Path

from mutants import Mutant

MEMORY_BYTES_MAX = 2 << 30  # A mutant may loop and allocate.
HEADERS = ["fmt/core.h", "charconv", "tidemark/impl/broker.h", "tidemark/impl/controller.h"]


def digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


class Scratch:
    def __init__(self, root: Path, folder: Path) -> None:
        self.folder = folder
        self.sources = folder / "tidemark"
        shutil.rmtree(self.sources, ignore_errors=True)
        shutil.copytree(root / "impl", self.sources / "impl")

        build = root / "build"
        commands = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "tidemark"])
        link = [word for word in shlex.split(commands.decode().splitlines()[-1]) if word != ":"]
        link = [word for word in link if word != "&&"]
        del link[link.index("-o") : link.index("-o") + 2]
        self.compiler, *self.link_words = link
        built = [word for word in self.link_words if word[0] not in "-/"]
        for name in built:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(build / name, folder / name)
        self.build_id = digest([folder / name for name in built])

        # Objects stay good for as long as the headers do.
        self.objects = folder / f"objects-{digest(sorted(self.sources.rglob('*.h')))}"
        self.objects.mkdir(exist_ok=True)
        self.prelude = self.objects / "prelude.h"
        self.prelude.write_text("".join(f"#include <{header}>\n" for header in HEADERS))
        self.compile = [self.compiler, "-std=c++20", "-O0", "-Werror=return-type", f"-I{folder}"]
        self.precompiled = False

    def source(self, file: str) -> str:
        return (self.sources / file).read_text()

    def object_of(self, mutant: Mutant) -> Path | None:
        """None if the mutant does not compile."""
        text = mutant.apply(self.source(mutant.file))
        output = self.objects / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.o"
        if output.exists():
            return output
        if not self.precompiled:
            subprocess.run([*self.compile, "-x", "c++-header", self.prelude], check=True)
            self.precompiled = True
        partial = output.with_suffix(".partial")
        command = [*self.compile, "-include", str(self.prelude), "-x", "c++", "-c", "-"]
        done = subprocess.run([*command, "-o", partial], input=text.encode(), capture_output=True)
        if done.returncode != 0 and b"error:" not in done.stderr:
            raise RuntimeError(f"the compiler was stopped: {done.stderr.decode()}")
        return partial.rename(output) if done.returncode == 0 else None

    def check(self, replacement: Path | None, seed: int, runs: int) -> tuple[str | None, int]:
        """The property that failed, if one did, and the runs that it took."""
        # An object that comes first keeps the linker from taking the original out of its library.
        first = [] if replacement is None else [str(replacement)]
        link = [self.compiler, *first, *self.link_words, "-o", "mutant"]
        subprocess.run(link, cwd=self.folder, check=True)
        shutil.rmtree(self.folder / "traces", ignore_errors=True)
        flags = f"--seed {seed} --runs {runs} --shrink-time 0 --out traces --json"
        done = subprocess.run(
            ["./mutant", "check", *flags.split()],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES_MAX,) * 2),
        )
        # Neither a harness that crashes nor an inconclusive one has found the fault.
        if done.returncode not in (0, 1):
            said = (done.stdout + done.stderr).decode(errors="replace")
            raise RuntimeError(f"check ended with status {done.returncode}: {said}")
        result = json.loads(done.stdout)
        return (result["violations"][0]["property"] if done.returncode else None), result["runs"]
