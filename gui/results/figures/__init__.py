"""The charts of the Results page. Each is given what it shows, so that a report can draw them too."""
