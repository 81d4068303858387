"""From a PDF's coordinates to those of the page turned upright."""

from knowledge.readers.layout.sheet import Box

Corners = tuple[float, float, float, float]  # Left, bottom, right, top; y grows upwards.


class Frame:
    """The page as seen when text that runs `turns` quarter turns anticlockwise is level."""

    def __init__(self, page: Corners, turns: int) -> None:
        self._cos, self._sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[turns]
        self._x = self._y = 0.0
        whole = self.box(*page)
        self._x, self._y = whole.left, whole.top
        self.width, self.height = whole.width, whole.height

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin - self._x, x * self._sin - y * self._cos - self._y

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
