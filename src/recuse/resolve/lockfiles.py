"""A lockfile is one question: its open regions become one, and the command that writes it is offered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from posixpath import basename

from recuse.core.config import Config
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.findings import GENERATED, fingerprint
from recuse.core.globs import matches
from recuse.core.sides import Side, Versions
from recuse.git.trees import Tree
from recuse.syntax.file_kinds import is_lock_file

_COMMITS = 3  # of each side, that the finding names
_NPM = "npm install --package-lock-only --ignore-scripts --no-audit"
_YARN_BERRY = "yarn install --mode=update-lockfile"
_COMMANDS = {  # each keeps the locked versions where it can, and runs no install script if it has a flag for that
    "package-lock.json": _NPM,
    "npm-shrinkwrap.json": _NPM,
    "yarn.lock": "yarn install --ignore-scripts",
    "pnpm-lock.yaml": "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    "bun.lock": "bun install --lockfile-only --ignore-scripts",
    "Cargo.lock": "cargo update --workspace",
    "go.sum": "go mod tidy",
    "poetry.lock": "poetry lock",
    "uv.lock": "uv lock --no-build",
    "pdm.lock": "pdm lock --update-reuse --skip=:all",
    "Pipfile.lock": "pipenv lock",
    "Gemfile.lock": "bundle lock",
    "gems.locked": "bundle lock",
    "composer.lock": "composer update --minimal-changes --no-install --no-scripts --no-plugins",
}


def one_per_lockfile(tree: Tree, conflicts: Sequence[Conflict], config: Config) -> list[Conflict]:
    """The conflicts, with one for all the regions of each lockfile."""
    regions: dict[str, list[Conflict]] = defaultdict(list)
    others = []
    for conflict in conflicts:
        if conflict.region and is_lock_file(conflict.path):
            regions[conflict.path].append(conflict)
        else:
            others.append(conflict)
    for path, own in regions.items():
        text = tree.read(path) or b""
        is_configured = any(matches(path, each.paths) for each in config.generated)
        others.append(_offering(_joined(text, own), "" if is_configured else _usual_command(path, text)))
    return sorted(others, key=lambda conflict: conflict.path)


def _usual_command(path: str, text: bytes) -> str:
    """The command that makes the lockfile again in its own folder. Empty if none is known."""
    is_berry = basename(path) == "yarn.lock" and b"\n__metadata:" in text
    return _YARN_BERRY if is_berry else _COMMANDS.get(basename(path), "")


def _offering(conflict: Conflict, command: str) -> Conflict:
    offer = f" The choice `regenerate` makes the file again, with `{command}`." if command else ""
    finding = replace(conflict.finding, proof=conflict.finding.proof + offer, labels=(GENERATED,))
    return replace(conflict, finding=finding, command=command)


def _joined(text: bytes, regions: list[Conflict]) -> Conflict:
    """One region from the first of them to the last. Each version has the merged text between its own parts."""
    if len(regions) == 1:
        return regions[0]
    start = min(text.find(each.marked) for each in regions)
    marked = text[start : max(text.rfind(each.marked) + len(each.marked) for each in regions)]

    def filled(texts: Iterable[bytes]) -> bytes:
        result = marked
        for region, own in zip(regions, texts, strict=True):
            result = result.replace(region.marked, own)
        return result

    versions = Versions(*map(filled, zip(*(each.region for each in regions if each.region), strict=True)))
    answers = [each.suggestion for each in regions if each.suggestion and not each.suggestion.paths]
    suggestion = None
    if len(answers) == len(regions):
        reason = " ".join(dict.fromkeys(each.reason for each in answers))
        suggestion = Resolution("lockfile", reason, filled(each.text for each in answers))
    commits = list(dict.fromkeys(commit for each in regions for commit in each.finding.commits))
    finding = replace(
        regions[0].finding,
        id=fingerprint(*(each.id for each in regions)),
        title=f"Both sides changed this lockfile, in {len(regions):,} places. This is the first.",
        proof="A choice holds for all of them.",
        commits=tuple(each for side in Side for each in [it for it in commits if it.side is side][:_COMMITS]),
        homes=(),
    )
    return Conflict(finding, versions, marked, suggestion=suggestion)
