"""What a credential looks like. Each form is a vendor's own, so a match is seldom anything else."""

import re

_TOKENS = (
    *(rb"AKIA[0-9A-Z]{16}", rb"gh[pousr]_\w{30,}", rb"github_pat_\w{30,}", rb"glpat-[\w-]{20,}"),
    *(rb"sk-(?:ant|proj)-[\w-]{20,}", rb"sk-[A-Za-z0-9]{32,}", rb"sk_live_\w{20,}", rb"rk_live_\w{20,}"),
    *(rb"xox[abprs]-[\w-]{20,}", rb"AIza[\w-]{35}"),
)
# A token starts a word. That is tested after its first letter, to which a search can then skip.
CREDENTIAL = re.compile(
    b"|".join([b"-----BEGIN [A-Z ]*PRIVATE KEY", *(rb"%b(?<!\w.)%b" % (it[:1], it[1:]) for it in _TOKENS)])
)


def masked(text: str) -> str:
    """The text with each token cut to the few characters that tell its kind."""
    return re.sub(
        CREDENTIAL.pattern.decode(), lambda it: it[0] if it[0][0] == "-" else f"{it[0][:4]}...", text
    )
