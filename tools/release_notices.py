#!/usr/bin/env python3
"""Writes the licences of other people's code that a release contains."""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|unlicense", re.IGNORECASE)
RULE = "=" * 80
HEADER = """\
hornbill contains the packages below. It also contains Rust's standard library (copyright The Rust
Project Contributors), under the same terms as in LICENSE-MIT and LICENSE-APACHE.
"""


def output(*command: str, folder: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, encoding="utf-8")


def crates(target: str, roots: list[str]) -> Iterator[tuple[str, Path]]:
    """A title and the folder of each crate from a registry that is linked into the roots."""
    options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}"]
    tree = output("cargo", "tree", *options, *(f"--package={root}" for root in roots))
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output("cargo", "metadata", "--locked", "--format-version=1")
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], "v" + crate["version"]) in linked:
            title = f"{crate['name']} {crate['version']} ({crate['license'] or 'see below'})"
            yield title, Path(crate["manifest_path"]).parent


def npm_packages(project: Path) -> Iterator[tuple[str, Path]]:
    """The same for the packages that an npm project needs when it runs."""
    for package in json.loads(output("npm", "query", ".prod", folder=project)):
        if package["location"].startswith("node_modules/"):
            title = f"{package['name']} {package['version']} ({package['license']})"
            yield title, Path(package["path"])


def licence_texts(folder: Path) -> list[str]:
    files = sorted(it for it in folder.iterdir() if it.is_file() and LICENCE_FILE.match(it.name))
    texts = [file.read_text(encoding="utf-8").strip() for file in files]
    return texts or ["These packages name their licences but hold no text of them."]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the file to write")
    parser.add_argument("target", help="the Rust target")
    parser.add_argument("crates", nargs="+", help="the workspace's crates that are released")
    parser.add_argument("--npm", type=Path, help="an npm project that is bundled with them")
    arguments = parser.parse_args()

    packages = list(crates(arguments.target, arguments.crates))
    if arguments.npm:
        packages += npm_packages(arguments.npm)
    titles_by_text = defaultdict(list)
    for title, folder in sorted(packages):
        for text in licence_texts(folder):
            titles_by_text[text].append(title)
    sections = [
        "\n".join([RULE, *titles, RULE, text, ""]) for text, titles in titles_by_text.items()
    ]
    arguments.out.write_text("\n".join([HEADER, *sections]), encoding="utf-8")


if __name__ == "__main__":
    main()
