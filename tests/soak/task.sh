#!/bin/bash
# task.sh SECONDS LINES ENDING: every task of the soak. The ledger's order is the order in which things happened.
seconds=$1 lines=$2 ending=$3
key=$CCP_JOBID.$CCP_TASKID.$CCP_TASKINSTANCEID
run=$$-$EPOCHREALTIME
read -r _ node _ <<<"$CCP_NODES"
note() { echo "$1 $key $run $node" >>ledger; }

# Every process of the run holds this lock, so it is free only when the whole tree is gone.
exec 9>"locks/$key"
flock -n 9 || note overlap
note start
echo "$run"
if ((lines > 0)); then seq "$lines"; fi

case $ending in
  hang) setsid sleep 86400 & sleep 86400 ;;
  # So that the end of a soak need not wait for it.
  linger) for ((; seconds > 0; seconds--)); do [[ -e calm ]] || sleep 1; done ;;
  *) [[ $seconds == 0 ]] || sleep "$seconds" ;;
esac

if [[ $ending == die ]]; then kill -KILL $$; fi
note end
if [[ $ending == fail ]]; then exit 7; fi
