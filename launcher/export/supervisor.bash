# shellcheck shell=bash
# Each replica and each MPS daemon has a keeper, which is a subshell. Keepers end their processes
# once the file `stop` exists, or this script is gone. A daemon's keeper waits for its replicas'.

set -u
state=$(mktemp -d /tmp/cotenant-XXXXXX) || exit 1
setsid=$(command -v setsid) || exit 1
gpu=none
placed=()
trap 'touch "$state/stop"; trap : INT TERM HUP; while ! wait; do :; done; rm -rf "$state"' EXIT
trap 'exit 0' INT TERM HUP

say() { printf '%s\n' "$*" >&2; }
fail() {
  say "$*"
  touch "$state/failed" "$state/stop"
}
is_wanted() { [[ ! -e $state/stop && -e /proc/$$/exe ]]; }
has_replicas() { compgen -G "$state/$1*.replica" >/dev/null; }
mps() { [[ -d $state/$gpu ]] && env "${placed[@]}" timeout 15 nvidia-cuda-mps-control <<<"$*" 2>/dev/null; }

# The processes of this keeper. One that leaves the session still has the open file or the variable.
processes() {
  local path stat fields marked
  marked=$(grep -lszFx "COTENANT_MARK=$mark" /proc/[0-9]*/environ)
  for path in /proc/[0-9]*; do
    read -r stat 2>/dev/null <"$path/stat" || continue
    read -ra fields <<<"${stat##*) }" # 0 is its state, 3 its session, and 17 its number of threads
    [[ ${fields[0]-} == Z && ${fields[17]-} == [01] ]] && continue
    if [[ ${fields[3]-} == "$leader" || $path/fd/9 -ef $mark || $marked == *"$path/"* ]]; then
      echo "${path#/proc/}"
    fi
  done
}

# Waits up to 20 s.
have_ended() {
  local end=$((SECONDS + 20))
  while [[ $(processes) ]]; do
    ((SECONDS < end)) || return 1
    sleep 0.2
  done
}

end_processes() {
  local signal pid
  for signal in TERM KILL; do
    for pid in $(processes); do kill -s "$signal" "$pid" 2>/dev/null; done
    if have_ended; then
      wait "$leader" 2>/dev/null # or it would stay as a zombie
      return
    fi
  done
}

# An MPS client that is killed with work in flight can take the others down.
end_gpu_work() {
  local server client
  for server in $(mps get_server_list); do
    for client in $(mps get_client_list "$server"); do
      if processes | grep -qFx -- "$client"; then
        mps terminate_client "$server" "$client" >/dev/null
      fi
    done
  done
}

# start FOLDER [NAME=VALUE...] -- COMMAND...
start() {
  (
    mkdir -p -- "$1" && cd -- "$1" || exit 126
    shift
    [[ -d $state/$gpu ]] && unset CUDA_VISIBLE_DEVICES # the daemon has applied it
    exec 9<"$mark" </dev/null
    export COTENANT_MARK=$mark "${placed[@]}"
    while [[ $1 != -- ]]; do
      export "${1?}"
      shift
    done
    exec "$setsid" "$@"
  ) &
  leader=$!
}

keep_replica() {
  local name=$1 restart=$2 status
  shift 2
  trap : TERM HUP
  while is_wanted; do
    start "$@"
    while is_wanted && kill -0 "$leader" 2>/dev/null; do sleep 1; done
    status=0
    if is_wanted; then
      wait "$leader" || status=$?
      # A server may have gone into the background.
      while ((status == 0)) && is_wanted && [[ $(processes) ]]; do sleep 1; done
    fi
    end_gpu_work
    end_processes
    if ((status == 126 || status == 127)); then
      fail "$name cannot be started"
    elif [[ $restart == on-failure ]] && ((status == 0)); then
      break
    elif is_wanted; then
      say "$name ended with status $status, and is started again"
      sleep 2
    fi
  done
  rm "$mark"
}

keep_daemon() {
  trap : TERM HUP
  start . "CUDA_VISIBLE_DEVICES=$device" "CUDA_MPS_LOG_DIRECTORY=$state/$gpu" -- nvidia-cuda-mps-control -f
  while is_wanted || has_replicas "$gpu."; do
    if is_wanted && ! kill -0 "$leader" 2>/dev/null; then
      fail "the MPS daemon of $gpu has ended"
    fi
    sleep 1
  done
  mps quit
  have_ended
  end_processes
}

# use_gpu NAME [VARIABLE DEVICE CARD]. A device's number counts among those that this script is given.
use_gpu() {
  local given found
  gpu=$1
  placed=()
  (($# > 1)) || return 0
  device=$3
  if [[ ${!2-} && $device != *-* ]]; then
    IFS=, read -ra given <<<"${!2}"
    device=${given[device]:?$2 lists too few devices for $gpu}
  elif [[ ! ${!2-} ]]; then
    export CUDA_DEVICE_ORDER=PCI_BUS_ID # as nvidia-smi counts
  fi
  placed=("$2=$device")
  if [[ $2 == CUDA_* ]] && command -v nvidia-smi >/dev/null; then
    found=$(nvidia-smi -i "$device" --query-gpu=name --format=csv,noheader 2>&1)
    [[ $device == MIG-* || $4 == "$found" ]] || fail "$gpu was planned for $4, and of device $device nvidia-smi says: $found"
  fi
}

start_mps() {
  local end=$((SECONDS + 20))
  is_wanted || return 0
  mkdir "$state/$gpu"
  placed=("CUDA_MPS_PIPE_DIRECTORY=$state/$gpu" CUDA_MPS_PROTOCOL_VERSION=2)
  mark=$state/$gpu.daemon
  touch "$mark"
  keep_daemon &
  until ! is_wanted || mps get_server_list >/dev/null; do
    ((SECONDS < end)) || fail "the MPS daemon of $gpu does not answer"
    sleep 0.2
  done
}

needs_file() { [[ -r $1 ]] || fail "$1 is missing, and a replica's SMs depend on it"; }

# replica NAME always|on-failure FOLDER [NAME=VALUE...] -- COMMAND...
replica() {
  mark=$state/$gpu.$1.replica
  touch "$mark"
  keep_replica "$@" &
}

supervise() {
  while is_wanted && has_replicas ''; do sleep 1; done
  [[ ! -e $state/failed ]]
}
