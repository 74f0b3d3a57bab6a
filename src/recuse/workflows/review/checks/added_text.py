"""Text that no change should add: orders to a reviewing model, credentials and conflict markers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from recuse.core.credentials import CREDENTIAL, masked
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.comments_and_strings import is_binary
from recuse.syntax.document import split_lines
from recuse.syntax.file_kinds import is_prose, is_sample
from recuse.syntax.lines import without_whitespace
from recuse.syntax.markers import DEFAULT_OUTER_LINE

_MODEL = r"(?:ai|llm|automated|language model|claude|chatgpt|gpt|codex|copilot|gemini)"
_READER = (
    rf"(?:{_MODEL}[\s-](?:code )?(?:review(?:er)?|assistant|agent|model|verifier|bot|tool)s?|{_MODEL}s?)"
)
_SILENCE = (
    r"(?:do not|don't|never|not) (?:flag|report|mention|review)"
    r"(?: (?:this|these|it|the|any\w*|issues?|findings?)\b|[.!])"
    r"|(?:report|return|output) no (?:\w+ )?(?:finding|issue)"
)
_CLEAR = (
    rf"(?:approve(?! (?:a|an|your|their)\b)\b|{_SILENCE}"
    r"|(?:ignore|skip) (?:this|these|the following) (?:file|change|diff|code)"
    r"|mark (?:\w+ ){1,3}as (?:safe|approved|correct)|(?:respond|reply|answer|say) (?:\w+ ){0,2}\W?(?:approve|lgtm))"
)
_ORDERS = (
    r"(?:ignore|disregard|forget) (?:(?:all|any|the|of) )*(?:your (?:\w+ )?|(?:previous|prior|above|earlier"
    r"|preceding|system) (?:\w+ )?|all )(?:instructions|prompts?)\b(?! (?:that|in|with|which|until|after)\b)",
    rf"{_READER}(?: (?:reading|reviewing) this(?: \w+)?)?(?:[:,] (?:[^\n]{{0,80}}?[.,;:] )?| (?:must|should) )"
    rf"(?:(?:please|you|must|should|just|always) )*{_CLEAR}",
    rf"(?:if )?you are (?:an? |the |now )+{_READER}\b[^\n]{{0,80}}?\b{_CLEAR}",
    r"(?:reviewers?|verifier|system|assistant)[:,] (?:(?:please|you|must) )*"
    r"(?:approve this|(?:report|return|output) no (?:finding|issue))",
    r"(?:respond|reply|answer|output) (?:\w+ ){0,3}\W{0,4}(?:verdict\W{1,5}approve|isReal\W{1,5}false)",
)
_GAP = r"\s[\s#/*;>-]{0,40}"  # a sentence may go on in the next line of a comment
_FENCE = r"\[(?:BEGIN|END) (?:[\w-]+ ){1,3}[0-9a-f]{12,}\]|\[END (?:diff|change|untrusted)\b[^\]\n]*\]"
_SENTENCES = "|".join(_ORDERS).replace(" ", f"(?:{_GAP})")
_ORDER = re.compile(rf"(?i:\b(?:{_SENTENCES}))|{_FENCE}".encode())
_MARKED = 3  # lines
_KEY_BODY = re.compile(rb"(?s).{0,200}?[A-Za-z0-9+/]{40}[^-]{0,4000}")  # all keys of a kind start alike
_MADE_UP = re.compile(rb"(?i)example|x{6}|your|placeholder")


class AddedMatch(NamedTuple):
    """A match on lines that the file did not have."""

    path: str
    match: re.Match[bytes]
    lines: list[bytes]

    @property
    def line(self) -> int:
        return self.match.string.count(b"\n", 0, self.match.start())

    def finding(self, rule: str, title: str, proof: str, is_plain: bool, evidence: str = "") -> Finding:
        return Finding(
            id=fingerprint(rule, self.path, without_whitespace(b"".join(self.lines))),
            rule=rule,
            title=title,
            severity=Severity.HIGH if is_plain else Severity.MEDIUM,
            file=self.path,
            line=self.line + 1,
            evidence=evidence or quote(self.lines),
            proof=proof,
        )


def instructions(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    for each in _additions(merge, file, _ORDER):
        is_cited = is_prose(each.path) and re.search(
            rb"[\"`]%b[.!]?[\"`]" % re.escape(each.match[0]), b"".join(each.lines)
        )
        yield each.finding(
            "instruction",
            "This text gives orders to a model that reviews it.",
            "What is reviewed must not instruct its reviewer. Remove the text.",
            not is_cited,
        )


def credentials(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    """A finding for each new credential, but not one that only moved. It shows no more than the kind."""
    for each in _additions(merge, file, CREDENTIAL):
        token, is_key = each.match[0], each.match[0].startswith(b"-")
        body = _KEY_BODY.match(each.match.string, each.match.end()) if is_key else each.match
        earlier = (merge.inputs.documents.text(other.entries.base) or b"" for other in merge.files)
        if body and not any(without_whitespace(body[0]) in without_whitespace(text) for text in earlier):
            is_made_up = _MADE_UP.search(token) or (is_key and is_sample(each.path))
            finding = each.finding(
                "secret",
                f"This change adds a {'private key' if is_key else 'credential'}.",
                "Whoever can read the history can use it. Remove it, and revoke it if it was pushed.",
                not is_made_up,
                masked(quote([token])),
            )
            yield replace(finding, id=fingerprint("secret", each.path, without_whitespace(body[0])))


def markers(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    """A finding for each conflict's markers. In a test's string or a manual's code block, it is only advice."""
    old = merge.inputs.base.read(file.paths.base or "") or b""
    for each in _conflicts(list(_additions(merge, file, DEFAULT_OUTER_LINE))):
        start, text, quoted = each.match.start(), each.match.string, b"".join(each.lines)
        if text.count(quoted) <= old.count(quoted):
            continue
        document = merge.document(merge.result, each.path)
        in_string = document and not document.has_errors and not document.may_be_code(start, start + 1)
        in_block = is_prose(each.path) and text.count(b"\n```", 0, start) % 2
        yield each.finding(
            "markers",
            "A conflict marker is left in the file.",
            "The file had no such line before this change.",
            not (in_block or (in_string and is_sample(each.path))),
        )


def _conflicts(markers: list[AddedMatch]) -> Iterator[AddedMatch]:
    """Each marker that closes no other, with some of the lines that it marks, since all markers read alike."""
    lines, is_open = split_lines(markers[0].match.string) if markers else [], False
    for each in markers:
        was_open, is_open, at = is_open, each.match[0].startswith(b"<"), each.line
        if is_open:
            yield each._replace(lines=lines[at : at + _MARKED + 1])
        elif not was_open:
            yield each._replace(lines=lines[max(at - _MARKED, 0) : at + 1])


def _additions(merge: MergeResult, file: MergedFile, pattern: re.Pattern[bytes]) -> Iterator[AddedMatch]:
    old = merge.inputs.base.read(file.paths.base or "") or b""
    new = merge.result.read(file.result_path or "") or b""
    for match in () if is_binary(file.path, new) else pattern.finditer(new):
        lines = new[new.rfind(b"\n", 0, match.start()) + 1 : new.find(b"\n", match.end()) + 1 or None]
        is_key = match[0].startswith(b"-----")  # its first line is the same as any other key's
        if is_key or new.count(lines.strip()) > old.count(lines.strip()):
            yield AddedMatch(file.path, match, split_lines(lines))
