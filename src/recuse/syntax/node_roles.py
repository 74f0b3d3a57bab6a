"""The node types of one grammar that play a part which the code for all languages looks for."""

from typing import NamedTuple

from recuse.syntax.node_paths import NO_TYPES, NodeTypes

BLOCK = NodeTypes("block")


class NodeRoles(NamedTuple):
    """Names that many grammars share, such as `comment` and `array`, need not be given."""

    blocks: NodeTypes = BLOCK  # hold statements
    namespaces: NodeTypes = NO_TYPES  # what their body defines is still at the top of the file
    exports: NodeTypes = NO_TYPES  # are called statements, but hold a declaration

    decorators: NodeTypes = NO_TYPES  # and annotations; they may register what they stand before
    hints: NodeTypes = NO_TYPES  # stand there too, but only the compiler reads them

    sequences: NodeTypes = NO_TYPES  # lists whose items go by position, besides arrays
    type_lists: NodeTypes = NO_TYPES  # lists of types, in which two sides may each add one
    without_commas: NodeTypes = NO_TYPES  # lists that have none, besides blocks, bodies and declaration lists
    markup: NodeTypes = NO_TYPES  # tags within code, and their parts. They define no name

    declaring: NodeTypes = NO_TYPES  # each name directly in one is defined there, as in a list of parameters
    targets: NodeTypes = NO_TYPES  # the same, where it is the left side of an assignment
    pointers: NodeTypes = NO_TYPES  # the part of a declaration that makes its name a pointer
