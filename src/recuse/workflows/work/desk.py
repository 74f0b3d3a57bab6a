"""What models are shown of the repository. They have no tools, so they ask, a bounded number of times."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

from recuse.core.credentials import CREDENTIAL
from recuse.core.docket import UNCHANGED, Ending, Hearing
from recuse.core.findings import fingerprint
from recuse.core.lazy import lazy
from recuse.core.words import at_most
from recuse.court.answers import Reflection
from recuse.court.bench import Bench
from recuse.court.contract import Dossier, Role, prompt_file
from recuse.court.dispute import Dispute
from recuse.court.privacy import is_secret
from recuse.court.work import Submission, WorkPlan
from recuse.git.trees import Tree, grep, patch
from recuse.models.client import Response
from recuse.syntax.diff import diff, follow
from recuse.syntax.document import Document, is_opaque
from recuse.syntax.languages import language_of
from recuse.workflows.work.site import Site
from recuse.workflows.work.state import Work

A = TypeVar("A")

LOOKS = 3  # times that a model may ask for more, before it must answer
_AT_ONCE = 20  # files, or searches
_WHOLE = 24_000  # bytes; of a longer file there is an outline, until lines are asked for
_HEAD = 30  # lines shown with an outline
_ROOM = 240_000  # characters for all files
_LISTED = 1500  # paths
_HITS = 30
_PART = re.compile(r"(.+):(\d{1,9})-(\d{1,9})")
_VALUE = re.compile(r"""[^\s=:"',]{8,}(?=["',\s]*$)""", re.MULTILINE)


def follow_edits(work: Work, old: Tree, new: Tree) -> None:
    """Keep each range of lines that models asked for on the code that it held."""

    def followed(asked: str) -> str:
        if asked in old or not (found := _PART.fullmatch(asked)):
            return asked
        path = found[1]
        before, after = ((tree.read(path) or b"").split(b"\n") for tree in (old, new))
        lines = range(max(int(found[2]), 1) - 1, min(int(found[3]), len(before)))
        if not lines or before == after:
            return asked
        lines = follow(diff(before, after), lines)
        return f"{path}:{lines.start + 1}-{lines.stop}"

    work.reading = list(dict.fromkeys(map(followed, work.reading)))


class Briefing(Bench):
    """A bench that adds the papers of this work to each dossier."""

    def __init__(self, bench: Bench, site: Site, instruction: str, looks: int = LOOKS) -> None:
        super().__init__(bench.client, UNCHANGED)
        self._site, self._work, self._tree, self._looks = site, site.work, site.tree, looks
        work = site.work
        self._papers: dict[str, object] = {
            "instruction": prompt_file(f"work/{instruction}"),
            "operation": work.operation,
            "request": work.request,
            "restated": work.summary,
            "plan": work.tasks if work.size.tier.has_plan else [],
            "reuse": work.reuse,
            "feedback": work.feedback,
            "command": work.test.run,
            "listing": self._listing(),
            "diff": self.discreet(patch(site.base, self._tree))[:_ROOM],
            "draft": work.message,
        }

    def ask(self, role: Role[A], dossier: Dossier, round: int = 1, is_easy: bool = False) -> Response[A]:
        """What a model asks for in its last look is still shown to those after it."""
        while True:
            answer = super().ask(role, self._with_papers(dossier), round, is_easy)
            said = answer.value
            wants_more = isinstance(said, WorkPlan | Submission) and self.fetch(said.read, said.search)
            if not (wants_more and self._looks) or (isinstance(said, Submission) and said.edits):
                return answer
            self._looks -= 1

    def reflect(self, role: Role[Any], dossier: Dossier, exchange: str, round: int) -> Response[Reflection]:
        return super().reflect(role, self._with_papers(dossier), exchange, round)

    def fetch(self, read: Iterable[str], search: Iterable[str] = ()) -> bool:
        """Whether any of it is new."""
        work = self._work
        parts = [each for each in dict.fromkeys(read) if each not in work.reading][:_AT_ONCE]
        words = [each for each in dict.fromkeys(search) if each not in work.searches and each.strip()]
        work.reading += parts
        work.searches = [*work.searches, *filter(str.isprintable, words)][-_AT_ONCE:]
        return bool(parts or words)

    def show_result(self, candidate: Tree, seen: str) -> None:
        """For the judge of a step."""
        self._papers |= {"result": self.discreet(patch(self._tree, candidate)), "seen": self.discreet(seen)}

    def discreet(self, text: str) -> str:
        """Without credentials, and without what a test may have printed of a secret file."""
        for value in self._secret_values:
            text = text.replace(value, "[secret]")
        return CREDENTIAL.sub(b"[secret]", text.encode(errors="replace")).decode()

    def record(self, dispute: Dispute[Any], subject: str) -> None:
        ending = Ending.DISPUTED if dispute.objections else Ending.SETTLED
        why = f"{subject}, after {len(dispute.proposals)} of {self.client.limits.rounds} rounds."
        hearing = Hearing(
            id=fingerprint(self._site.id, str(len(self._work.hearings))),
            file=subject,
            ending=ending if dispute.candidate else Ending.VETOED,
            why=why,
            turns=tuple(dispute.turns),
        )
        self._work.hearings.append(hearing)

    def _with_papers(self, dossier: Dossier) -> Dossier:
        return {**self._papers, "files": self._files(), "hits": self._hits(), "looks": self._looks, **dossier}

    @lazy
    def _secret_paths(self) -> set[str]:
        return {path for path in self._tree if is_secret(path, self._site.config)}

    @lazy
    def _secret_values(self) -> list[str]:
        texts = ((self._tree.read(path) or b"").decode(errors="replace") for path in self._secret_paths)
        values = {value for text in texts for value in _VALUE.findall(text)}
        return sorted(values, key=lambda value: (-len(value), value))

    def _content(self, path: str) -> bytes | None:
        content = self._tree.read(path)
        is_open = content is not None and not is_secret(path, self._site.config, [content])
        return content if is_open and not is_opaque(content or b"") else None

    def _listing(self) -> str:
        """In a large repository, the deepest files give way to their folders."""
        paths = [path.split("/") for path in sorted(self._tree.keys() - self._secret_paths)]
        for depth in range(max(map(len, paths), default=1), 0, -1):
            rows = Counter("/".join(parts[:depth]) + ("/" if parts[depth:] else "") for parts in paths)
            if len(rows) <= _LISTED:
                break
        lines = [f"{row} ({count} files)" if row.endswith("/") else row for row, count in rows.items()]
        return self.discreet("\n".join(lines[:_LISTED]))

    def _files(self) -> list[tuple[str, str]]:
        """Each as a heading and a text. When room runs out, what was asked for last stays."""
        work, room, shown = self._work, _ROOM, []
        edited = sorted(self._site.base.differing(self._tree))
        known = [path for path in (*work.planned_files, *edited) if path in self._tree]
        for heading, text in reversed(dict(map(self._part, [*known, *work.reading])).items()):
            if len(text) > room:
                heading, text = f"{heading} (cut short, for lack of room)", text[:room]
            room -= len(text)
            shown.append((self.discreet(heading), text))
        return shown[::-1]

    def _part(self, asked: str) -> tuple[str, str]:
        found = None if asked in self._tree else _PART.fullmatch(asked)
        path = found[1] if found else asked
        if (content := self._content(path)) is None:
            folder = f"{path.rstrip('/')}/"
            inside = sorted(
                each for each in self._tree.keys() - self._secret_paths if each.startswith(folder)
            )
            return f"{asked} ({'a folder' if inside else 'not available'})", self.discreet("\n".join(inside))
        if len(content) <= _WHOLE:
            return path, content.decode(errors="replace")
        document = Document(content, language_of(path))
        if found:
            part = document.lines[max(int(found[2]), 1) - 1 : int(found[3])]
            return f"{asked} (of {len(document.lines)} lines)", b"".join(part).decode(errors="replace")
        rows = [
            f"{document.line_at(each.start) + 1}-{document.line_at(each.end - 1) + 1} {'.'.join(each.place)}\n"
            for each in document.entities
            if len(each.place) <= (1 if each.place[0].startswith("test") else 2)
        ]
        head = b"".join(document.lines[:_HEAD])[:_WHOLE].decode(errors="replace")
        return (
            f"{path} ({len(document.lines)} lines: its start, and an outline)",
            f"{head}...\n{''.join(rows)}",
        )

    def _hits(self) -> str:
        sections = []
        for word in self._work.searches:
            hits = grep(self._tree, word)
            readable = {path for path in {hit[0] for hit in hits} if self._content(path) is not None}
            rows = [f"{path}:{line}: {text.strip()[:160]}" for path, line, text in hits if path in readable]
            sections.append("\n".join([f"{word}:", *at_most(_HITS, rows or ["nowhere"])]))
        return self.discreet("\n\n".join(sections))
