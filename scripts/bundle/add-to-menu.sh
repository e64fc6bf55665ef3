#!/bin/sh
# Add Fewlabel to this user's application menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
cat > "$menu/fewlabel.desktop" << END
[Desktop Entry]
Type=Application
Name=Fewlabel
Comment=Label lab data from a few examples
Exec="$here/fewlabel-window" %f
Icon=$here/fewlabel.png
Categories=Science;
StartupWMClass=Fewlabel
END
echo "Fewlabel is in the application menu."
