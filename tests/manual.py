"""Checks the manual's links, or runs the commands of its guided pages.

    python3 tests/manual.py links
    python3 tests/manual.py run LAUNCHER PAGE...

Each page's `sh` blocks run in order, in one shell, in a temporary folder with a copy of examples/.
A comment on the line before a block, which readers do not see, changes that:

    <!-- needs: gpu -->     The block is skipped. The words say why.
    <!-- status: 0 4 -->    Its commands may exit with any of these, rather than only with 0.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
PAGE_TIMEOUT_S = 600

FENCE = re.compile(
    r"^(?:<!-- *(?P<mark>\w+): *(?P<words>.*?) *-->\n)?"
    r"(?P<indent> *)```(?P<language>\w*)\n(?P<text>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)

SHELL_START = r"""
set -o pipefail -o errtrace
check() {
  [[ " $expected " == *" $1 "* ]] || { echo "exit status $1 from: $2" >&2; exit 1; }
}
trap 'check $? "$BASH_COMMAND"' ERR
"""


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def broken_links(page: Path) -> list[str]:
    problems = []
    for link in re.findall(r"\]\(([^)\s]+)", prose_of(page)):
        if "://" in link:
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            problems.append(f"{page.relative_to(ROOT)}: broken link to {link}")
    return problems


def shell_blocks(page: Path) -> list[str]:
    """The blocks that are to run, each with the exit statuses that it may have."""
    blocks = []
    for block in FENCE.finditer(page.read_text(encoding="utf-8")):
        if block["language"] == "sh" and block["mark"] != "needs":
            expected = block["words"] if block["mark"] == "status" else "0"
            blocks.append(f"expected='{expected}'\n{block['text']}")
    return blocks


def run_page(page: Path, launcher: Path) -> list[str]:
    blocks = shell_blocks(page)
    if not blocks:
        return [f"{page}: it has no command that can run here"]
    with tempfile.TemporaryDirectory(prefix="cotenant-manual-") as name:
        folder = Path(name)
        shutil.copytree(ROOT / "examples", folder / "examples")
        (folder / "build").mkdir()
        (folder / "build/launcher").symlink_to(launcher.resolve())
        (folder / "page.sh").write_text(SHELL_START + "".join(blocks) + "exit 0\n", "utf-8")
        shell = subprocess.Popen(
            ["bash", "--verbose", "page.sh"],
            cwd=folder,
            env={**os.environ, "PATH": f"{folder}/build:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            status = shell.wait(PAGE_TIMEOUT_S)
        finally:
            # A page that fails may leave its servers running.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
    return [f"{page}: a command failed"] if status else []


def main() -> int:
    parser = argparse.ArgumentParser()
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("links")
    run = checks.add_parser("run")
    run.add_argument("launcher", type=Path)
    run.add_argument("pages", type=Path, nargs="+")
    options = parser.parse_args()

    if options.check == "links":
        pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
        problems = [each for page in pages for each in broken_links(page)]
    else:
        problems = [each for page in options.pages for each in run_page(page, options.launcher)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
