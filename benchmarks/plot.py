"""The bar chart of `corpus.py resolve`, as SVG."""

LEFT, WIDTH, ROW = 150, 560, 34
KINDS = {
    "applied, agrees": "#1a7f37",
    "suggested, agrees": "#8fd19e",
    "suggested, differs": "#f2d08a",
    "applied, differs": "#cf222e",
    "open": "#d8dee4",
}
TOOLS = {"Recuse": "settled", "Mergiraf": "mergiraf", "git, union": "union", "git, always ours": "ours"}


def parts(counts, key):
    suggested, agreeing = (counts["suggested"], counts["suggested_agrees"]) if key == "settled" else (0, 0)
    applied, right = counts[key], counts[f"{key}_agrees"]
    return right, agreeing, suggested - agreeing, applied - right, counts["files"] - applied - suggested


def draw(counts):
    tools = {name: key for name, key in TOOLS.items() if counts[key]}
    shapes = [f'<text x="10" y="22" font-weight="bold">{counts["files"]:,} files on which git stops</text>']
    for row, (name, key) in enumerate(tools.items(), 1):
        x, y = LEFT, ROW * row + 4
        shapes.append(f'<text x="{LEFT - 10}" y="{y + 18}" text-anchor="end">{name}</text>')
        for count, (kind, colour) in zip(parts(counts, key), KINDS.items(), strict=True):
            width = WIDTH * count / counts["files"]
            shapes.append(f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="26" fill="{colour}"/>')
            if width > 20:
                ink = "#fff" if kind.startswith("applied") else "#1f2328"
                shapes.append(
                    f'<text x="{x + width / 2:.1f}" y="{y + 18}" text-anchor="middle" fill="{ink}">{count}</text>'
                )
            x += width
    y = ROW * (len(tools) + 1) + 14
    for column, (kind, colour) in enumerate(KINDS.items()):
        x = 20 + 150 * column
        shapes.append(f'<rect x="{x}" y="{y}" width="12" height="12" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 17}" y="{y + 11}">{kind}</text>')
    size = f'width="{LEFT + WIDTH + 20}" height="{y + 26}"'
    header = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([header, '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
