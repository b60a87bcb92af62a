#!/bin/bash
# task.sh SECONDS LINES ENDING: every task of the soak. The ledger's order is the order in which things happened.
seconds=$1 lines=$2 ending=$3
key=$CCP_JOBID.$CCP_TASKID.$CCP_TASKINSTANCEID
run=$$-$EPOCHREALTIME
read -r _ node cores _ <<<"$CCP_NODES"
note() { echo "$1 $key $run $node $cores $ending" >>ledger; }

# Every process of the run holds this lock, so it is free only when the whole tree is gone.
exec 9>"locks/$key"
flock -n 9 || note overlap
# A job's tasks share its lock on their node, and its preparation and release tasks take that alone.
if [[ $NODE_LOCK ]]; then
  exec 8>"locks/$CCP_JOBID@$node"
  flock -n "--$NODE_LOCK" 8 || note intrusion
fi
note start
echo "$run"
if ((lines > 0)) && [[ $ending != linger ]]; then seq "$lines"; fi

case $ending in
  hang) setsid sleep 86400 & sleep 86400 ;;
  # It pauses after each line, until the soak has ended its faults.
  linger) for ((line = 1; line <= lines; line++)); do echo $line && [[ -e calm ]] || sleep "$seconds"; done ;;
  *) [[ $seconds == 0 ]] || sleep "$seconds" ;;
esac

if [[ $ending == die ]]; then kill -KILL $$; fi
note end
if [[ $ending == fail ]]; then exit 7; fi
if [[ $ending == falter && ! -e repaired/$CCP_JOBID ]] && ((CCP_TASKINSTANCEID % 3 == 2)); then exit 7; fi
