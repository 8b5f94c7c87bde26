"""The operator's pages. They are plain HTML and SVG, run no script, and change nothing."""
