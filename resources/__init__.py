"""Files that ship with the app: the icon and the help pages."""
