"""The frame around the pages: the window, the sidebar, the welcome screen, the palette."""
