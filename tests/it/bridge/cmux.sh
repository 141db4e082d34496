#!/bin/sh
# A stand-in for cmux, which runs only on macOS. Surface N is tmux's pane %N, in workspace N mod 3.
# Like cmux, it gives plain text, types keystrokes, and looks for a surface only in the named workspace.
set -eu
echo "$*" >>"$HOME/cmux-calls"
tmux() { command tmux -u -S "$SOCKET" "$@"; }
verb=$1 workspace=workspace:0 surface=surface:0 lines=0
shift
while [ $# -gt 1 ]; do
  case $1 in
    --workspace) workspace=$2 && shift ;;
    --surface) surface=$2 && shift ;;
    --lines) lines=$2 && shift ;;
  esac
  shift
done
pane=%${surface#surface:}
if [ "$verb" = identify ] && [ "$surface" = 0F3A-1 ]; then
  surface=surface:1
elif [ "${verb#new-}" = "$verb" ] && [ "$workspace" != "workspace:$((${pane#%} % 3))" ]; then
  echo "Error: not found" >&2
  exit 1
fi

case $verb in
  identify)
    known="{\"caller\": {\"surface_ref\": \"$surface\"}}"
    echo "${IDENTITY-$known}"
    ;;
  tree)
    echo '{"windows": [{"workspaces": ['
    tmux list-panes -a -F '#{pane_id} #{pane_tty}' | while read -r id tty; do
      tty="\"${tty#/dev/}\""
      echo "{\"ref\": \"workspace:$((${id#%} % 3))\", \"panes\": [{\"surfaces\": [{\"ref\": \"surface:${id#%}\","
      echo "\"type\": \"terminal\", \"title\": \"t\", \"tty\": ${TTY-$tty}}]}]},"
    done
    echo '{"ref": "workspace:99", "panes": [{"surfaces": [{"ref": "surface:99", "type": "browser"}]}]}]}]}'
    ;;
  read-screen) tmux capture-pane -p -S "-$lines" -t "$pane" ;;
  send) tmux send-keys -t "$pane" -l -- "$1" ;;
  send-key) tmux send-keys -t "$pane" "$1" ;;
  new-pane | new-surface) echo "OK surface:$(tmux new-window -d -P -F '#{pane_id}' sh | tr -d %)" ;;
  rename-tab) ;;
  *) exit 2 ;;
esac
