"""Checks the links of the README, the changelog and the manual, and the table that they share."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
INDEX = ROOT / "docs/README.md"
PLATFORMS = ROOT / "docs/reference/platforms.md"


def prose(page):
    """The page without its blocks of code."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    found = set()
    for title in re.findall(r"^#+ (.*)", prose(page), re.M):
        anchor = base = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{base}-{repeats}"
        found.add(anchor)
    return found


def links(page):
    """Each relative link, with the file and the anchor that it names."""
    for link in re.findall(r"]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def faults():
    manual = sorted(ROOT.glob("docs/**/*.md"))
    for page in [README, ROOT / "CHANGELOG.md", *manual]:
        for link, file, anchor in links(page):
            if not file.exists():
                yield f"{page.relative_to(ROOT)}: {link}: there is no such file"
            elif anchor and (file.suffix != ".md" or anchor not in anchors(file)):
                yield f"{page.relative_to(ROOT)}: {link}: there is no such heading"

    listed = {file for _, file, _ in links(INDEX)} | {INDEX}
    for page in manual:
        if page not in listed:
            yield f"{INDEX.relative_to(ROOT)} does not list {page.relative_to(ROOT)}"

    table = re.search(r"(^\|.*\n)+", prose(PLATFORMS), re.M).group()
    if f"\n\n{table}\n" not in prose(README):
        yield f"README.md does not repeat the table of {PLATFORMS.relative_to(ROOT)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
