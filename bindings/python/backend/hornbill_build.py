"""The build backend: maturin's, with the `hornbill` command added to the wheel.

The command is the real executable, not a script that starts Python, so it starts as fast and treats
signals as it does anywhere. maturin cannot build both an executable and an extension for one wheel,
but it packs a data folder, whose `scripts` pip installs beside `python`.

Two settings may be given with pip's `--config-settings`, each an absolute path:

    command    an executable to pack, in place of building one
    notices    a file to install with the licences
"""

import argparse
import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None

# maturin looks for a folder that is named after the extension module.
DATA = Path("hornbill._native.data")

if not shutil.which("cargo"):
    raise SystemExit(
        "Building hornbill needs Rust, and `cargo` was not found: see https://rustup.rs"
    )

build_sdist = maturin.build_sdist
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with data_folder(config_settings or {}):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with data_folder(config_settings or {}):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


@contextmanager
def data_folder(settings: Mapping[str, Any]) -> Iterator[None]:
    command = Path(settings.get("command") or build_command(settings))
    root = Path(cargo("locate-project", "--workspace", "--message-format=plain").strip()).parent
    licences = list(root.glob("LICENSE-*"))
    if "notices" in settings:
        licences.append(Path(settings["notices"]))
    scripts, documents = DATA / "scripts", DATA / "data/share/doc/hornbill"
    shutil.rmtree(DATA, ignore_errors=True)
    try:
        scripts.mkdir(parents=True)
        documents.mkdir(parents=True)
        shutil.copy(command, scripts / ("hornbill" + command.suffix))
        for licence in licences:
            shutil.copy(licence, documents)
        yield
    finally:
        shutil.rmtree(DATA)


def build_command(settings: Mapping[str, Any]) -> str:
    """Builds the executable for the extension's target and profile, and gives its path."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    chosen, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    options = [f"--{name}={value}" for name, value in vars(chosen).items() if value]
    options.append("--message-format=json-render-diagnostics")
    output = cargo("build", "--package=hornbill", "--bin=hornbill", *options)
    messages = map(json.loads, output.splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments], encoding="utf-8")
