#!/bin/bash
# Runs a case as a chain of Slurm jobs, each going on from the checkpoint of the one before:
#
#   sbatch --ntasks=64 --time=12:00:00 chain.slurm case.ini out/case [more options of flowsolve]
#
# Five minutes before its time is up, a job is told to write a checkpoint, and then submits the next.
# The chain ends when the run is over, has failed or is cancelled, or when the output folder has a
# file named STOP.
#SBATCH --job-name=flowsolve
#SBATCH --signal=B:USR1@300

set -u
case_file=${1:?give the case file} output=${2:?give the output folder}

# Signals go to this shell, which must pass them on and then wait again. After SIGUSR1, mpirun
# leaves the ranks all the time that their checkpoint takes.
${MPIRUN:-mpirun} "${FLOWSOLVE:-flowsolve}" "$case_file" --output "$output" "${@:3}" &
launcher=$!
reasons=max_minutes cancelled=
trap 'interrupted=yes reasons="max_minutes|signal"; kill -USR1 "$launcher"' USR1
trap 'interrupted=yes cancelled=yes; kill -USR1 "$launcher"' TERM
interrupted=yes
while [[ $interrupted ]]; do
  interrupted=
  wait "$launcher"
  status=$?
done
((status == 0)) || exit "$status"

# A signal that this shell did not pass on, such as scancel's SIGTERM, ends the chain.
if [[ ! $cancelled && ! -e $output/STOP ]] &&
  grep -Eq "^  \"reason\": \"($reasons)\"" "$output/summary.json"; then
  # Options that say how to begin must not make the next job begin again.
  options=()
  for option in "${@:3}"; do
    [[ $option == --fresh ]] || options+=("$option")
  done
  limit=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %l)
  sbatch --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_NTASKS" --time="$limit" \
    --partition="$SLURM_JOB_PARTITION" --dependency="afterany:$SLURM_JOB_ID" \
    "$0" "$case_file" "$output" "${options[@]}"
fi
