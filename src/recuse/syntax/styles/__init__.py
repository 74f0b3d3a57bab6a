"""The habits of formatters that a merge can break. Each language lists its own in `Language.styles`."""

from collections.abc import Callable

from tree_sitter import Node

Style = Callable[[list[bytes], Node], list[bytes]]
"""From lines and their syntax tree to those lines with one habit of a formatter. It changes no meaning."""
