"""Rank the findings that are not the ledger's, and give one cause to those that one answer closes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from posixpath import dirname

from recuse.core.config import Config
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.findings import GENERATED, SIDING_RULES, Finding, fingerprint
from recuse.core.globs import matches
from recuse.core.sides import Side
from recuse.ledger.causes import Odds
from recuse.syntax.file_kinds import GENERATED_NAME, is_lock_file, is_translation
from recuse.syntax.tokens import WORD

_RISKS = {  # among the ledger's, which `Odds` lists
    **dict.fromkeys(("syntax", "duplicate", "interface", "reference", "cycle", "order", "gate"), 650),
    **dict.fromkeys(("shadow", "version", "protected", "reverted", "clash"), 620),
    **dict.fromkeys(("stranded", "attribute", "unchecked"), 450),
}
_ABOUT_TEXT = ("lost", "resurrected", "elided", "foreign", "doubled", "duplicate")


def with_causes(findings: Sequence[Finding], conflicts: Sequence[Conflict], config: Config) -> list[Finding]:
    """The findings with their risks, and with the causes of generated files and of like suggestions."""
    by_id = {conflict.id: conflict for conflict in conflicts}

    def with_cause(finding: Finding) -> Finding:
        path, conflict = finding.file, by_id.get(finding.id)
        is_generated = (
            is_lock_file(path)
            or GENERATED_NAME.search(path)
            or any(matches(path, each.paths) for each in config.generated)
        )
        labels = tuple(dict.fromkeys((*finding.labels, GENERATED)))
        if conflict and (suggestion := conflict.suggestion):
            if is_generated and conflict.region:
                return replace(finding, cause=fingerprint(GENERATED, path, "conflicts"), labels=labels)
            return replace(finding, cause=suggestion.cause or _of_suggestion(conflict, suggestion))
        if is_generated and finding.rule in _ABOUT_TEXT:
            return replace(
                finding, cause=fingerprint(GENERATED, path), labels=labels, risk=int(Odds.NOT_CODE)
            )
        return replace(finding, risk=finding.risk or _RISKS.get(finding.rule, 0))

    return list(map(with_cause, findings))


def _of_suggestion(conflict: Conflict, suggestion: Resolution) -> str:
    """The cause of a conflict: the rule, the commit that the suggestion follows, and what it drops or adds.

    A deletion is one cause whatever it overrides of their edits, but ours are asked about commit by commit.
    """
    ways = {side: conflict.take(side) for side in Side}
    is_ours = (suggestion.text, suggestion.entries) == (ways[Side.OURS].text, ways[Side.OURS].entries)
    followed = Side.OURS if is_ours else Side.THEIRS
    commits = {side: [it.oid for it in conflict.finding.commits if it.side is side] for side in Side}
    if not_taken := _commit_not_taken(conflict, suggestion, commits):
        return not_taken
    if not commits[followed]:
        return ""
    if suggestion.rule == "deleted":
        change = [] if is_ours else commits[Side.OURS]
    elif conflict.region:
        change = [conflict.finding.title, suggestion.reason, repr(_deviation(conflict, suggestion))]
    elif suggestion.rule == "moved" and not suggestion.patches:  # a new file follows its directory
        change = [suggestion.reason]
    else:
        return ""
    return fingerprint("suggestion", suggestion.rule, *commits[followed], "", *change)


def _commit_not_taken(conflict: Conflict, suggestion: Resolution, commits: dict[Side, list[str]]) -> str:
    """The cause of suggestions that leave out one commit on the same grounds. Empty for any other suggestion."""
    if not (region := conflict.region) or suggestion.rule not in SIDING_RULES:
        return ""
    lines = region.map(_lines)
    dropped = [side for side in Side if lines[side] - lines.base - _lines(suggestion.text)]
    if len(dropped) != 1 or not commits[side := dropped[0]]:
        return ""
    grounds = {
        "memory": [conflict.path],  # what people chose in this file
        "keys": [dirname(conflict.path), suggestion.reason] if is_translation(conflict.path) else [],
        "overtaken": commits[side.other] and [*commits[side.other], suggestion.reason],
    }.get(suggestion.rule)
    return fingerprint("not taken", suggestion.rule, *commits[side], "", *grounds) if grounds else ""


def _lines(text: bytes) -> set[bytes]:
    return {line.strip().rstrip(b",") for line in text.splitlines()}


def _deviation(conflict: Conflict, suggestion: Resolution) -> list[tuple[bytes, int]]:
    """How many more or fewer of each token the suggestion has than both sides' edits together would leave."""
    base, ours, theirs = conflict.region or (b"", b"", b"")
    count = _tokens(suggestion.text, base, *(patch.new for patch in suggestion.patches))
    count.subtract(_tokens(ours, theirs, *(patch.old for patch in suggestion.patches)))
    return sorted((token, number) for token, number in count.items() if number)


def _tokens(*texts: bytes) -> Counter[bytes]:
    """Words, and all other characters but white space."""
    text = b" ".join(texts)
    return Counter([*WORD.findall(text), *(bytes([each]) for each in b"".join(WORD.sub(b"", text).split()))])
