#!/bin/bash
# Runs a case as a chain of Slurm jobs, each going on from the checkpoint of the one before:
#
#   sbatch --ntasks=64 --time=12:00:00 chain.slurm case.ini out/case [more options of flowsolve]
#
# Five minutes before its time is up, a job is told to write a checkpoint, and then submits the next.
# The chain ends when the run is over or has failed, or when the output folder has a file named STOP.
#SBATCH --job-name=flowsolve
#SBATCH --signal=B:USR1@300

set -u
case_file=${1:?give the case file} output=${2:?give the output folder}

# The signal goes to this shell, which must pass it on and then wait again.
${MPIRUN:-mpirun} "${FLOWSOLVE:-flowsolve}" "$case_file" --output "$output" "${@:3}" &
launcher=$!
trap 'interrupted=yes; kill -USR1 "$launcher"' USR1
interrupted=yes
while [[ $interrupted ]]; do
  interrupted=
  wait "$launcher"
  status=$?
done
((status == 0)) || exit "$status"

if grep -Eq '^  "reason": "(signal|max_minutes)"' "$output/summary.json" && [[ ! -e $output/STOP ]]; then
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
