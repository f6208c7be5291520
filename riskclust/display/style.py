"""The colors and markers that plots and sketches share."""

INK = "#222222"
GRAY = "#6B6B6B"
GRID = "#E4E4E4"
ARROW_COLOR = "#A84300"  # for biplots: the palette's orange, darkened for text

# Okabe and Ito's colors, then four of Paul Tol's: both sets are made for colorblind readers.
COLORS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#999933", "#882255", "#117733"),
)
# One fewer than the colors, so that a (color, marker) pair repeats only after 90 clusters.
MARKERS = "os^DvP<>p"

SVG_FONTS = "'DejaVu Sans', Verdana, sans-serif"
"""matplotlib's default font, then fallbacks of similar width."""

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def color(k: int) -> str:
    """Return the color of a cluster or series.

    Parameters
    ----------
    k : int
        The 0-based index. Colors repeat after 10.

    Returns
    -------
    str
        A hexadecimal RGB color.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.color(0)
    '#0072B2'
    """
    return COLORS[k % len(COLORS)]


def marker(k: int) -> str:
    """Return the marker of a cluster or series.

    Parameters
    ----------
    k : int
        The 0-based index. Markers repeat after 9.

    Returns
    -------
    str
        A matplotlib marker code.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.marker(1)
    's'
    """
    return MARKERS[k % len(MARKERS)]


def format_center_name(k: int) -> str:
    return f"c{k + 1}".translate(_SUBSCRIPTS)


def format_number(value: float) -> str:
    """Format `value` to four significant figures, or as an integer from a magnitude of 1,000."""
    number = float(value)
    text = f"{number:,.0f}" if abs(number) >= 1000 else f"{number:z.4g}"
    return text.replace("-", "−")
