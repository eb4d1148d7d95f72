#!/usr/bin/env bash
# Runs a Slurm of one node, on loopback and under the current user, until standard input closes.
# Usage: slurm.sh FOLDER. It prints "ready" once SLURM_CONF=FOLDER/slurm.conf works. Needs Debian's slurm-wlm.
set -euo pipefail
folder=$1
export PATH=$PATH:/usr/sbin SLURM_CONF=$folder/slurm.conf
mkdir -p "$folder"/{state,spool}
chmod 755 "$folder"
read -r controller_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(one.getsockname()[1] for one in sockets))')

cat >"$SLURM_CONF" <<CONF
ClusterName=suitelab
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=tests Nodes=node Default=YES State=UP
CONF

daemons=()
trap 'scancel --partition=tests || true; kill "${daemons[@]}"; wait' EXIT
(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
munged --foreground --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" >"$folder/munged.log" 2>&1 &
daemons+=($!)
for _ in {1..100}; do [ -S "$folder/munge.socket" ] || sleep 0.1; done
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N node >"$folder/slurmd.log" 2>&1 &
daemons+=($!)

for _ in {1..60}; do
  if [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then
    echo ready
    cat >/dev/null
    exit
  fi
  sleep 0.5
done
tail "$folder"/*.log >&2
exit 1
