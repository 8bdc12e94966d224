"""Reads rates back off a plot, by its axis, as a person would."""

import re
from xml.etree import ElementTree

BLUE, GREEN, AMBER, RED = "#3b82f6", "#0d9f7e", "#c77c0e", "#e5484d"


def trend_in(html):
    (svg,) = re.findall(r'<svg class="plot"[^>]* over time.*?</svg>', html, re.S)
    return Plot(svg)


class Plot:
    def __init__(self, svg):
        self._axes = ElementTree.fromstring(svg).find(".//{*}g[@id='axes_1']")
        self._ticks = [
            (_strokes(tick.find(".//{*}path"))[0][0], float(tick.findtext(".//{*}text")[:-1]) / 100)
            for tick in self._axes.iterfind(".//{*}g")
            if tick.get("id", "").startswith("ytick")
        ]

    def markers(self, colour):
        return [
            self._rate(float(one.get("y"))) for one in self._drawn("line2d", ".//{*}use", colour)
        ]

    def lines(self, colour):
        return self._rates("line2d", colour)

    def ranges(self, colour):
        return [tuple(ends) for ends in self._rates("LineCollection", colour)]

    def _rates(self, kind, colour):
        paths = self._drawn(kind, "{*}path", colour)
        return [list(map(self._rate, stroke)) for path in paths for stroke in _strokes(path)]

    def _drawn(self, kind, shape, colour):
        """The legend's samples are nested deeper, and so left out."""
        groups = (group for group in self._axes if group.get("id", "").startswith(kind))
        return [one for g in groups for one in g.iterfind(shape) if colour in one.get("style")]

    def _rate(self, y):
        (y0, rate0), (y1, rate1) = self._ticks[:2]
        return round(rate0 + (y - y0) * (rate1 - rate0) / (y1 - y0), 3)


def _strokes(path):
    strokes = path.get("d", "").split("M")[1:]
    return [[float(y) for y in re.findall(r"-?[\d.]+", stroke)[1::2]] for stroke in strokes]
