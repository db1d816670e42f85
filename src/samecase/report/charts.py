"""Estimates with their intervals, drawn as SVG. Shape repeats what colour says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from samecase.records.findings import Finding
from samecase.report.wording import VERDICTS, is_against_noise, printable

MOST_ROWS = 60
_LONGEST_LABEL = 60
_STYLES = {
    VERDICTS["differs"]: ("#b8400c", "diamond"),
    VERDICTS["equivalent"]: ("#0a6a9c", "square"),
    VERDICTS["inconclusive"]: ("#30363d", "circle"),
    "edit": ("#0a6a9c", "circle"),
    "placebo": ("#8b949e", "triangle-up"),
    "estimate": ("#30363d", "circle"),
}
_FONT = "Helvetica, Arial, sans-serif"


@dataclass(frozen=True)
class Chart:
    caption: str
    axis: str
    rows: Sequence[tuple[str, Finding]]
    """Each with its label."""
    as_percent: bool = False
    band: tuple[float, float] | None = None
    lines: Sequence[float] = ()
    ticks: Mapping[str, float | None] = field(default_factory=dict)
    """A second value for some rows, by label."""

    @property
    def drawn(self) -> Sequence[tuple[str, Finding]]:
        return self.rows[:MOST_ROWS]

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self._spec(), allowed_base_urls=[])

    def _spec(self) -> dict[str, Any]:
        rows = [
            {
                # The number keeps rows apart whose labels are alike once they are cut short.
                "label": f"{number:02}{_short(label)}",
                "estimate": finding.estimate,
                "low": finding.estimate if finding.low is None else finding.low,
                "high": finding.estimate if finding.high is None else finding.high,
                "tick": self.ticks.get(label),
                "kind": _kind(finding),
            }
            for number, (label, finding) in enumerate(self.drawn)
        ]
        kinds = [kind for kind in _STYLES if any(row["kind"] == kind for row in rows)]
        legend = (
            {"title": None, "orient": "top", "columnPadding": 24} if kinds != ["estimate"] else None
        )

        def styled(part: int) -> dict[str, Any]:
            scale = {"domain": kinds, "range": [_STYLES[kind][part] for kind in kinds]}
            return {"field": "kind", "type": "nominal", "scale": scale, "legend": legend}

        def across(name: str) -> dict[str, Any]:
            axis = {"title": _short(self.axis), "tickCount": 7, "grid": False}
            axis |= {"format": "~%"} if self.as_percent else {}
            return {"field": name, "type": "quantitative", "axis": axis}

        def behind(mark: dict[str, Any], values: list[dict[str, float]]) -> dict[str, Any]:
            ends = {"x": across("low")} | (
                {"x2": {"field": "high"}} if mark["type"] == "rect" else {}
            )
            return {"data": {"values": values}, "mark": mark | {"aria": False}, "encoding": ends}

        labels = {"title": None, "labelExpr": "slice(datum.label, 2)", "labelLimit": 0}
        down = {
            "field": "label",
            "type": "nominal",
            "axis": labels | {"ticks": False, "domain": False},
        }
        band = [{"low": self.band[0], "high": self.band[1]}] if self.band else []
        interval = {"y": down, "x": across("low"), "x2": {"field": "high"}}
        layers = [
            behind({"type": "rect", "color": "#e8ebef"}, band),
            behind({"type": "rule", "color": "#57606a"}, [{"low": 0}]),
            behind(
                {"type": "rule", "color": "#0a6a9c", "strokeDash": [4, 4]},
                [{"low": line} for line in self.lines],
            ),
            {
                "mark": {"type": "rule", "strokeWidth": 2},
                "encoding": interval | {"color": styled(0)},
            },
            {
                "mark": {"type": "tick", "color": "black", "thickness": 2, "size": 14},
                "encoding": {"y": down, "x": across("tick")},
            },
            {
                "mark": {"type": "point", "filled": True, "size": 75, "opacity": 1},
                "encoding": {
                    "y": down,
                    "x": across("estimate"),
                    "color": styled(0),
                    "shape": styled(1),
                },
            },
        ]
        text = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 500, "labelPadding": 6}
        return {
            "data": {"values": rows},
            "layer": layers,
            "width": 480,
            "height": {"step": 22},
            # The reader's font may be wider than the one that the labels were measured in.
            "padding": {
                "left": 8 + max(len(str(row["label"])) for row in rows),
                "right": 12,
                "top": 4,
                "bottom": 6,
            },
            "background": None,
            "config": {"font": _FONT, "view": {"stroke": None}, "axis": text, "legend": text},
        }


def _kind(finding: Finding) -> str:
    if finding.role == "placebo":
        return "placebo"
    if is_against_noise(finding):
        return "edit"
    return "estimate" if finding.family == "descriptive" else VERDICTS[finding.verdict]


def _short(label: str) -> str:
    label = printable(label)
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def over_time(points: Sequence[Mapping[str, Any]], limit: float) -> str:
    """Lines with their intervals as bands. Each point has time, series, value, low and high."""
    import vl_convert

    rows = [
        {**point, "time": 1000 * point["time"], "series": _short(point["series"])}
        for point in points
    ]
    names = list(dict.fromkeys(row["series"] for row in rows))
    legend = {"title": None, "orient": "top", "columnPadding": 24, "columns": 3, "labelLimit": 0}

    def by_series(styles: Sequence[str]) -> dict[str, Any]:
        scale = {"domain": names, "range": styles}
        return {"field": "series", "type": "nominal", "scale": scale, "legend": legend}

    shapes = by_series(["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"])
    shared: dict[str, dict[str, Any]] = {
        "x": {
            "field": "time",
            "type": "temporal",
            "axis": {"title": None, "grid": False, "tickCount": 6, "format": "%b %d"},
        },
        "color": by_series(["#0a6a9c", "#b8400c", "#30363d", "#8a5fbf", "#1a7f37", "#9a6700"]),
    }

    unlisted = shared | {"color": shared["color"] | {"legend": None}}

    def up(name: str) -> dict[str, Any]:
        return {
            "field": name,
            "type": "quantitative",
            "axis": {"title": None, "format": "~%", "tickCount": 5},
        }

    layers = [
        {
            "mark": {"type": "area", "opacity": 0.12},
            "encoding": unlisted | {"y": up("low"), "y2": {"field": "high"}},
        },
        {"mark": "line", "encoding": unlisted | {"y": up("value")}},
        {
            "mark": {"type": "point", "filled": True, "opacity": 1},
            "encoding": shared | {"y": up("value"), "shape": shapes},
        },
        {
            "data": {"values": [{"value": limit}]},
            "mark": {"type": "rule", "strokeDash": [4, 4]},
            "encoding": {"y": up("value")},
        },
    ]
    config = {
        "font": _FONT,
        "view": {"stroke": None},
        "axis": {"labelFontSize": 12},
        "legend": {"labelFontSize": 12},
    }
    spec = {
        "data": {"values": rows},
        "layer": layers,
        "resolve": {"legend": {"color": "independent", "shape": "independent"}},
        "width": 640,
        "height": 170,
        "padding": 14,
        "background": None,
        "config": config,
    }
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
