"""What a credential looks like. Each form is a vendor's own, so a match is seldom anything else."""

import re

CREDENTIAL = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    rb"|glpat-[\w-]{20,}|sk-(?:ant|proj)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"
    rb"|[sr]k_live_\w{20,}|xox[abprs]-[\w-]{20,}|AIza[\w-]{35})"
)


def masked(text: str) -> str:
    """The text with each token cut to the few characters that tell its kind."""
    return re.sub(
        CREDENTIAL.pattern.decode(), lambda it: it[0] if it[0][0] == "-" else f"{it[0][:4]}...", text
    )
