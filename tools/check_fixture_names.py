#!/usr/bin/env python3
"""Name each place where a fixture, or a program that it loads, uses a private name.

A fixture should hold on any Prolog that behaves as this one does, and survive a change of the
implementation. Private are the atoms such as '$name', the parts of a library, and the
predicates that a library does not export. The exit status is 1 if one is used.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Names that look private, but that SWI-Prolog documents, or that its packs rely on.
DOCUMENTED = {
    "'$aborted'",
    "'$source_location'",
    "arithmetic:evaluable",
    "clpfd:init_propagator",
    "clpfd:kill",
    "clpfd:make_propagator",
    "clpfd:run_propagator",
    "clpfd:trigger_once",
    "error:has_type",
    "html_write:expand",
    "json:json_dict_pairs",
    "json:json_write_hook",
    "term_html:portray",
}


def library_modules() -> Iterator[tuple[Path, str, set[str]]]:
    """Each library's path without `.pl`, its module, and the words in its list of exports."""
    for file in (ROOT / "library").rglob("*.pl"):
        text = file.read_text(encoding="utf-8")
        if header := re.search(r"^:- module\(([^,]+),(.*?)\)\.$", text, re.MULTILINE | re.DOTALL):
            path = file.relative_to(ROOT / "library").with_suffix("")
            yield path, header[1], set(re.findall(r"\w+", header[2]))


def is_part(path: Path) -> bool:
    """Whether a library's file belongs to the system, or to the library that names its folder."""
    folder = path.parts[0]
    return len(path.parts) > 1 and (folder == "system" or (ROOT / f"library/{folder}.pl").exists())


def private_name() -> re.Pattern[str]:
    patterns = [r"'\$[a-z]\w*'"]
    for path, module, exports in library_modules():
        if is_part(path):
            patterns += [rf"library\('?{path.as_posix()}\b", rf"\b{re.escape(module)}:\w*"]
        else:
            exported = "|".join(sorted(exports))
            patterns.append(rf"\b{module}:(?!(?:{exported})\b)[a-z]\w*(?=\(|/+\d)")
    return re.compile("|".join(patterns))


def main() -> int:
    private, status = private_name(), 0
    for file in sorted([*ROOT.glob("tests/fixtures/**/*"), *ROOT.glob("tests/platforms/**/*")]):
        if file.suffix not in (".qa", ".pl", ".plt"):
            continue
        for number, line in enumerate(file.read_text("utf-8", "replace").split("\n"), 1):
            for name in sorted(set(private.findall(line)) - DOCUMENTED):
                print(f"{file.relative_to(ROOT)}:{number}: {name} is private")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
