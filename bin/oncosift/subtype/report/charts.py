"""What the subtype figures share: colours and keys."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from oncosift.report.style import PALETTE, shorten
from oncosift.subtype.records import subtype_names

_COLOURS = (*PALETTE, "#882255", "#117733", "#332288")
_LONG_NAME = 10


def subtype_colours(k: int, known: Sequence[str] = ()) -> dict[str, str]:
    return dict(zip(subtype_names(k, known), _COLOURS, strict=False))


def add_key(figure: Figure, colours: Mapping[str, str]) -> None:
    """A legend above the panels, where it covers no data."""
    patches = [Patch(color=colour) for colour in colours.values()]
    figure.legend(
        patches,
        [shorten(name, 20) for name in colours],
        loc="outside upper center",
        ncols=6 if max(map(len, colours)) < _LONG_NAME else 4,
    )


def draw_subtype_strip(axes: Axes, labels: Sequence[int]) -> None:
    """A band above an image, in the colour of each column's subtype."""
    strip = axes.inset_axes((0, 1, 1, 0.035))
    colours = ListedColormap(_COLOURS)
    strip.imshow([labels], cmap=colours, vmin=-0.5, vmax=colours.N - 0.5, aspect="auto", interpolation="none")
    strip.set_axis_off()
