"""One function per plot. Each draws into a pyqtgraph layout, for the screen, an image or the PDF."""
