#!/bin/bash
# Runs a case as a chain of Slurm jobs, each going on from the checkpoint of the one before:
#
#   sbatch --ntasks=64 --time=12:00:00 chain.slurm case.ini out/case [more options of flowsolve]
#
# Five minutes before its time is up, a job is told to write a checkpoint, and then submits the next.
# The chain ends when the run is over, has failed or is cancelled, or when the output folder has a
# file named STOP. MPIRUN is the launcher, such as "srun --mpi=pmix", and FLOWSOLVE the program.
#SBATCH --job-name=flowsolve
#SBATCH --signal=B:USR1@300
#SBATCH --open-mode=append

set -u
case_file=${1:?give the case file} output=${2:?give the output folder}

# Some launchers die of SIGUSR1, so the run is told through a file. Its name is this launch's own,
# since a failure leaves it behind.
signal_file=$output/signal-${SLURM_JOB_ID:?submit this script with sbatch}-${SLURM_RESTART_COUNT:-0}
pass_signal_on() {
  interrupted=yes
  mkdir -p -- "$output" && : >"$signal_file"
}
reasons=max_minutes cancelled=
trap 'reasons="max_minutes|signal"; pass_signal_on' USR1
trap 'cancelled=yes; pass_signal_on' TERM

# Left alone, srun 22.05 and Open MPI's mpirun may give a rank one core, whatever the job asked for.
# mpirun starts one daemon a node through srun, and that must get all of the node's cores.
if ((${SLURM_CPUS_PER_TASK:-1} > 1)); then
  read -r starter _ <<<"${MPIRUN:-mpirun}"
  if [[ ${starter##*/} == srun ]]; then
    export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
  elif [[ ${MPIRUN:-mpirun} == mpirun ]]; then
    export OMPI_MCA_hwloc_base_binding_policy=${OMPI_MCA_hwloc_base_binding_policy:-none}
    export PRTE_MCA_hwloc_default_binding_policy=${PRTE_MCA_hwloc_default_binding_policy:-none}
  fi
fi

# A signal ends the wait, but not the run.
${MPIRUN:-mpirun} "${FLOWSOLVE:-flowsolve}" "$case_file" --output "$output" \
  --signal-file "$signal_file" "${@:3}" &
launcher=$!
interrupted=yes
while [[ $interrupted ]]; do
  interrupted=
  wait "$launcher"
  status=$?
done
trap '' USR1
trap - TERM
# A launcher that has died may have left ranks behind, which still need the file.
((status == 0)) || exit "$status"
rm -f -- "$signal_file"

# A signal that this shell did not pass on, such as scancel's SIGTERM, ends the chain.
[[ ! $cancelled && ! -e $output/STOP ]] || exit 0
grep -Eq -- "^  \"reason\": \"($reasons)\"" "$output/summary.json" || exit 0
job=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format '%l %T %h %b %f') || exit
read -r limit state sharing gres features <<<"$job"
[[ ${state:-RUNNING} == RUNNING ]] || exit 0

# The next job asks for what this one has. Slurm sets most of these variables only if asked to.
request=(--time="$limit" --dependency="afterany:$SLURM_JOB_ID")
for pair in nodes=JOB_NUM_NODES ntasks=NTASKS ntasks-per-node=NTASKS_PER_NODE \
  cpus-per-task=CPUS_PER_TASK mem=MEM_PER_NODE mem-per-cpu=MEM_PER_CPU mem-per-gpu=MEM_PER_GPU \
  gpus=GPUS gpus-per-node=GPUS_PER_NODE gpus-per-task=GPUS_PER_TASK cpus-per-gpu=CPUS_PER_GPU \
  gpu-bind=GPU_BIND partition=JOB_PARTITION account=JOB_ACCOUNT qos=JOB_QOS \
  reservation=JOB_RESERVATION job-name=JOB_NAME; do
  variable=SLURM_${pair#*=}
  [[ ! ${!variable:-} ]] || request+=("--${pair%=*}=${!variable}")
done
[[ $sharing != NO ]] || request+=(--exclusive)
[[ ${gres:-N/A} == N/A || ${SLURM_GPUS_PER_NODE:-} ]] || request+=(--gres="${gres//gres[:\/]/}")
[[ ${features:-(null)} == '(null)' ]] || request+=(--constraint="$features")

# Options that say how to begin must not make the next job begin again.
command=("$0" "$case_file" "$output")
for option in "${@:3}"; do
  [[ $option == --fresh ]] || command+=("$option")
done
unset SLURM_RESTART_COUNT
sbatch "${request[@]}" "${command[@]}"
