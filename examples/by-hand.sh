#!/usr/bin/env bash
# by-hand.sh PATCH [FLAGS OF PLAN...]
# Takes your own patch through the whole loop, and merges it. Running this is your approval.
set -euo pipefail
patch=$(realpath "$1")
shift

id=$(selfdex plan --agent manual --format json "$@" | jq --exit-status --raw-output .contract.id)
selfdex approve "$id" --yes
workspace=$(selfdex run "$id" --format json | jq --exit-status --raw-output .workspace)
git -C "$workspace" apply "$patch"
selfdex verify "$id"
selfdex gate "$id" --yes --merge
