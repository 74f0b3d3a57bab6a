"""The node types in a language's lists of parameters and of arguments."""

from typing import NamedTuple

from recuse.syntax.node_paths import NO_TYPES, NONE, NodePaths, NodeTypes


class CallRules(NamedTuple):
    """What `signatures` cannot tell by the field names that most grammars share."""

    not_passed: NodeTypes = NO_TYPES  # stand in such a list, but are no item of it
    spreads: NodeTypes = NO_TYPES  # stand for any number of items
    forwards: NodeTypes = NO_TYPES  # those parameters among them that take any keywords too
    open_ended: NodePaths = NONE  # any end, if a list of parameters takes any number more

    named_parameters: NodeTypes = NO_TYPES  # their name is their first child, in no field
    keyword_parameters: NodeTypes = NO_TYPES  # cannot be given by position
    result_lists: NodeTypes = NO_TYPES  # list a function's results as if they were parameters
    single_values: NodePaths = NONE  # a call that must give just one result
    returned: NodePaths = NONE  # a call that must give all the results of the function around it

    labelled: NodeTypes = NO_TYPES  # arguments that may have a keyword, in the field `name` or `key`
    wrappers: NodeTypes = NO_TYPES  # are around each argument
    templates: NodeTypes = NO_TYPES  # stand in place of the list, and give any number of arguments
