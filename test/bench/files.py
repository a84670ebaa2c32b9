"""The odps-tunnel command, against programs that move the same files with the official clients."""

import contextlib
import json
import math
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from peers.processes import BUILD, OURS, Driver, Json, Mock, create_table

from .checks import expect, expect_rows
from .passes import JVM_FLAGS
from .results import DOWNLOAD, UPLOAD, Goal, Result, Settings

NAMES = ("csv-java", "csv-arrow", "parquet", "formats", "file-memory", "small-file")
SHAPES = ("lineitem", "logs")
OTHER_FORMATS = (
    "tsv",
    "csv.gz",
    "csv.zst",
    "jsonl",
    "textfile",
    "orc",
    "avro",
    "sequencefile",
    "rcfile",
)
PARTITIONS = 1000
MOST_ROUNDS = 3
# The default on a machine of four processors or more.
MOST_THREADS = ("--parallel", "8")
UNIT = "MB of CSV per CPU second"
# Each comparison's extension, the other client, and the goal.
COMPARISONS = {
    "csv-java": ("csv", "java", Goal("CSV file, against Java", UNIT, 5)),
    "csv-arrow": ("csv", "pyodps", Goal("CSV file, against pyarrow and pyodps", UNIT, 2)),
    "parquet": ("parquet", "pyodps", Goal("Parquet file, against pyarrow and pyodps", UNIT, 1)),
}
MEMORY = Goal("Peak memory of the command", "MiB", 512, is_ceiling=True, is_absolute=True)


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mebibytes: float = 0


class Files(contextlib.ExitStack):
    """A shape's rows as a CSV file of about `size` bytes, and a table for them."""

    def __init__(self, settings: Settings, shape: str, size: int) -> None:
        super().__init__()
        self._settings = settings
        self._data = settings.data(shape)
        columns = self._data.columns
        partitioned = create_table("p", columns, "part BIGINT")
        self._mock = self.enter_context(Mock([create_table("t", columns), partitioned]))
        self._job = {"server": self._mock.server(), "table": "t"}
        self._ours = self.enter_context(Driver(OURS))
        self._ours.run(UPLOAD, data=self._data.path, **self._job)
        self.csv = self.path("in.csv")
        self._command(DOWNLOAD, "t", self.csv)
        self._rows = self.csv.read_bytes()
        self.resize(size)

    def path(self, name: str) -> Path:
        path = self._settings.scratch / name
        self.callback(path.unlink, missing_ok=True)
        return path

    def resize(self, size: int) -> None:
        """Below the size of the shape's rows, the file has only the first of them."""
        self._cycles = math.ceil(size / len(self._rows))
        rows = self._rows[: self._rows.find(b"\n", size) + 1 or None]
        self._is_cut = rows != self._rows
        self._count = rows.count(b"\n") * self._cycles
        with self.csv.open("wb") as file:
            file.writelines([rows] * self._cycles)

    def rate(self, cost: Cost) -> float:
        return self.csv.stat().st_size / cost.cpu_seconds / 1e6

    def move(self, direction: str, path: Path, peer: Driver | None = None) -> Cost:
        """Times one transfer with deflate on the network, and then checks it."""
        flags = ["--format", "textfile"] if path.suffix == ".textfile" else []
        if peer:
            start = time.perf_counter(), peer.cpu_seconds()
            peer.run(f"{direction}File", file=path, codec="deflate", overwrite=True, **self._job)
            cost = Cost(peer.cpu_seconds() - start[1], time.perf_counter() - start[0])
        elif direction == UPLOAD:
            cost = self._command(UPLOAD, path, "t", "-ow", "true", *flags)[1]
        else:
            cost = self._command(DOWNLOAD, "t", path, *flags)[1]
        what = f"{direction} of {path.name} by {peer.name if peer else OURS}"
        if direction == DOWNLOAD:
            found = self._command(UPLOAD, path, "t", "-s", "only", *flags)[0]["rows"]
            expect(what, found, self._count)
        else:
            reply = self._ours.run(DOWNLOAD, data=self._data.path, **self._job)
            expect(what, reply["rows"], self._count)
            if not self._is_cut:
                expect_rows(what, reply, self._data, self._cycles)
        return cost

    def move_with(self, client: str, direction: str, path: Path) -> Cost:
        """The same by a new process of another client, whose start is not timed."""
        with Driver(client, () if self._settings.smoke else JVM_FLAGS) as peer:
            peer.run("ready")
            return self.move(direction, path, peer)

    def scatter(self) -> dict[str, Cost]:
        """Rows dealt out to partitions in turn, and saved as one Parquet file for each."""
        count = 10 if self._settings.smoke else PARTITIONS
        routed = self.path("routed.csv")
        with self.csv.open("rb") as rows, routed.open("wb") as file:
            file.writelines(b"%s,%d\n" % (row[:-1], i % count) for i, row in enumerate(rows))
        self.callback(shutil.rmtree, self._settings.scratch / "parts", ignore_errors=True)
        costs = {}
        for direction, words in (
            (UPLOAD, (routed, "p", "-acp", "true")),
            (DOWNLOAD, ("p", self.path("parts.parquet"))),
        ):
            summary, costs[direction] = self._command(direction, *words, *MOST_THREADS)
            found = summary["rows"], len(summary["partitions"])
            expect(f"{direction} of partitions", found, (self._count, count))
        return costs

    def slices(self) -> Cost:
        """The table as eight Parquet files, which are all open at once."""
        self.callback(shutil.rmtree, self._settings.scratch / "slices", ignore_errors=True)
        summary, cost = self._command(DOWNLOAD, "t", self.path("slices.parquet"), "-t", "8")
        expect("download of slices", summary["rows"], self._count)
        return cost

    def pipe(self) -> Cost:
        """The CSV file from standard input, whose pieces wait in memory."""
        with subprocess.Popen(["cat", self.csv], stdout=subprocess.PIPE) as feeder:
            words = (UPLOAD, "-", "t", "--format", "csv", "-ow", "true", *MOST_THREADS)
            summary, cost = self._command(*words, stdin=feeder.stdout)
        expect("upload of a pipe", summary["rows"], self._count)
        return cost

    def _command(self, *words: str | Path, stdin: IO[bytes] | None = None) -> tuple[Json, Cost]:
        environment = self._mock.environment() | {"HOME": str(self._settings.scratch), "TZ": "UTC"}
        report = self.path("usage.txt")
        # A child of ours would be charged with our own peak memory.
        timed = ["/usr/bin/time", "--format", "%M", "--output", report]
        command = [*timed, BUILD / "tools/odps-tunnel", *words, "--json"]
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        expect(f"the status after {output}", status, 0)
        summary = json.loads(output.splitlines()[-2])
        peak = int(report.read_text()) / 1024
        return summary, Cost(usage.ru_utime + usage.ru_stime, seconds, peak)


def compare(settings: Settings, shape: str) -> Iterator[Result]:
    wanted = {name: each for name, each in COMPARISONS.items() if name in settings.measures}
    extensions = {extension for extension, _, _ in wanted.values()}
    extensions |= {"csv"} if "file-memory" in settings.measures else set()
    if not extensions:
        return
    with Files(settings, shape, settings.file_bytes) as files:
        costs = {("csv", UPLOAD): files.move(UPLOAD, files.csv)}
        inputs = {"csv": files.csv, "parquet": files.path("in.parquet")}
        if "csv" in extensions:
            costs["csv", DOWNLOAD] = files.move(DOWNLOAD, files.path("out.csv"))
        if "parquet" in extensions:
            costs["parquet", DOWNLOAD] = files.move(DOWNLOAD, inputs["parquet"])
            costs["parquet", UPLOAD] = files.move(UPLOAD, inputs["parquet"])
        if "file-memory" in settings.measures:
            costs["parquet, 8 files", DOWNLOAD] = files.slices()
            costs["csv, piped", UPLOAD] = files.pipe()
        for (extension, direction), cost in costs.items():
            if "file-memory" in settings.measures:
                samples = {OURS: [cost.peak_mebibytes]}
                yield Result("file-memory", MEMORY, f"{shape}.{extension}", direction, samples)
        for name, (extension, client, goal) in wanted.items():
            paths = {UPLOAD: inputs[extension], DOWNLOAD: files.path(f"out.{extension}")}
            for direction in settings.directions:
                result = Result(name, goal, shape, direction)
                for _ in range(min(settings.rounds, MOST_ROUNDS)):
                    result.add(OURS, files.rate(files.move(direction, paths[direction])))
                    if client in settings.clients:
                        cost = files.move_with(client, direction, paths[direction])
                        result.add(client, files.rate(cost))
                yield result


def formats(settings: Settings, shape: str) -> Iterator[Result]:
    goal = Goal("Other formats, on a tenth of the size", UNIT, None)
    with Files(settings, shape, settings.file_bytes // 10) as files:
        files.move(UPLOAD, files.csv)
        for extension in OTHER_FORMATS:
            path = files.path(f"out.{extension}")
            for direction in (DOWNLOAD, UPLOAD):
                samples = {OURS: [files.rate(files.move(direction, path))]}
                yield Result("formats", goal, f"{shape}.{extension}", direction, samples)


def partitions(settings: Settings) -> Iterator[Result]:
    with Files(settings, "lineitem", settings.file_bytes // 4) as files:
        for direction, cost in files.scatter().items():
            shape = f"lineitem, {PARTITIONS:,} partitions"
            yield Result("file-memory", MEMORY, shape, direction, {OURS: [cost.peak_mebibytes]})


def small_file(settings: Settings) -> Iterator[Result]:
    """Whole processes, since a file of 1 KB is mostly their start."""
    goal = Goal("A CSV file of 1 KB, from process start", "CPU ms", 1 / 5, is_ceiling=True)
    with Files(settings, "lineitem", 1000) as files:
        for direction, path in ((UPLOAD, files.csv), (DOWNLOAD, files.path("out.csv"))):
            result = Result("small-file", goal, "lineitem", direction)
            for client in settings.clients * min(settings.rounds, MOST_ROUNDS):
                if client == OURS:
                    result.add(client, files.move(direction, path).cpu_seconds * 1000)
                    continue
                with Driver(client, ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")) as peer:
                    files.move(direction, path, peer)
                    result.add(client, peer.cpu_seconds() * 1000)
            yield result


def run(settings: Settings) -> Iterator[Result]:
    for shape in (shape for shape in SHAPES if shape in settings.shapes):
        yield from compare(settings, shape)
        if "formats" in settings.measures:
            yield from formats(settings, shape)
    if "file-memory" in settings.measures and "lineitem" in settings.shapes:
        yield from partitions(settings)
    if "small-file" in settings.measures:
        yield from small_file(settings)
