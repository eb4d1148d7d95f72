"""Times `suitelab mutate` in Maven projects beside PIT's Maven plugin, and checks its second runs against cold ones.

Each side has one job and its default settings, and builds the project itself. Exits 1 if a ratio is too low or a
second run differs.
"""

import argparse
import random
import re
import shutil
import statistics
import sys
from pathlib import Path

import modules
from peers import PIT_FOR_JUNIT_5
from workshop import BINARY, HOME, WORK, Stopwatch, empty_store, run

SEED = 1
COMMITS = 20
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId><artifactId>subject</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>{dependencies}</dependencies>
  <build><plugins>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
    <plugin>
      <groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.30.2</version>
      <configuration>
        <targetClasses>{package}.*</targetClasses><targetTests>{package}.*</targetTests>
        <!-- As suitelab does. Some of Validator's tests expect the formats of JDK 8. -->
        <skipFailingTests>true</skipFailingTests>
      </configuration>
      <dependencies>{plugins}</dependencies>
    </plugin>
  </plugins></build>
</project>
"""
MAVEN = "mvn", "--batch-mode", "--quiet"


def dependency(coordinates: str) -> str:
    parts = zip(("groupId", "artifactId", "version", "type", "classifier"), coordinates.split(":"), strict=False)
    return "<dependency>" + "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts) + "</dependency>"


def as_project(module: modules.Module) -> Path:
    """Its published sources and tests, with a build file that names only its libraries and PIT."""
    folder = WORK / "projects" / module.name
    shutil.rmtree(folder, ignore_errors=True)
    module.unpack_sources("sources", folder / "src" / "main")
    module.unpack_sources("test-sources", folder / "src" / "test")
    junit = "org.junit.jupiter:junit-jupiter:5.10.2" if module.is_junit5 else "junit:junit:4.13.2"
    text = POM.format(
        dependencies="".join(map(dependency, [junit, *module.dependencies])),
        plugins=dependency(PIT_FOR_JUNIT_5) * module.is_junit5,
        package=module.package,
    )
    (folder / "pom.xml").write_text(text)
    return folder


def mutate(project: Path, *options: str) -> str:
    return run(BINARY, "mutate", "--format", "csv", *options, folder=project)


def edit_one_line(project: Path) -> None:
    """Gives one method, drawn by chance, a statement that does nothing."""
    files = sorted((project / "src" / "main").rglob("*.java"))
    method = re.compile(r"^    public [\w<>\[\] ]+ \w+\(.*\) \{$", re.MULTILINE)
    places = [(file, found.end()) for file in files for found in method.finditer(file.read_text())]
    file, place = random.Random(SEED).choice(places)
    text = file.read_text()
    file.write_text(text[:place] + " int edited = 0;" + text[place:])


def bench_projects(chosen: list[modules.Module]) -> bool:
    cold_ratios, second_ratios = [], []
    for module in chosen:
        project = as_project(module)
        ours, theirs, second, build = Stopwatch(), Stopwatch(), Stopwatch(), Stopwatch()
        # So that no download is timed.
        run(*MAVEN, "test-compile", "pitest:mutationCoverage", "-Dpit.dryRun", folder=project)
        mutate(project)
        shutil.rmtree(project / "target")
        with theirs:
            run(*MAVEN, "test-compile", "pitest:mutationCoverage", folder=project)
        shutil.rmtree(project / "target")
        empty_store()
        with ours:
            mutate(project, "--jobs", "1")

        untouched = shutil.copytree(project, project.with_name("untouched"))
        run(*MAVEN, "test-compile", folder=untouched)
        for copy in (project, untouched):
            edit_one_line(copy)
        with second:
            mutate(project, "--jobs", "1")
        with build:
            run(*MAVEN, "test-compile", folder=untouched)
        shutil.rmtree(untouched)

        cold_ratios.append(theirs.seconds / ours.seconds)
        second_ratios.append(second.seconds / build.seconds)
        print(f"{module.name}: {ours.seconds:.1f} s against {theirs.seconds:.1f} s, {cold_ratios[-1]:.1f} times faster")
        print(f"  after an edit: {second.seconds:.1f} s, and {build.seconds:.1f} s for test-compile", flush=True)
    mean = statistics.geometric_mean(cold_ratios)
    print(f"the score of a whole module: {mean:.1f} times faster (target 15)")
    print(f"a second run: up to {max(second_ratios):.1f} times test-compile (target 2)")
    return mean >= 15 and max(second_ratios) <= 2


def compare_with_cold_runs(clone: Path) -> bool:
    """Goes through the last commits that change Java files. It times nothing."""
    project, store, remembered = WORK / "history", HOME / "store", HOME / "remembered-store"
    shutil.rmtree(project, ignore_errors=True)
    run("git", "clone", "--quiet", clone.resolve(), project)
    listed = run("git", "rev-list", "--first-parent", f"--max-count={COMMITS + 1}", "HEAD", "*.java", folder=project)
    first, *commits = reversed(listed.split())
    run("git", "checkout", "--quiet", first, folder=project)
    empty_store()
    mutate(project)
    differing = 0
    for commit in commits:
        run("git", "checkout", "--quiet", commit, folder=project)
        second = mutate(project)
        store.rename(remembered)
        cold = mutate(project)
        shutil.rmtree(store)
        remembered.rename(store)
        differing += second != cold
        outcome = "the same" if second == cold else "DIFFERENT"
        print(f"{commit[:10]}: {len(cold.splitlines()) - 1} mutants, {outcome}", flush=True)
    print(f"{differing} of {len(commits)} second runs differ from cold ones")
    return differing == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    by_name = {module.name: module for module in modules.ALL}
    parser.add_argument("--module", choices=by_name, action="append", help="instead of all six")
    parser.add_argument("--history", type=Path, metavar="CLONE", help="check second runs on this repository instead")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    if arguments.history:
        sys.exit(not compare_with_cold_runs(arguments.history))
    sys.exit(not bench_projects([by_name[name] for name in arguments.module or by_name]))


if __name__ == "__main__":
    main()
