# Keeps a real GTK application laying out and drawing until it has used three seconds of CPU.
export GSK_RENDERER=cairo GTK_A11Y=none DBUS_SESSION_BUS_ADDRESS=disabled:
export HOME="$PWD" XDG_DATA_DIRS=/usr/share

(ulimit -t 3; exec gtk4-widget-factory) &
window=$(xdotool search --sync --onlyvisible --name 'Widget Factory' | head -n 1)
step=0
while xdotool windowsize "$window" $((1400 + step % 7 * 20)) $((800 + step % 5 * 20)) sleep 0.05; do
  step=$((step + 1))
done
wait
