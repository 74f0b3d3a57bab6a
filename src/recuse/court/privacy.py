"""Which code never reaches a model, and which a model never settles."""

import re
from collections.abc import Iterable

from recuse.core.config import FILE, Config
from recuse.core.globs import matches

_SECRET_PATHS = (
    *(".env", ".env.*", "*.env", ".envrc", "!.env.example", "!.env.sample", "!.env.template"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.tfstate", "*.tfvars"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".ssh/", ".aws/", ".gnupg/", "kubeconfig"),
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
    *("secret", "secrets", "credentials", "secret.*", "secrets.*", "credentials.*", "*.secret", "*.secrets"),
)
_SECRET_TEXT = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    rb"|glpat-[\w-]{20,}|sk-(?:ant|proj)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"
    rb"|[sr]k_live_\w{20,}|xox[abprs]-[\w-]{20,}|AIza[\w-]{35})"
)

_SENSITIVE_PATHS = (
    ".github/workflows/",
    ".github/actions/",
    ".gitlab-ci.yml",
    "CODEOWNERS",
    ".gitattributes",
    FILE,
)
_SENSITIVE_WORD = re.compile(
    r"o?auth[nz2]?|oauth2|authentic\w+|authori[sz]\w+|security|crypt|crypto\w*|(en|de)crypt\w*|ciphers?"
    r"|passwords?|passwd|credentials?|secrets?|permissions?|acls?|rbac|login|jwt|saml|sso|csrf|tls|ssl|sudoers"
)


def is_secret(path: str, config: Config, texts: Iterable[bytes] = ()) -> bool:
    is_listed = matches(path.lower(), _SECRET_PATHS) or matches(path, config.fork.secret)
    return is_listed or any(map(_SECRET_TEXT.search, texts))


def without_secrets(text: str) -> str:
    """For background, such as a commit message: it is left out whole if it holds a credential."""
    return "" if _SECRET_TEXT.search(text.encode(errors="replace")) else text


def is_sensitive(path: str, config: Config) -> bool:
    """By whole words of the path: `auth` and `LoginForm` count, and `author` does not."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", path)
    return (
        matches(path, _SENSITIVE_PATHS)
        or matches(path, config.fork.sensitive)
        or any(_SENSITIVE_WORD.fullmatch(word.lower()) for word in words)
    )
