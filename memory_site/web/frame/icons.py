"""Line icons on a 16 by 16 grid, each the `d` of one SVG path."""


def _circle(x: float, y: float, radius: float) -> str:
    return (
        f"M{x - radius:g} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0-{2 * radius} 0"
    )


ICONS = {
    "bookmark": "M4 2.25h8v11.5l-4-3-4 3z",
    "chat": "M2.25 3h11.5v8H7l-3 2.75V11H2.25z",
    "check": "M3 8.5l3.25 3.25L13 4.5",
    "chevron": "M6 4l4 4-4 4",
    "clock": _circle(8, 8, 5.75) + "M8 4.75V8l2.25 1.5",
    "close": "M4 4l8 8M12 4l-8 8",
    "document": "M3.5 1.75h5.75L12.5 5v9.25h-9zM9 2v3.25h3.25",
    "edit": "M2.5 13.5l.75-3.25L11 2.5 13.5 5l-7.75 7.75zM9.5 4L12 6.5",
    "folder": "M1.75 3.25h4.5L7.75 5h6.5v7.75H1.75z",
    "graph": _circle(4, 4.5, 1.75)
    + _circle(12, 5.5, 1.75)
    + _circle(7, 12, 1.75)
    + "M6 4.75l4 .5M4.75 6.5l1.5 3.5M10.75 7.25l-2.5 3.25",
    "home": "M2.5 7L8 2.25 13.5 7v6.75H10V9.5H6v4.25H2.5z",
    "key": _circle(5, 11, 2.75) + "M7 9l6.25-6.25M11 5l2 2",
    "logout": "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.25 8H6.5",
    "menu": "M2.5 4h11M2.5 8h11M2.5 12h11",
    "more": _circle(3, 8, 0.5) + _circle(8, 8, 0.5) + _circle(13, 8, 0.5),
    "plus": "M8 3v10M3 8h10",
    "search": _circle(7, 7, 4.5) + "M10.5 10.5l3.25 3.25",
    "settings": "M2 4.5h6M11.5 4.5H14M2 11.5h2.5M8 11.5h6"
    + _circle(9.75, 4.5, 1.75)
    + _circle(6.25, 11.5, 1.75),
    "switch": "M5 6l3-3 3 3M5 10l3 3 3-3",
    "tag": "M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 5.75h10.5M2.5 10.25H13",
    "trash": "M2.5 4.25h11M6 4V2.25h4V4M3.75 4.5l.75 9.25h7l.75-9.25",
    "undo": "M5.5 3L2.5 6l3 3M3 6h6.75a3.5 3.5 0 0 1 0 7H7",
}
