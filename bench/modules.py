"""Whole modules from Maven, each with its developers' tests, as suitelab and PIT take them."""

import shutil
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from peers import JAVA_FOR_PIT, PIT, PIT_FOR_JUNIT_5, Matrix, key_of, path, read_matrix, tool
from workshop import BINARY, WORK, artifact, run

MOCKITO = [
    "org.mockito:mockito-core:4.11.0",
    "net.bytebuddy:byte-buddy:1.12.19",
    "net.bytebuddy:byte-buddy-agent:1.12.19",
    "org.objenesis:objenesis:3.3",
]
Statuses = dict[tuple[str, ...], str]
DETECTED = ("KILLED", "TIMED_OUT", "MEMORY_ERROR")
UNEXPLAINED = "no known cause"
IN_AN_INITIALISER = "the test class's initialiser runs it, before PIT has put the mutant in"
# Kills that PIT misses even with a JVM for each mutant, by class and method. Each was traced in the tests' source.
MISSED_BY_PIT = {
    ("DefaultParser", "parse"): "rows of a parameterised test share an object, and PIT runs each row alone",
    ("ISINValidator", "getInstance"): IN_AN_INITIALISER,
    ("ISSNValidator", "getInstance"): IN_AN_INITIALISER,
}
NUMBERS = "org.apache.commons:commons-numbers-core:1.1"


@dataclass
class Module:
    coordinates: str
    package: str
    dependencies: list[str]
    is_junit5: bool = False

    @property
    def name(self) -> str:
        return "-".join(self.coordinates.split(":")[1:])

    @property
    def folder(self) -> Path:
        return WORK / "modules" / self.name

    @property
    def libraries(self) -> list[Path]:
        return [self.folder / "classes", *map(artifact, self.dependencies)]

    def unpack(self) -> None:
        """As a build leaves it: a folder of classes, and the tests with their resources."""
        # So that no download is timed.
        for coordinates in (*self.dependencies, *PIT, PIT_FOR_JUNIT_5):
            artifact(coordinates)
        if self.folder.exists():
            return
        with zipfile.ZipFile(artifact(self.coordinates)) as jar:
            jar.extractall(self.folder / "classes", [name for name in jar.namelist() if "module-info" not in name])
        self.unpack_sources("test-sources", self.folder / "src" / "test")

    def unpack_sources(self, classifier: str, folder: Path) -> None:
        with zipfile.ZipFile(artifact(f"{self.coordinates}:jar:{classifier}")) as jar:
            for name in jar.namelist():
                jar.extract(name, folder / ("java" if name.endswith(".java") else "resources"))

    def mutate(self, *options: str, jobs: int = 1) -> str:
        tests = self.folder / "src" / "test"
        surroundings = "--classpath", path(*self.libraries), "--working-folder", self.folder
        return run(BINARY, "mutate", tests, *surroundings, "--jobs", str(jobs), "--format", "csv", *options)

    def our_matrix(self, *options: str, jobs: int = 1) -> Matrix:
        return read_matrix(self.mutate("--matrix", *options, jobs=jobs))

    def pit(self, *options: str, targets: str | None = None) -> Statuses:
        """Compiles the tests, and has PIT compute the full matrix."""
        classes, report = self.folder.with_name("test-classes"), WORK / "pit" / self.name
        for folder in (classes, report):
            shutil.rmtree(folder, ignore_errors=True)
        classes.mkdir()
        junit = [tool("junit-4"), tool("hamcrest"), *[tool("junit-platform")] * self.is_junit5]
        class_path = [classes, self.folder / "src" / "test" / "resources", *self.libraries, *junit]
        sources = (self.folder / "src").rglob("*.java")
        run(
            JAVA_FOR_PIT.with_name("javac"),
            "-nowarn",
            "-encoding",
            "UTF-8",
            "-cp",
            path(*class_path),
            "-d",
            classes,
            *sources,
        )
        (WORK / "cp.txt").write_text("\n".join(map(str, class_path)))
        plugin = [artifact(PIT_FOR_JUNIT_5)] * self.is_junit5
        everything = f"{self.package}.*"
        run(
            *(JAVA_FOR_PIT, "-cp", path(*map(artifact, PIT), *plugin, *junit[:2])),
            *("org.pitest.mutationtest.commandline.MutationCoverageReport", "--reportDir", report),
            *("--sourceDirs", ".", "--classPathFile", WORK / "cp.txt", "--includeLaunchClasspath", "false"),
            *("--mutableCodePaths", self.libraries[0], "--targetClasses", targets or everything),
            *("--targetTests", everything, *options),
            # PIT needs JDK 11, and some tests expect the date formats of JDK 8, on which we run them.
            *("--jvmArgs", "-Djava.locale.providers=COMPAT"),
            *("--outputFormats", "XML", "--skipFailingTests", "true", "--fullMutationMatrix", "true"),
            folder=self.folder,
        )
        mutants = ElementTree.parse(report / "mutations.xml").iter("mutation")
        return {key_of(node): node.get("status", "") for node in mutants}


# It keeps its validators and tables in static fields.
VALIDATOR = Module(
    "commons-validator:commons-validator:1.7",
    "org.apache.commons.validator",
    [
        "commons-beanutils:commons-beanutils:1.9.4",
        "commons-digester:commons-digester:2.1",
        "commons-logging:commons-logging:1.2",
        "commons-collections:commons-collections:3.2.2",
        "org.apache.commons:commons-csv:1.6",
        "org.bitstrings.test:junit-clptr:1.2.2",
    ],
)
# They were chosen before the engine was tuned, and each has shaped it since.
ALL = [
    Module("commons-cli:commons-cli:1.4", "org.apache.commons.cli", []),
    VALIDATOR,
    Module("commons-cli:commons-cli:1.9.0", "org.apache.commons.cli", ["commons-io:commons-io:2.16.1", *MOCKITO], True),
    Module(
        "org.apache.commons:commons-numbers-fraction:1.1",
        "org.apache.commons.numbers.fraction",
        [NUMBERS, f"{NUMBERS}:jar:tests"],
        True,
    ),
    Module(
        "commons-dbutils:commons-dbutils:1.7",
        "org.apache.commons.dbutils",
        ["org.mockito:mockito-core:1.10.19", "org.objenesis:objenesis:2.1", "org.hamcrest:hamcrest-all:1.3"],
    ),
    Module(
        "org.apache.commons:commons-numbers-complex:1.1",
        "org.apache.commons.numbers.complex",
        [
            NUMBERS,
            f"{NUMBERS}:jar:tests",
            *(f"org.apache.commons:commons-rng-{part}:1.5" for part in ("client-api", "core", "simple")),
        ],
        True,
    ),
]


def report_differences_from_pit(module: Module, ours: Matrix, statuses: Statuses) -> int:
    """Compares whether each mutant is detected. Prints the differences by cause, and returns how many have none."""
    causes: Counter[str] = Counter()
    in_own_jvms = cache(lambda target: module.pit("--mutationUnitSize", "1", targets=target))
    for key in sorted({*ours, *statuses}):
        outcomes, status = set(ours.get(key, {}).values()), statuses.get(key)
        is_detected = bool(outcomes & {"killed", "timed_out"})
        if key in ours and status and is_detected == (status in DETECTED):
            continue
        cause = cause_of_difference(in_own_jvms, key, key in ours, is_detected, status)
        causes[cause] += 1
        if cause == UNEXPLAINED:
            print(f"  {key}: ours {sorted(outcomes)}, PIT's {status}")
    for cause, count in causes.items():
        print(f"  {count} differ from PIT: {cause}", flush=True)
    return causes[UNEXPLAINED]


def cause_of_difference(
    in_own_jvms: Callable[[str], Statuses], key: tuple[str, ...], is_ours: bool, is_detected: bool, status: str | None
) -> str:
    if status is None and key[1].startswith("lambda$"):
        return "a lambda that an initialiser stores"
    if not is_ours and "Return" in key[3]:
        return "a return that PIT mutates to itself"
    if is_ours and status and is_detected == (in_own_jvms(key[0])[key] in DETECTED):
        return "state that an earlier mutant left in PIT's JVM; with a JVM for each mutant, PIT agrees"
    if is_detected and status == "SURVIVED":
        return MISSED_BY_PIT.get((key[0].rpartition(".")[2], key[1]), UNEXPLAINED)
    return UNEXPLAINED
