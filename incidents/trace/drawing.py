"""Where the graph's boxes and lines go: the report down the left, its sources down the right."""

from dataclasses import dataclass

from incidents.trace.graph import Edge, Graph, Node

BOX_WIDTH, BOX_HEIGHT, ROW = 340, 56, 72
MARGIN, GUTTER, LOOP = 6, 220, 50
RIGHT = MARGIN + BOX_WIDTH + GUTTER


@dataclass(frozen=True)
class Box:
    node: Node
    x: int
    y: int
    links: list[tuple[Node, Edge, Node]]


@dataclass(frozen=True)
class Curve:
    source: Node
    edge: Edge
    target: Node
    path: str


class Drawing:
    width = RIGHT + BOX_WIDTH + LOOP
    box_width, box_height = BOX_WIDTH, BOX_HEIGHT

    def __init__(self, graph: Graph) -> None:
        report = [node for node in graph.nodes if node.kind != "evidence"]
        sources = [node for node in graph.nodes if node.kind == "evidence"]
        self.height = ROW * max(len(report), len(sources))
        nodes = {node.id: node for node in graph.nodes}
        links = [(nodes[edge.source], edge, nodes[edge.target]) for edge in graph.edges]
        self.boxes = [
            Box(node, x, self._top(row, len(column)), [link for link in links if node in link])
            for x, column in ((MARGIN, report), (RIGHT, sources))
            for row, node in enumerate(column)
        ]
        self._box_of = {box.node.id: box for box in self.boxes}
        self.curves = [Curve(*link, self._path(link[1])) for link in links]

    def _top(self, row: int, rows: int) -> int:
        return round((row + 0.5) * self.height / rows - BOX_HEIGHT / 2)

    def _path(self, edge: Edge) -> str:
        source, target = self._box_of[edge.source], self._box_of[edge.target]
        if source.x == target.x:
            start = end = RIGHT + BOX_WIDTH
            bend = start + LOOP
        else:
            start, end = (RIGHT if box.x == RIGHT else RIGHT - GUTTER for box in (source, target))
            bend = RIGHT - GUTTER // 2
        leaves, arrives = self._port(source, edge), self._port(target, edge)
        return f"M{start} {leaves} C{bend} {leaves} {bend} {arrives} {end} {arrives}"

    def _port(self, box: Box, edge: Edge) -> int:
        """A box's lines are spread along its side, in the order of their far ends."""
        edges = sorted(
            (link[1] for link in box.links),
            key=lambda each: self._box_of[each.source].y + self._box_of[each.target].y,
        )
        return box.y + BOX_HEIGHT * (edges.index(edge) + 1) // (len(edges) + 1)
