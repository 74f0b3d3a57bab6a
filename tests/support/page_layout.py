"""What can be measured of a page's looks."""

_FAULTS = """() => {
  const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (brush.fillStyle of layers) brush.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...brush.getImageData(0, 0, 1, 1).data].map((each) => ((each / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (at) => (at ? [...behind(at.parentElement), getComputedStyle(at).backgroundColor] : []);
  const faults = new Set();
  for (const element of document.querySelectorAll("html, body *:not(:disabled, :disabled *)")) {
    if (!element.checkVisibility()) continue;
    const style = getComputedStyle(element);
    const name = `${element.parentElement?.className} > ${element.localName}.${element.className}`;
    const isFrame = element.matches("html, main > *, .body, .card, .choices, .choice, .rows");
    if (isFrame && element.scrollWidth > element.clientWidth + 1) faults.add(`${name} overflows`);
    if (![...element.childNodes].some((node) => node.data?.trim())) continue;
    const ratio = luminance(behind(element)) / luminance([style.color]);
    const contrast = Math.max(ratio, 1 / ratio);
    if (contrast < 4.5) faults.add(`${name} has a contrast of ${contrast.toFixed(1)}`);
  }
  return [...faults];
}"""


def assert_presentable(page):
    """Light and dark, wide and narrow, nothing scrolls sideways and all text has the contrast of WCAG's level AA."""
    size, faults = page.viewport_size, []
    for scheme, width in (("dark", 390), ("light", size["width"])):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size | {"width": width})
        faults += [f"{scheme}: {fault}" for fault in page.evaluate(_FAULTS)]
    assert faults == [], "\n".join(faults)
