"""C text as a tree whose nodes know what simpler text may stand in their place.

The generator offers only replacements that keep a program valid, so reducing one can bring in
neither undefined behaviour nor a dependence between iterations.
"""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field


@dataclass(eq=False)
class Node:
    parts: list["Text"]
    simpler: list["Text"] = field(default_factory=list)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def or_else(self, *replacements: "Text") -> "Node":
        self.simpler += replacements
        return self


Text = Node | str


def code(template: str, *holes: Text) -> Node:
    """The template, with the holes in place of its dollar signs."""
    first, *rest = template.split("$")
    return Node([first, *(part for pair in zip(holes, rest, strict=True) for part in pair)])


def joined(items: Iterable[Text], separator: str = "\n") -> Node:
    return Node([part for item in items for part in (separator, item)][1:])


def reduce(root: Node, is_still_faulty: Callable[[], bool]) -> None:
    """Simplify the tree in place, outermost nodes first, until no replacement keeps the fault."""
    changed = True
    while changed:
        changed = False
        waiting = deque([root])
        while waiting:
            node = waiting.popleft()
            kept = node.parts
            for replacement in node.simpler:
                node.parts = [replacement]
                if is_still_faulty():
                    node.simpler, changed = [], True
                    break
                node.parts = kept
            waiting.extend(part for part in node.parts if isinstance(part, Node))
