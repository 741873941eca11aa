"""Measures the speed and memory of `tidemark audit` on logs in the page cache.

Usage: measure.py TIDEMARK [GIGABYTES]

It needs GNU time, and that much free space under TMPDIR and in memory. The default is 10 GB.
"""

import json
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

REPLICAS = ("b1", "b2", "b3")
CHUNK_BYTES = 1 << 22
CHUNKS_IN_SEGMENT = 256


def crc32c(data: bytes) -> int:
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value ^ 0xFFFFFFFF


def batch_of(size: int) -> bytes:
    """A header for one record, and filler: the audit does not look inside."""
    covered = struct.pack(">hiqqqhii", 0, 0, 0, 0, -1, -1, -1, 1).ljust(size - 21, b"x")
    return struct.pack(">qiibI", 0, size - 12, 0, 2, crc32c(covered)) + covered


def write_log(directory: Path, batch_bytes: int, total_bytes: float) -> None:
    directory.mkdir(parents=True)
    (directory / "leader-epoch-checkpoint").write_text("0\n1\n0 0\n")
    count = CHUNK_BYTES // batch_bytes
    chunk = bytearray(batch_of(batch_bytes) * count)
    for index in range(round(total_bytes / CHUNK_BYTES)):
        offsets = struct.pack(f">{count}q", *range(index * count, (index + 1) * count))
        for byte in range(8):
            chunk[byte::batch_bytes] = offsets[byte::8]
        base = (index - index % CHUNKS_IN_SEGMENT) * count
        with (directory / f"{base:020}.log").open("ab") as segment:
            segment.write(chunk)


def measure(program: Path, batch_bytes: int, gigabytes: float) -> None:
    with tempfile.TemporaryDirectory(prefix="tidemark-audit-") as name:
        root = Path(name)
        write_log(root / "b1" / "orders-0", batch_bytes, gigabytes * 1e9 / len(REPLICAS))
        for replica in REPLICAS[1:]:
            shutil.copytree(root / "b1", root / replica)
        command = ["time", "--format", "%U %S %M", str(program), "audit", "--json", *REPLICAS]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    user, system, peak_kilobytes = map(float, done.stderr.split())
    megabytes = result["bytes"] / 1e6
    print(
        f"{batch_bytes:>6}-byte batches, {megabytes / 1000:.1f} GB: "
        f"{megabytes / (user + system):,.0f} MB per CPU second, "
        f"{megabytes / result['seconds']:,.0f} MB/s by the clock, "
        f"peak memory {peak_kilobytes / 1000:.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    for size in (16384, 128):
        measure(Path(sys.argv[1]).resolve(), size, float(sys.argv[2]) if sys.argv[2:] else 10)
