"""Merge one file for git, with the rules that need nothing but its three versions."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

from recuse.core.sides import Versions
from recuse.git.command import GitError
from recuse.git.driver_options import callers_options, merge_as_git
from recuse.git.merging import merge_files
from recuse.git.repository import Repository

_SECONDS = 10.0


def drive(repo: Repository, files: Versions[Path], path: str, marker_size: int) -> tuple[int, int]:
    """Leave the result in our file, as git expects. Returns how many conflicts were settled, and are open."""
    labels, options = Versions("base", "ours", "theirs"), callers_options(repo)
    style = (options and options.style) or repo.setting("merge.conflictStyle") or "merge"
    strategy = options.strategy if options else []
    plain, count = merge_files(repo, files, labels, marker_size)
    if options and (count or strategy):
        with suppress(GitError, OSError):  # to fail here would leave our version, with no markers
            plain, is_clean = merge_as_git(repo, files.map(Path.read_bytes), strategy, marker_size, style)
            count = 0 if is_clean else count or 1
    if plain is None:  # binary
        return 0, 1
    outcome = [(plain, 0, count)]
    if count and not (options and options.style):  # whoever names a style wants to see the conflict
        _within(_SECONDS, lambda: outcome.append(_resolve(repo, files, path, labels, marker_size)))
    text, settled, left = outcome[-1]
    if not settled or (strategy and left):  # the rules' conflicts take no account of the options
        text, settled, left = outcome[0]
    files.ours.write_bytes(text)
    return settled, left


def _resolve(
    repo: Repository, files: Versions[Path], path: str, labels: Versions[str], size: int
) -> tuple[bytes, int, int]:
    from recuse.resolve.choose import choose
    from recuse.resolve.conflicted_text import ConflictedText
    from recuse.resolve.faults import faults_in
    from recuse.resolve.formatting import choose_in_style
    from recuse.resolve.independence import uses_what_is_gone
    from recuse.syntax import markers
    from recuse.syntax.document import Document, is_opaque
    from recuse.syntax.languages import language_of
    from recuse.syntax.limits import excess

    sources = files.map(Path.read_bytes)
    unique = labels.map(lambda _: secrets.token_hex(16))
    merged, _ = merge_files(repo, files, unique, size, "--diff3")
    language = language_of(path, *sources)
    if merged is None or any(is_opaque(text) or excess(text, language) for text in sources):
        return b"", 0, 0
    text = ConflictedText(path, markers.parse(merged, (unique.ours, unique.theirs), sources)[0], sources)
    style = markers.Style(labels, repo.setting("merge.conflictStyle") or "merge")
    answers = choose_in_style(
        text, sources, lambda each: [it if it and it.reliable else None for it in choose(each)]
    )
    fillings = [
        answer.text if answer else markers.render(region.texts, style, size)
        for region, answer in zip(text.regions, answers, strict=True)
    ]
    merged = text.filled(fillings)[0]
    for patch in (patch for answer in answers if answer for patch in answer.patches):
        merged = merged.replace(patch.old, patch.new)
    if answers and None not in answers:  # no check of the tree follows, and nobody will look at the file
        result = Document(merged, language)
        if uses_what_is_gone(text) or any(faults_in(path, text.regions[0].sources, result, ())):
            return b"", 0, 0
    return merged, len(answers) - answers.count(None), answers.count(None)


def _within(seconds: float, work: Callable[[], object]) -> None:
    """Work that fails or takes too long is given up, and git's own conflict stands."""

    def attempt() -> None:
        with suppress(Exception):
            work()

    thread = Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
