"""Chart specifications and their rendering as SVG and HTML."""
